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

// listOpencode2 asks a server of its own. The background service may be the
// user's, with the config and environment of the day it started.
func listOpencode2(ctx context.Context, p Probe) (Loaded, error) {
	password := rand.Text()
	cmd, stderr := p.command("serve", "--hostname=127.0.0.1", "--port=0")
	cmd.Env = append(cmd.Env, "OPENCODE_SERVER_USERNAME=opencode", "OPENCODE_SERVER_PASSWORD="+password)
	lines, stop, err := listen(ctx, cmd)
	if err != nil {
		return nil, err
	}
	defer stop()
	var address string
	for address == "" && err == nil {
		var line string
		line, err = lines.ReadString('\n')
		_, address, _ = strings.Cut(strings.TrimSpace(line), "listening on http://")
	}
	if err != nil {
		return nil, refusal(cmd, stderr.String(), err)
	}
	go func() { _, _ = io.Copy(io.Discard, lines) }()

	api := url.URL{Scheme: "http", Host: address, User: url.UserPassword("opencode", password)}
	api.RawQuery = url.Values{"location[directory]": {p.dir}}.Encode()
	loaded := Loaded{}
	for _, list := range []struct {
		category     Category
		route, names string
	}{{Agents, "agent", "id"}, {Commands, "command", "name"}, {Skills, "skill", "id"}, {MCPServers, "mcp", "name"}} {
		api.Path = "/api/" + list.route
		if loaded[list.category], err = pollNames(ctx, api.String(), "data.#."+list.names, p.Expected[list.category]); err != nil {
			return nil, refusal(cmd, stderr.String(), err)
		}
	}
	return loaded, nil
}

// pollNames reads a list that fills in the background, until it has the expected names or has had time to.
func pollNames(ctx context.Context, address, path string, expected []string) ([]string, error) {
	var names []string
	const tries, pause = 50, 100 * time.Millisecond
	for range tries {
		body, err := fetch(ctx, address)
		for errors.Is(err, errLoading) { // Only ctx bounds this wait.
			time.Sleep(pause)
			body, err = fetch(ctx, address)
		}
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		names = texts(gjson.GetBytes(body, path))
		slices.Sort(names)
		missing := func(name string) bool { _, found := slices.BinarySearch(names, name); return !found }
		if !slices.ContainsFunc(expected, missing) {
			break
		}
		time.Sleep(pause)
	}
	return names, nil
}

var errLoading = errors.New("it is still loading the project")

func fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusServiceUnavailable {
		return nil, errLoading
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New("it answered " + response.Status)
	}
	return io.ReadAll(response.Body)
}
