package validate

import (
	"slices"
	"strings"

	"osf/harnesses"
)

// A place is a file, and a line or a key in it.
type place struct {
	path string
	line int
	key  []string
}

// A fault is one reader's objection. Faults that differ only in their reader become one finding.
type fault struct {
	place
	code       Code
	cause, fix string
	// effect is what the reader does about it. Advice has neither.
	reader *reader
	effect harnesses.Effect
	// certain makes an error of a fault that no harness is involved in.
	certain bool
}

// advise records a warning that holds whichever harness reads the file.
func (c *checker) advise(at place, code Code, cause, fix string) {
	c.faults = append(c.faults, fault{place: at, code: code, cause: cause, fix: fix})
}

// refuse records an error that no harness is involved in.
func (c *checker) refuse(at place, code Code, cause, fix string) {
	c.faults = append(c.faults, fault{place: at, code: code, cause: cause, fix: fix, certain: true})
}

// object records what the reader will do about a fault.
func (r *reader) object(at place, code Code, effect *harnesses.Effect, cause, fix string) {
	r.faults = append(r.faults, fault{place: at, code: code, cause: cause, fix: fix, reader: r, effect: *effect})
}

func nuisance(will string) *harnesses.Effect {
	return &harnesses.Effect{Harm: harnesses.Nuisance, Will: will}
}

// findings merges the faults.
func (c *checker) findings() []Finding {
	type spot struct{ path, key string }
	type identity struct {
		spot
		line  int
		cause string
	}
	var order []identity
	same, harmed := map[identity][]fault{}, map[spot][]*reader{}
	skipped := map[string]bool{}
	misplaced := map[spot]fault{}
	spotOf := func(f fault) spot { return spot{f.path, strings.Join(f.key, "\x00")} }
	for _, f := range c.faults {
		skipped[f.path] = skipped[f.path] || f.effect.Harm == harnesses.Skipped
		if f.code == MisplacedKey {
			misplaced[spotOf(f)] = f
		}
	}
	for _, f := range c.faults {
		if f.code == SkillSpec && skipped[f.path] { // It would repeat the reason, in general terms.
			continue
		}
		if other, ok := misplaced[spotOf(f)]; ok && f.code == InvalidValue { // Two fixes would contradict each other.
			f.code, f.cause, f.fix = other.code, other.cause, other.fix
		}
		id := identity{spotOf(f), f.line, f.cause}
		if same[id] == nil {
			order = append(order, id)
		}
		same[id] = append(same[id], f)
		if f.effect.Harm >= harnesses.Loss && !slices.Contains(harmed[id.spot], f.reader) {
			harmed[id.spot] = append(harmed[id.spot], f.reader)
		}
	}
	findings := make([]Finding, 0, len(order))
	for _, id := range order {
		faults := same[id]
		first := faults[0]
		finding := Finding{
			Severity: Warning, Code: first.code, Path: c.site.Show(first.path), Line: first.line, File: first.path, Key: first.key,
			Message: c.secrets.hide(first.cause + c.consequences(faults)), Fix: c.secrets.hide(first.fix),
		}
		for _, f := range faults {
			// What only one version of a harness objects to may be meant for the other.
			if f.certain || f.effect.Harm >= harnesses.Loss && c.allEditions(f.reader.harness, harmed[id.spot]) {
				finding.Severity = Error
				finding.Fatal = finding.Fatal || f.effect.Harm == harnesses.Fatal
			}
		}
		findings = append(findings, finding)
	}
	return findings
}

// allEditions reports whether readers has every edition of h that is being checked.
func (c *checker) allEditions(h *harnesses.Harness, readers []*reader) bool {
	return !slices.ContainsFunc(c.readers, func(r *reader) bool { return r.harness == h && !slices.Contains(readers, r) })
}

// consequences says what each harness will do, as in "; OpenCode 1 will not start; omp will skip it".
func (c *checker) consequences(faults []fault) string {
	var wills []string
	who := map[string][]*reader{}
	for _, f := range faults {
		if f.reader == nil {
			continue
		}
		if who[f.effect.Will] == nil {
			wills = append(wills, f.effect.Will)
		}
		who[f.effect.Will] = append(who[f.effect.Will], f.reader)
	}
	var text strings.Builder
	for _, will := range wills {
		var titles []string
		for _, r := range who[will] {
			if c.allEditions(r.harness, who[will]) && !c.live {
				titles = append(titles, r.harness.Title)
			} else {
				titles = append(titles, r.title())
			}
		}
		text.WriteString("; " + series(slices.Compact(titles), "and") + " will " + will)
	}
	return text.String()
}

// series joins words for a sentence.
func series(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}
