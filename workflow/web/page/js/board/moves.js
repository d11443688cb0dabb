// What it means to put a card somewhere else.

import { api } from "../api.js";
import { board } from "../state.js";
import { canStart, canStop, copy, repair, start, stop } from "../task/commands.js";

/** Failed and stuck tasks stand in Review, with everything else that waits for a person. */
export const columnOf = (task) => (["failed", "stuck"].includes(task.status) ? "review" : task.status);

/** Returns the function that moves a task to a column, if it may go there. */
export function moveFor(task, to) {
  const from = columnOf(task);
  if (from === to) return ["template", "backlog"].includes(to) ? (before) => reorder(task, before) : undefined;
  if (from === "template") return to === "backlog" ? () => copy(task, "backlog") : undefined;
  if (canStop(task)) return to === "backlog" ? () => stop(task) : undefined;
  switch (to) {
    case "template":
      return from === "backlog" ? () => copy(task, "template") : undefined;
    case "backlog":
      return () => repair(task, "reset_backlog");
    case "executing":
      return canStart(task) ? () => start(task) : undefined;
    case "done":
      return () => repair(task, "mark_done");
  }
}

/** Puts a task in front of the one with the id before, or with none at the end. */
async function reorder({ id }, before) {
  if (before === id) return;
  const others = [...board.tasks.keys()].filter((other) => other !== id);
  await api.put("/tasks/reorder", { id, newIdx: before ? others.indexOf(before) : others.length });
}
