import { agent, compute, decision, defineWorkflow } from "osf/dsl"
import { brief, isText, quoted, replyAs, unattended } from "./common"

const verdicts = ["keep", "simplify", "refactor", "drop", "needs_evidence"]
const meanings =
  "keep: worth having as it is. simplify: right idea, with parts that nothing needs. refactor: needed, but in the wrong place or shape. drop: the project is better off without it. needs_evidence: the facts do not settle it."

export default defineWorkflow({
  name: "sanity-check",
  description: "Judge whether a change is worth keeping, without editing",
  startAt: "evidence",
  maxSteps: 12,
  nodes: {
    evidence: agent({
      role: "code-runner",
      prompt: ({ input }) =>
        brief(
          "Collect the facts about the change in this working tree, for a reviewer who can read files but cannot run git. Give no opinion, and change nothing: do not fetch, switch branches or run anything that writes.",
          quoted("task", input.task),
          quoted("base", input.baseRef ?? "origin/main"),
          "The change is everything since the merge base with that ref, uncommitted and untracked files included. If the ref does not exist, use the main branch and say so. Take its purpose from the task and the commit messages. Search for the callers of what it adds, and for older code that does the same job.",
          unattended,
          replyAs(
            `{"base": "the ref you used", "purpose": "...", "changes": [{"path": "...", "lines": "+n -m", "what": "..."}], "removed": ["behaviour that the old code had"], "callers": ["path:line"], "similar": ["path:line and what it does"], "tests": ["..."], "unknown": ["..."]}`,
          ),
        ),
      validate: ({ changes }) => Array.isArray(changes),
    }),
    review: agent({
      role: "reviewer",
      prompt: ({ input, outputs }) =>
        brief(
          "Judge whether this change should exist in this form. That is a different question from whether it has bugs. There is no diff: read the files that the evidence names.",
          quoted("task", input.task),
          quoted("evidence", outputs.evidence),
          "Answer each point with path:line. Need: who is worse off without it? Duplication: what already does this? Contracts: which interfaces, formats or defaults does it alter? Scope: what does it do beyond its purpose? Then make the best honest case for keeping it as it is, and only then recommend.",
          meanings,
          unattended,
          replyAs(
            `{"need": "...", "duplication": "...", "contracts": "...", "scope": "...", "caseForKeeping": "...", "recommendation": "${verdicts.join(", ")}", "nextSteps": ["..."]}`,
          ),
        ),
      validate: ({ recommendation }) => isText(recommendation),
    }),
    verdict: decision({
      prompt: `Going by the evidence and the review, what should happen to this change? ${meanings}`,
      choices: verdicts,
      minConfidence: 0.65,
    }),
    report: agent({
      role: "researcher",
      output: "assistant",
      prompt: ({ outputs }) =>
        brief(
          "Write the result of this review for the author of the change. Use no tools, and add no findings of your own.",
          quoted("evidence", outputs.evidence),
          quoted("review", outputs.review),
          outputs.verdict.choice === "uncertain"
            ? "No verdict was confirmed. Lead with the reviewer's recommendation, and say that it is one reviewer's opinion."
            : `Lead with the verdict, which is "${outputs.verdict.choice}". If the reviewer recommended otherwise, say so.`,
          "In place of any other format, follow that with the three strongest reasons and their path:line, the best case against, and what to do next.",
        ),
    }),
    ready: compute({
      run: ({ outputs }) => ({ summary: outputs.report, verdict: outputs.verdict.choice, recommendation: outputs.review.recommendation }),
    }),
    blocked: compute({ run: ({ outputs }) => ({ summary: `There is no change to judge against ${outputs.evidence.base}.` }) }),
  },
  edges: [
    { from: "evidence", to: "review", when: ({ output }) => output.changes.length > 0 },
    { from: "evidence", to: "blocked" },
    { from: "review", to: "verdict" },
    { from: "verdict", to: "report" },
    { from: "report", to: "ready" },
  ],
  exits: { ready: "ready", blocked: "blocked" },
})
