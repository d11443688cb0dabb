package flow

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
)

// page collects lines for a person to read. It puts every value on one line, so that nothing an
// agent wrote can pass for a line of osf's.
type page struct{ strings.Builder }

func (p *page) line(indent int, format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")
	p.WriteString(strings.Repeat(" ", indent) + text + "\n")
}

// field writes a labelled line for each value that is not empty.
func (p *page) field(indent int, label string, values ...string) {
	for _, value := range values {
		if value != "" {
			p.line(indent, "%s: %s", label, value)
		}
	}
}

// Text describes the session, the standing of its checks, and what a person can do next.
func (now Situation) Text() string {
	s := now.Session
	if s == nil {
		return "No session is active in this worktree. Start one with /osf:plan in your harness.\n"
	}
	var p page
	s.write(&p, s.evidence(now.tree))
	p.line(0, "")
	if s.LastError != nil {
		p.line(0, "Last refusal: %s", s.LastError.Summary)
	}
	p.line(0, "Next: %s", s.nextForPerson())
	return p.String()
}

// Text describes the plan and the attempts that have ended.
func (s *Session) Text() string {
	var p page
	s.write(&p, nil)
	return p.String()
}

func (s *Session) write(p *page, evidence []Evidence) {
	progress := s.Progress()
	p.line(0, "Goal: %s", s.Goal)
	if c := s.Closure; c != nil {
		p.line(0, "Session %s: closed as %s on %s, %d of %d features completed", s.ID, c.Kind, c.date(), progress.Completed, progress.Total)
		p.field(0, "Closing note", c.Summary)
	} else {
		p.line(0, "Session %s: %s, %d of %d features completed", s.ID, s.State(), progress.Completed, progress.Total)
	}
	if progress.Total == 0 {
		return
	}
	p.line(0, "")
	p.line(0, "Plan: %s", s.Plan.Summary)
	p.line(2, "Overview: %s", s.Plan.Overview)
	p.field(2, "Requirement", s.Plan.Requirements...)
	p.field(2, "Decision", s.Plan.Decisions...)
	p.line(2, "Final review: %s", s.Plan.FinalReviewPolicy)
	for _, f := range s.Plan.Features {
		p.line(0, "")
		s.writeFeature(p, f, evidence)
	}
}

func (s *Session) writeFeature(p *page, f Feature, evidence []Evidence) {
	p.line(0, "[%s] %s: %s", strings.ReplaceAll(string(f.Status), "_", " "), f.ID, f.Title)
	p.line(2, "Summary: %s", f.Summary)
	p.field(2, "Targets", strings.Join(f.Targets, ", "))
	p.field(2, "After", strings.Join(f.DependsOn, ", "))
	if f.Status == FeatureCompleted {
		s.LatestEntry(f.ID).writeCompletion(p)
		return
	}
	for i, command := range f.Validation {
		p.line(2, "$ %s", command)
		if f.Status == FeatureInProgress && evidence != nil {
			p.line(4, "Observed: %s", evidence[i].result())
		}
	}
	if f.Status == FeatureBlocked {
		outcome := s.LatestEntry(f.ID).Reported.Outcome
		p.line(2, "Blocked: %s", outcome.Summary)
		p.field(2, "Way out", outcome.ResolutionHint)
	}
}

func (e *Entry) writeCompletion(p *page) {
	for _, check := range e.Observed {
		p.line(2, "$ %s", check.Command)
		p.line(4, "Observed: %s", check.Result())
	}
	report := e.Reported
	p.line(2, "Reported work: %s", report.Summary)
	p.line(2, "Reported review: %s", report.FeatureReview.Summary)
	if report.ValidationScope == Broad {
		p.line(2, "Reported final review (%s): %s", report.FinalReview.ReviewDepth, report.FinalReview.Summary)
	}
}

// Result says in a few words how the command ended.
func (c Check) Result() string {
	took := time.Duration(c.Milliseconds) * time.Millisecond
	if took > time.Second {
		took = took.Round(100 * time.Millisecond)
	}
	switch {
	case c.ExitCode < 0:
		return fmt.Sprintf("was ended by a signal after %s", took)
	case c.ExitCode > 0:
		return fmt.Sprintf("failed with exit code %d after %s", c.ExitCode, took)
	case len(c.Changed) > 0:
		return fmt.Sprintf("passed in %s, but files changed while it ran: %s", took, strings.Join(c.Changed, ", "))
	}
	return fmt.Sprintf("passed in %s", took)
}

func (e Evidence) result() string {
	switch {
	case e.Standing == CheckNotRun:
		return "not run yet"
	case e.Standing == CheckStale && len(e.check.Changed) == 0:
		return e.check.Result() + ", but files have changed since"
	}
	return e.check.Result()
}

func (s *Session) nextForPerson() string {
	switch s.State() {
	case Planning:
		if len(s.Plan.Features) == 0 {
			return "have the agent write a plan, with /osf:plan."
		}
		return "approve the plan when your harness asks, or with `osf flow approve`."
	case Blocked:
		return fmt.Sprintf("settle what blocks it, then run `osf flow reset %s`.", s.first(FeatureBlocked).ID)
	case Completed:
		return "archive the session with /osf:finish or `osf flow close completed`."
	default:
		return fmt.Sprintf("the agent works on %s. If it has stopped, /osf:execute resumes.", cmp.Or(s.Active(), s.nextRunnable()).ID)
	}
}

// HistoryText lists archived sessions as a table.
func HistoryText(sessions []*Session) string {
	if len(sessions) == 0 {
		return "No session has been archived.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tCLOSED\tAS\tFEATURES\tGOAL")
	for _, s := range sessions {
		progress := s.Progress()
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d/%d\t%.70s\n", s.ID, s.Closure.date(), s.Closure.Kind, progress.Completed, progress.Total, oneLine(s.Goal))
	}
	_ = table.Flush()
	return text.String()
}

func (c *Closure) date() string { return c.RecordedAt.Local().Format("2006-01-02 15:04") }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
