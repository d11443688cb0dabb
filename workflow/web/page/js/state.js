// The board as the server last described it. Only events change it, so every browser shows the same.

import { listen } from "./events.js";

// Views are told of a burst of events once, after this many milliseconds.
const settle = 16;

export const board = {
  project: "",
  harnesses: [],
  /** Tasks by id, in their order. */
  tasks: new Map(),
  /** What each start took up, by id. */
  runs: new Map(),
  options: {},
  execution: {},
};

const byID = (list) => new Map(list.map((item) => [item.id, item]));

const changes = {
  snapshot: ({ tasks, runs, ...rest }) => Object.assign(board, rest, { tasks: byID(tasks), runs: byID(runs) }),
  task_created: (task) => board.tasks.set(task.id, task),
  task_updated: (task) => board.tasks.set(task.id, task),
  task_deleted: ({ id }) => board.tasks.delete(id),
  tasks_reordered: ({ ids }) => (board.tasks = byID(ids.flatMap((id) => board.tasks.get(id) ?? []))),
  options_updated: (options) => (board.options = options),
  execution_updated: (execution) => (board.execution = execution),
  run_updated: (run) => board.runs.set(run.id, run),
  run_deleted: ({ id }) => board.runs.delete(id),
};

/** Reports whether an event changes the board. */
export const changesBoard = ({ type }) => type in changes;

const watchers = new EventTarget();
let timer;

listen((event) => {
  if (!changesBoard(event)) return;
  changes[event.type](event.payload);
  timer ??= setTimeout(() => {
    timer = undefined;
    watchers.dispatchEvent(new Event("change"));
  }, settle);
});

/** Calls render now and after every change, until the signal aborts. */
export function watch(render, signal) {
  watchers.addEventListener("change", () => render(), { signal });
  render();
}

export const allTasks = () => [...board.tasks.values()];

export const requirementsOf = (task) => task.requirements.flatMap((id) => board.tasks.get(id) ?? []);

export const dependentsOf = (task) => allTasks().filter((other) => other.requirements.includes(task.id));
