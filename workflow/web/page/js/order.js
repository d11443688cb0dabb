// What Start would run, and in which order.

import { api } from "./api.js";
import { live } from "./events.js";
import { drawGraph } from "./graph/draw.js";
import { h } from "./lib/dom.js";
import { count } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { blank, section } from "./lib/widgets.js";
import { taskLink } from "./router.js";
import { board, changesBoard, requirementsOf } from "./state.js";
import { taskList } from "./task/list.js";
import { situation } from "./task/situation.js";

// Past these, a drawing or a list is no longer something to read.
const mostDrawn = 150;
const mostListed = 100;

export function orderView(signal) {
  async function load() {
    const preview = await api.get("/execution-graph");
    const tasks = tasksOf(preview.batches.flatMap(({ taskIds }) => taskIds));
    return { preview, linked: linkedTasks(tasks) };
  }
  return h("div.page", live({ load, render, staleOn: changesBoard, signal }));
}

const tasksOf = (ids) => ids.flatMap((id) => board.tasks.get(id) ?? []);

/** Returns those of tasks that have requirements, and these too, each after what it needs. */
function linkedTasks(tasks) {
  const needed = new Set(tasks.flatMap(requirementsOf));
  const outside = [...needed].filter((task) => !tasks.includes(task));
  return [...outside, ...tasks.filter((task) => task.requirements.length || needed.has(task))];
}

function render({ preview, linked }) {
  if (!preview.totalTasks) {
    return blank("order", "Nothing is ready to run", h("p", "Tasks in the backlog show here, in the order that Start would run them."));
  }
  return [
    h("div.page-title", h("h2", "Run order"), h("p.muted", summary(preview))),
    h("div.split", section("Dependencies", dependencies(linked)), h("div.stack", rounds(preview))),
  ];
}

export function summary({ totalTasks, parallelLimit, nodes }) {
  const turns = nodes.reduce((sum, node) => sum + node.estimatedRunCount, 0);
  return `${count(totalTasks, "task")}, ${parallelLimit} at a time, with about ${count(turns, "agent run")}.`;
}

/** Lists the tasks as they would run if all took equally long. */
export function rounds({ batches, totalTasks, parallelLimit, pendingApprovals }) {
  const shown = batches.slice(0, Math.ceil(mostListed / parallelLimit)).map(({ taskIds }) => tasksOf(taskIds));
  const left = totalTasks - shown.flat().length;
  return [
    parallelLimit === 1 ? section("One after another", taskList(shown.flat())) : shown.map((tasks, i) => section(`Round ${i + 1}`, taskList(tasks))),
    left && h("p.muted", `And ${count(left, "more task")}.`),
    pendingApprovals.length && section("Waiting for you", taskList(tasksOf(pendingApprovals.map(({ id }) => id)))),
  ];
}

function dependencies(tasks) {
  if (!tasks.length) return h("p.muted", "None of these tasks waits for another. To make one wait, edit it and tick a task under “Runs after”.");
  const drawn = tasks.slice(0, mostDrawn);
  const place = new Map(drawn.map(({ id }, i) => [id, i]));
  const edges = drawn.flatMap((task) => requirementsOf(task).filter(({ id }) => place.get(id) < place.get(task.id))
    .map(({ id, status }) => ({ from: id, to: task.id, taken: status === "done" })));
  return [
    drawGraph("Dependencies", drawn.map((task) => ({ id: task.id, element: node(task) })), edges),
    drawn.length < tasks.length && h("p.muted", `These are the first ${mostDrawn} of ${count(tasks.length, "task")} that depend on each other.`),
  ];
}

function node(task) {
  const { tone, symbol, text } = situation(task);
  return h("a.node", { href: taskLink(task.id), title: task.name, "data-tone": tone, "data-key": `node-${task.id}` },
    icon(symbol), h("strong", task.name), h("span.unseen", text));
}
