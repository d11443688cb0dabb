package validate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sync/errgroup"

	"osf/harnesses"
)

// LiveOptions govern the programs that a live check starts.
type LiveOptions struct {
	Options
	// Timeout is how long each harness and each server gets to answer.
	Timeout time.Duration
	// Progress is told, one line at a time, what will start and how it went.
	Progress func(line string)
}

// Live is Check for the editions that are installed. It also asks each what it
// loaded, and shakes hands with each enabled MCP server. It fails only if ctx ends.
func Live(ctx context.Context, site harnesses.Site, opts LiveOptions) (Report, error) {
	l := &liveCheck{checker: newChecker(site, opts.Options), opts: opts}
	l.live = true
	probed := l.findEditions(ctx)
	l.read()
	l.learnSecrets()

	var checks errgroup.Group
	checks.SetLimit(max(4, runtime.GOMAXPROCS(0)))
	for _, same := range l.announce(probed) {
		checks.Go(func() error { l.tryServer(ctx, same); return nil })
	}
	for _, editions := range probed {
		checks.Go(func() error {
			// In turn and oldest first, since they share a database that the newer one would claim.
			for _, p := range editions {
				l.question(ctx, p)
			}
			return nil
		})
	}
	_ = checks.Wait() // Failures are findings.
	if ctx.Err() != nil {
		return Report{}, context.Cause(ctx)
	}
	return l.report(), nil
}

type liveCheck struct {
	*checker
	opts LiveOptions
	// mu guards the checker, and the documents it holds, once checks run side by side.
	mu sync.Mutex
}

// A probedReader is a reader whose program is installed.
type probedReader struct {
	*reader
	probe harnesses.Probe
}

func (l *liveCheck) progress(format string, args ...any) {
	l.opts.Progress(l.secrets.hide(fmt.Sprintf(format, args...)))
}

func (l *liveCheck) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, l.opts.Timeout, fmt.Errorf("%w within %s", errNoAnswer, l.opts.Timeout))
}

var errNoAnswer = errors.New("no answer")

// findEditions adds a reader for each installed edition, or for all those of a harness that has none.
func (l *liveCheck) findEditions(ctx context.Context) (probed [][]probedReader) {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	for _, h := range l.harnesses {
		probes, err := h.Probes(ctx, l.site)
		at := place{path: h.Layout(l.site).Dir}
		if _, reported := l.needs[h.Binaries[0]]; err != nil {
			l.refuse(at, HarnessFailed, h.Title+" does not run: "+l.failure(err), "reinstall it: "+h.InstallCommand)
		} else if len(probes) == 0 && !reported {
			l.advise(at, Prerequisite, h.Binaries[0]+" is not on PATH, so "+h.Title+" was not asked what it loads", h.InstallCommand)
		}
		if len(probes) == 0 {
			l.addEditions(h)
			continue
		}
		var editions []probedReader
		for _, p := range probes {
			editions = append(editions, probedReader{l.addReader(h, p.Edition), p})
		}
		probed = append(probed, editions)
	}
	return probed
}

// learnSecrets collects what a program might repeat when it fails.
func (l *liveCheck) learnSecrets() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); namesSecret(name) {
			l.secrets.add(value)
		}
	}
	for _, f := range l.configFiles {
		if f.doc != nil {
			eachSecret(nil, f.doc.Get(nil), func(_ []string, secret string) {
				if !slices.Contains([]string{"allow", "deny"}, secret) {
					l.secrets.add(secret)
				}
			})
		}
	}
}

// announce names every program before any starts, and returns the servers, those that start alike together.
func (l *liveCheck) announce(probed [][]probedReader) (groups [][]*server) {
	for _, p := range slices.Concat(probed...) {
		l.progress("Will ask %s: %s", p.title(), l.site.Show(p.probe.Program))
	}
	index := map[string]int{}
	for _, r := range l.readers {
		for _, s := range r.servers {
			how, _ := json.Marshal(s.launch) // strings always encode
			if i, seen := index[string(how)]; seen {
				groups[i] = append(groups[i], s)
				continue
			}
			index[string(how)], groups = len(groups), append(groups, []*server{s})
			if address, err := url.Parse(s.URL); s.URL == "" {
				l.progress("Will start %s: %s", s.name, commandLine(s.written))
			} else if err == nil { // The path and the query can hold a key.
				l.progress("Will contact %s: %s://%s", s.name, address.Scheme, address.Host)
			}
		}
	}
	return groups
}

func commandLine(words []string) string {
	shown := slices.Clone(words)
	for i, word := range shown {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' }) {
			shown[i] = strconv.Quote(word)
		}
	}
	return strings.Join(shown, " ")
}

// failure words an error, with the gist of what the program said.
func (l *liveCheck) failure(err error) string {
	text := err.Error()
	if refusal, ok := errors.AsType[*harnesses.Refusal](err); ok {
		text += gist(l.secrets.hide(ansi.Strip(refusal.Said)))
	}
	return text
}

// gist returns the first lines that speak of an error, or else the last one.
func gist(said string) string {
	const shown, longest = 3, 300
	lines := slices.DeleteFunc(strings.Split(said, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return ""
	}
	from := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") })
	if from < 0 {
		from = len(lines) - 1
	}
	words := strings.Fields(strings.Join(lines[from:min(from+shown, len(lines))], " "))
	return fmt.Sprintf(" (%.*s)", longest, strings.Join(words, " "))
}

// question asks one program what it loaded and which models it has.
func (l *liveCheck) question(ctx context.Context, p probedReader) {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	expected := p.expected()
	p.probe.Expected = harnesses.Loaded{}
	for _, d := range expected {
		p.probe.Expected[d.category] = append(p.probe.Expected[d.category], d.name)
	}
	loaded, err := p.probe.Loaded(ctx)
	var models []string
	if err == nil && p.harness.ListModels.Args != nil && len(p.modelSetters()) > 0 {
		models, err = p.probe.Models(ctx, p.harness.ListModels)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.progress("%s: failed", p.title())
		l.reportFailure(p, err)
		return
	}
	l.progress("%s: %s", p.title(), p.compare(expected, loaded))
	p.overruleStops()
	if models != nil {
		p.checkListed(models)
	}
}

func (r *reader) stoppedBy(f fault) bool { return f.reader == r && f.effect.Harm == harnesses.Fatal }

func (l *liveCheck) reportFailure(p probedReader, err error) {
	if slices.ContainsFunc(l.faults, p.stoppedBy) {
		return // The cause is known, and better told.
	}
	fix := "start " + p.harness.Binaries[0] + " here to see the whole message"
	if errors.Is(err, errNoAnswer) {
		fix = "allow more time with --timeout"
	}
	l.refuse(place{path: p.harness.Layout(l.site).Dir}, HarnessFailed, p.title()+" failed: "+l.failure(err), fix)
}

// overruleStops lets a harness that did start win over the rules, which describe one release.
func (r *reader) overruleStops() {
	for i, f := range r.faults {
		if r.stoppedBy(f) && !r.distrusts {
			r.faults[i].effect = harnesses.Effect{Harm: harnesses.Nuisance, Will: "start in the installed release, but not in all"}
		}
	}
}

// expected returns the definitions that the harness should list.
func (r *reader) expected() []*definition {
	var all []*definition
	for _, category := range []harnesses.Category{harnesses.Agents, harnesses.Commands, harnesses.Skills} {
		names, layers := r.loaded(category)
		for _, name := range names {
			visible := slices.DeleteFunc(layers[name], func(d *definition) bool {
				return d.source.Foreign || d.section != nil && d.section.Amends || r.distrusts && r.inProject(d.source.Path)
			})
			if len(visible) > 0 && !isOff(visible) {
				all = append(all, visible[len(visible)-1])
			}
		}
	}
	for _, s := range r.servers {
		if !r.distrusts {
			all = append(all, s.definition)
		}
	}
	return all
}

// compare reports what the harness did not list, and sums up what it did.
func (r *reader) compare(expected []*definition, loaded harnesses.Loaded) string {
	listed := map[harnesses.Category]map[string]bool{}
	for category, names := range loaded {
		listed[category] = map[string]bool{}
		for _, name := range names {
			listed[category][name] = true
		}
	}
	asked, found := 0, 0
	for _, d := range expected {
		if listed[d.category] == nil {
			continue
		}
		if asked++; listed[d.category][d.name] {
			found++
			continue
		}
		r.refuse(d.place(), NotLoaded, fmt.Sprintf("%s did not load the %s %q", r.title(), d.category, d.name),
			"see whether a setting, a variable or .gitignore switches it off, and read the harness's log")
	}
	return fmt.Sprintf("lists %d of the %d definitions it was asked about", found, asked)
}
