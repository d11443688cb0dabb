// What a task needs from a person, at the top of its panel.

import { api } from "../api.js";
import { h } from "../lib/dom.js";
import { openMenu } from "../lib/menu.js";
import { region } from "../lib/redraw.js";
import { actions, button, callout, prose } from "../lib/widgets.js";
import { board, watch } from "../state.js";
import { repair, repairs } from "./commands.js";
import { needsPerson, situation } from "./situation.js";

export function decisions(id, signal) {
  const element = h("div.stack");
  // It outlives each drawing, so that an event cannot wipe what is being typed.
  const feedback = h("textarea.input", {
    rows: 2, "aria-label": "Feedback", "data-key": "feedback", placeholder: "What to change, or a note to go with your approval",
  });
  const show = region(element, (task) => [
    task.awaitingPlanApproval ? planApproval(task, feedback) : needsPerson(task) && !task.active && trouble(task),
    task.notice && callout("plain", "alert", "Note", prose(task.notice)),
  ]);
  watch(() => board.tasks.has(id) && show(board.tasks.get(id)), signal);
  return element;
}

function planApproval(task, feedback) {
  async function send(route, key) {
    await api.post(`/tasks/${task.id}/${route}`, { [key]: feedback.value });
    feedback.value = "";
  }
  return callout("ask", "plan", "This plan awaits your approval", prose(task.plan), feedback, actions(
    button("Approve", () => send("approve-plan", "message"), { look: "primary", symbol: "check" }),
    button("Ask for a revision", () => send("request-plan-revision", "feedback"))));
}

function trouble(task) {
  const { tone, symbol, text } = situation(task);
  const choices = task.repairs.map((action) => ({ label: repairs[action].label, run: () => repair(task, action) }));
  const likeliest = choices.splice(0, 2).map(({ label, run }, i) => button(label, run, { look: i === 0 && tone === "bad" && "primary" }));
  const more = choices.length && button("More…", (anchor) => openMenu(anchor, choices), { "aria-haspopup": "menu" });
  return callout(tone, symbol, text, task.errorMessage && prose(task.errorMessage), actions(likeliest, more));
}
