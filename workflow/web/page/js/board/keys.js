// The keyboard's way around the columns: arrows go from card to card, and with Shift they move one.

import { announce, attempt } from "../lib/toast.js";
import { board } from "../state.js";
import { moveFor } from "./moves.js";

const directions = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

export function enableKeys(columns, signal) {
  addEventListener("keydown", (event) => {
    const direction = directions[event.key];
    if (!direction || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("input, pre, dialog, .menu")) return;
    event.preventDefault();
    const item = event.target.closest("li[data-id]");
    if (!item) focus(columns.querySelector("li[data-id]"));
    else if (event.shiftKey) attempt(() => move(item, ...direction));
    else focus(neighbour(item, ...direction));
  }, { signal });
}

const focus = (item) => item?.querySelector(".title").focus();

/** Returns the columns to one side of an item's, nearest first. */
function beside(item, side) {
  const column = item.closest(".column");
  const all = [...column.parentElement.children].filter(({ hidden }) => !hidden);
  const at = all.indexOf(column);
  return side > 0 ? all.slice(at + 1) : all.slice(0, at).reverse();
}

function neighbour(item, across, down) {
  if (down) return down > 0 ? item.nextElementSibling : item.previousElementSibling;
  const items = beside(item, across).map((column) => [...column.querySelectorAll("li[data-id]")]).find(({ length }) => length);
  const { top } = item.getBoundingClientRect();
  return items?.find((other) => other.getBoundingClientRect().bottom > top + 8) ?? items?.at(-1);
}

async function move(item, across, down) {
  const task = board.tasks.get(item.dataset.id);
  if (across) {
    const moves = beside(item, across).map((column) => moveFor(task, column.dataset.column));
    return moves.find(Boolean)?.();
  }
  const passed = neighbour(item, across, down);
  const reorder = moveFor(task, item.closest(".column").dataset.column);
  if (!passed || !reorder) return;
  await reorder((down > 0 ? passed.nextElementSibling : passed)?.dataset.id);
  announce(`${task.name} is now ${down > 0 ? "after" : "before"} ${board.tasks.get(passed.dataset.id).name}`);
}
