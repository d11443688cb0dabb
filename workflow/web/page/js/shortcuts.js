import { openTaskForm } from "./forms/task.js";
import { openDialog } from "./lib/dialog.js";
import { h } from "./lib/dom.js";

const commands = {
  n: () => openTaskForm(),
  "/": () => document.querySelector(".search input")?.focus(),
  "?": showShortcuts,
};

const described = [
  ["N", "Add a task"],
  ["/", "Filter the tasks"],
  ["← ↑ ↓ →", "Go from card to card"],
  ["Enter", "Open the card"],
  ["Shift ↑ ↓", "Move the card up or down the backlog"],
  ["Shift ← →", "Move the card to the next column that takes it"],
  ["Ctrl Enter", "Save a form"],
  ["Esc", "Close, or let go of a dragged card"],
];

export function enableShortcuts() {
  addEventListener("keydown", (event) => {
    const command = commands[event.key];
    if (!command || event.ctrlKey || event.metaKey || event.target.matches("input, textarea") || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    command();
  });
}

export function showShortcuts() {
  openDialog("small", "Keyboard", h("dl.content.shortcuts", described.map(([keys, meaning]) => [h("dt", h("kbd", keys)), h("dd", meaning)])));
}
