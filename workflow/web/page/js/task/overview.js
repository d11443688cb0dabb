import { selectionModes, workerCount } from "../forms/bestofn.js";
import { h } from "../lib/dom.js";
import { clock, count } from "../lib/format.js";
import { region } from "../lib/redraw.js";
import { facts, prose, section } from "../lib/widgets.js";
import { board, dependentsOf, requirementsOf, watch } from "../state.js";
import { taskList } from "./list.js";
import { ownPrompt } from "./situation.js";

export function overviewTab({ id }, signal) {
  const element = h("div.stack");
  const show = region(element, overview);
  watch(() => {
    const task = board.tasks.get(id);
    if (task) show(task, requirementsOf(task), dependentsOf(task));
  }, signal);
  return element;
}

const overview = (task, requirements, dependents) => [
  ownPrompt(task) && section("Prompt", prose(task.prompt)),
  task.plan && !task.awaitingPlanApproval && section("Plan", prose(task.plan)),
  task.agentOutput && task.agentOutput !== task.plan && section("The agent's last word", prose(task.agentOutput)),
  requirements.length && section("Runs after", taskList(requirements)),
  dependents.length && section("Needed by", taskList(dependents)),
  facts([
    ["Approach", approachOf(task)],
    ["Model", task.executionModel !== "default" && task.executionModel],
    ["Permissions", task.skipPermissionAsking ? "Granted without asking" : "Asked for"],
    ["Merges into", task.autoCommit ? task.targetBranch || task.branch || board.options.branch || "The current branch" : "Nothing"],
    ["Commit", task.commit && h("code", task.commit.slice(0, 12))],
    ["Created", clock(task.createdAt * 1000)],
    ["Completed", task.completedAt && clock(task.completedAt * 1000)],
    ["ID", h("code", task.id)],
  ]),
  task.worktreeDir && section("Worktree", h("code.prose", task.worktreeDir)),
];

function approachOf({ executionStrategy, bestOfNConfig, planmode, planRevisionCount, review }) {
  if (executionStrategy === "best_of_n") {
    return `Best of ${workerCount(bestOfNConfig)}: ${selectionModes.get(bestOfNConfig.selectionMode).toLowerCase()}`;
  }
  return [planmode ? "Plan first" : "Direct", planRevisionCount && count(planRevisionCount, "revision"), review ? "reviewed" : "no review"]
    .filter(Boolean).join(", ");
}
