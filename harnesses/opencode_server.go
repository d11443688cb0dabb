package harnesses

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func listOpencode2(ctx context.Context, p Probe) (Loaded, error) {
	loaded := Loaded{}
	return loaded, askOpencode2(ctx, p, func(api opencodeAPI) (err error) {
		for _, list := range []struct {
			category     Category
			route, names string
		}{{Agents, "agent", "#.id"}, {Commands, "command", "#.name"}, {Skills, "skill", "#.id"}, {MCPServers, "mcp", "#.name"}} {
			if loaded[list.category], err = api.names(ctx, list.route, list.names, p.Expected[list.category]); err != nil {
				return err
			}
		}
		return nil
	})
}

// opencode2Models does not use the models command, which gives up on a busy machine.
func opencode2Models(ctx context.Context, p Probe) (ids []string, err error) {
	err = askOpencode2(ctx, p, func(api opencodeAPI) error {
		models, err := api.get(ctx, "model")
		for _, model := range models.Array() {
			ids = append(ids, model.Get("providerID").Str+"/"+model.Get("id").Str)
		}
		return err
	})
	return ids, err
}

// askOpencode2 starts a server of its own. The background service may be the
// user's, with the config and environment of the day it started.
func askOpencode2(ctx context.Context, p Probe, ask func(opencodeAPI) error) error {
	password := rand.Text()
	cmd, stderr := p.command("serve", "--hostname=127.0.0.1", "--port=0")
	cmd.Env = append(cmd.Env, "OPENCODE_SERVER_USERNAME=opencode", "OPENCODE_SERVER_PASSWORD="+password)
	lines, stop, err := listen(ctx, cmd)
	if err != nil {
		return err
	}
	defer stop()
	api := opencodeAPI{url.URL{Scheme: "http", User: url.UserPassword("opencode", password)}}
	api.RawQuery = url.Values{"location[directory]": {p.dir}}.Encode()
	for api.Host == "" && err == nil {
		var line string
		line, err = lines.ReadString('\n')
		_, api.Host, _ = strings.Cut(strings.TrimSpace(line), "listening on http://")
	}
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	if err == nil {
		_, err = api.get(ctx, "agent") // Only this route waits until the project is loaded.
	}
	if err == nil {
		err = ask(api)
	}
	if err != nil {
		return refusal(cmd, stderr.String(), cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

type opencodeAPI struct{ url.URL }

const pollPause = 100 * time.Millisecond

// names reads a list that fills in the background, until it has the expected names or has had time to.
func (api opencodeAPI) names(ctx context.Context, route, path string, expected []string) ([]string, error) {
	for tries := 50; ; tries-- {
		list, err := api.get(ctx, route)
		names := slices.Sorted(slices.Values(texts(list.Get(path))))
		missing := func(name string) bool { _, found := slices.BinarySearch(names, name); return !found }
		if err != nil || tries == 0 || !slices.ContainsFunc(expected, missing) {
			return names, err
		}
		time.Sleep(pollPause)
	}
}

// get returns the data at a route. While the server says that it is not ready, only ctx ends the wait.
func (api opencodeAPI) get(ctx context.Context, route string) (gjson.Result, error) {
	api.Path = "/api/" + route
	for ; ; time.Sleep(pollPause) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, api.String(), nil)
		if err != nil {
			return gjson.Result{}, err
		}
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return gjson.Result{}, err
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return gjson.GetBytes(body, "data"), err
		}
		if response.StatusCode != http.StatusServiceUnavailable {
			return gjson.Result{}, errors.New("it answered " + response.Status)
		}
	}
}
