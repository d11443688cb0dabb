import { words } from "../lib/format.js";

const steps = {
  prepare: "Preparing",
  plan: "Planning",
  implement: "Implementing",
  review: "Under review",
  fix: "Fixing the gaps",
  commit: "Committing",
  merge: "Merging",
  resolve: "Resolving a conflict",
};

const substages = {
  workers_running: "Workers at work",
  reviewers_running: "Comparing candidates",
  final_apply_running: "Applying the result",
};

const is = (tone, symbol, text) => ({ tone, symbol, text });

/** Says in a few words where a task stands, with the tone and symbol for that. */
export function situation(task) {
  if (task.permissions) return is("ask", "lock", "Asks for permission");
  if (task.active) return is("busy", "running", steps[task.step] ?? substages[task.bestOfNSubstage] ?? "Working");
  if (task.queued) return is("busy", "clock", "Queued");
  if (task.awaitingPlanApproval) return is("ask", "plan", "Plan awaits approval");
  switch (task.status) {
    case "review":
      return is("ask", "layers", "Needs your decision");
    case "failed":
      return is("bad", "failed", "Failed");
    case "stuck":
      return is("bad", "alert", "Stuck");
    case "done":
      return is("good", "done", "Done");
    case "backlog":
      return task.worktreeDir ? is("plain", "cancelled", "Stopped, work kept") : is("plain", "circle", "Backlog");
    default:
      return is("plain", "template", words(task.status));
  }
}

/** Reports whether a task cannot go on without a person. */
export const needsPerson = (task) => ["ask", "bad"].includes(situation(task).tone);

/** Returns a task's prompt, unless that only repeats its name. */
export const ownPrompt = ({ name, prompt }) => (prompt === name ? "" : prompt);
