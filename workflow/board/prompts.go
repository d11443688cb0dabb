package board

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"osf/settings"
	"osf/workflow/git"
)

// patchBudget is how many bytes of diffs one prompt holds. A longer diff goes into a file.
const patchBudget = 96 << 10

const groundRules = "This folder is a git worktree made for this task. Change files only here, and leave your work uncommitted: " +
	"osf commits and merges it. Nobody can answer a question, so decide, and end with a short account of what you did."

func paragraphs(parts ...string) string { return joinFilled("\n\n", parts) }

// tagged sets text apart from the instructions around it. Blank text gives nothing.
func tagged(tag, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return fmt.Sprintf("<%s>\n%s\n</%s>", tag, strings.Trim(text, "\n"), tag)
}

func taskText(c *card, options Options) string {
	return tagged("task", paragraphs("# "+c.Name, c.Prompt, options.ExtraPrompt))
}

// goals is the task with all that a person has said about its plan.
func goals(c *card, options Options) string {
	return paragraphs(taskText(c, options), tagged("plan", c.Plan), tagged("feedback", strings.Join(c.Feedback, "\n\n")), tagged("approval", c.Approval))
}

func planPrompt(c *card, options Options) string {
	request := "How should this task be carried out?"
	if c.Plan != "" {
		request = "The user has read your plan for this task and wants it revised. The last feedback is new."
	}
	return paragraphs(request, goals(c, options),
		"Read the code that it touches, and change nothing. In place of any other reply format, reply with the whole plan and nothing else: "+
			"the files to change, the steps in order, how to test the result, and what you had to assume. Another agent will follow it.")
}

func implementPrompt(c *card, options Options) string {
	request := "Carry out this task."
	if c.Plan != "" {
		request = "Carry out this task by its plan, which is approved."
	}
	if c.SessionID != "" {
		request += " It was begun before, so first look at what the folder already holds."
	}
	return paragraphs(request, goals(c, options), groundRules)
}

func fixPrompt(c *card, options Options) string {
	last := c.Reviews[len(c.Reviews)-1]
	return paragraphs("A review of the work in this folder found gaps. Close them.",
		tagged("review", paragraphs(last.Findings(), last.RecommendedPrompt)), "The task is still this:", goals(c, options), groundRules)
}

func resolvePrompt(c *card, options Options, w git.Workspace, conflict git.Conflict) string {
	request := "Edit each so that it keeps the intent of both sides and holds no conflict marker."
	if len(conflict.Unmarked) > 0 {
		request += " These are binary or deleted on one side, so delete each, or `git add` the version to keep: " + strings.Join(conflict.Unmarked, ", ") + "."
	}
	return paragraphs(fmt.Sprintf("%s has moved on, and the finished work has been put on top of it. These files in %s conflict:", w.Target, w.Dir()),
		tagged("conflicts", strings.Join(conflict.Files, "\n")), request+" Do not commit, abort or switch branches.",
		"The work was for this task:", taskText(c, options))
}

func workerPrompt(c *card, options Options, run TaskRun) string {
	return paragraphs("Carry out this task.", taskText(c, options), run.TaskSuffix, groundRules)
}

func votePrompt(c *card, options Options, run TaskRun, candidates string) string {
	return paragraphs("Several agents each carried out this task. This folder holds the code that they began with. Compare their candidates, and change nothing.",
		taskText(c, options), run.TaskSuffix, candidates, `In place of any other reply format, end with one JSON object that has these keys:
- "status": "pass", or "needs_manual_review" if a person must choose
- "summary": a sentence or two
- "bestCandidateIds": the id of the best candidate, or of several that are equally good
- "gaps": one string for each thing that even the best leaves wrong
- "recommendedFinalStrategy": "pick_best" or "synthesize"
- "recommendedPrompt": what to tell the agent that finishes the work`)
}

func applyPrompt(c *card, options Options, candidates string) string {
	const report = ` End with a JSON object whose key "usedCandidateIds" lists the candidates you took from.`
	request := "Combine the best of their candidates into one solution in this folder, which holds the code that they began with." + report
	if c.Winner != "" {
		request = "Candidate " + c.Winner + " won, and is already applied in this folder. Check it, close any gaps, and change nothing else."
	} else if c.BestOfNConfig.SelectionMode == PickOrSynthesize {
		request = "Apply the best candidate in this folder, which holds the code that they began with, or combine several if that is better." + report
	}
	parts := []string{"Several agents each carried out this task, and you finish it. " + request, taskText(c, options), c.BestOfNConfig.FinalApplier.TaskSuffix, candidates}
	for _, vote := range c.votes() {
		parts = append(parts, tagged("review", paragraphs("Best: "+strings.Join(vote.BestCandidateIDs, ", "), vote.Findings(), vote.RecommendedPrompt)))
	}
	if result := c.applier().Verification; result != nil && !result.ok() {
		parts = append(parts, "An earlier result did not pass verification:", tagged("output", result.Output))
	}
	if command := c.BestOfNConfig.VerificationCommand; command != "" {
		parts = append(parts, "The result must pass: "+command)
	}
	return paragraphs(append(parts, groundRules)...)
}

func candidatesText(ctx context.Context, w git.Workspace, candidates []Candidate) (string, error) {
	var texts []string
	for _, c := range candidates {
		diff, err := git.Show(ctx, w.Project, c.Commit)
		if err != nil {
			return "", err
		}
		patch, err := patchText(w, c.ID, diff, patchBudget/len(candidates))
		if err != nil {
			return "", err
		}
		texts = append(texts, tagged("candidate", paragraphs(
			fmt.Sprintf("id: %s\ncommit: %s\nverification: %s", c.ID, c.Commit, c.Verification.Status),
			tagged("output", c.Verification.Output), tagged("account", c.Summary), tagged("diff", patch))))
	}
	return paragraphs(texts...), nil
}

// patchText returns a diff for a prompt. A long one is cut, and left whole where an agent without a shell can read it.
func patchText(w git.Workspace, name string, diff git.Diff, limit int) (string, error) {
	if len(diff.Patch) <= limit {
		return diff.Patch, nil
	}
	name += ".diff"
	var whole strings.Builder
	for _, file := range diff.Files {
		fmt.Fprintf(&whole, "%s +%d -%d\n", file.Path, file.Additions, file.Deletions)
	}
	whole.WriteString("\n" + diff.Patch)
	start := diff.Patch[:strings.LastIndexByte(diff.Patch[:limit], '\n')+1]
	return fmt.Sprintf("%s[The diff is cut here. Read %s for the list of files and the rest.]", start, filepath.Join(settings.StatePath, name)),
		settings.WriteState(w.WorkDir(), name, []byte(whole.String()))
}
