import { openTaskForm } from "../forms/task.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { blank, button } from "../lib/widgets.js";
import { allTasks, board, watch } from "../state.js";
import { needsPerson } from "../task/situation.js";
import { Columns } from "./columns.js";
import { enableDragging } from "./drag.js";
import { enableKeys } from "./keys.js";
import { moveFor } from "./moves.js";

export function boardView(signal) {
  const columns = new Columns(signal);
  const search = h("input.input", { type: "search", placeholder: "Filter tasks", "aria-label": "Filter tasks", oninput: render });
  const summary = h("p");
  const newTask = () => button("New task", () => openTaskForm(), { symbol: "plus" });
  const filled = [h("div.toolbar", h("div.search", icon("search"), search), summary, newTask()), columns.jumps, columns.element];
  const welcome = blank("board", "Turn a plan into cards",
    h("p", "Each task gets an agent and a worktree of its own, is reviewed, and is then merged into your branch."),
    h("p", "Add one here, or have your agent fill the backlog from a plan with the ", h("code", "osf-tasks"), " skill."),
    newTask());

  function render() {
    const tasks = allTasks();
    const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (task) => terms.every((term) => `${task.id} ${task.name} ${task.prompt}`.toLowerCase().includes(term));
    welcome.hidden = tasks.length > 0;
    for (const part of filled) part.hidden = !welcome.hidden;
    columns.show(tasks, matches);
    summary.textContent = terms.length ? `${tasks.filter(matches).length} of ${count(tasks.length, "task")}` : overview(tasks);
  }

  enableDragging(columns.element, (id, column) => (board.tasks.has(id) ? moveFor(board.tasks.get(id), column) : undefined));
  enableKeys(columns.element, signal);
  watch(render, signal);
  return [welcome, filled];
}

function overview(tasks) {
  const { active, queued } = board.execution;
  const waiting = tasks.filter(needsPerson).length;
  return [
    active && `${active} of ${count(board.options.parallelTasks, "slot")} busy`,
    queued && `${queued} queued`,
    waiting && `${waiting} ${waiting === 1 ? "needs" : "need"} you`,
  ].filter(Boolean).join(" · ");
}
