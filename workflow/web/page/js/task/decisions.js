// What a task needs from a person, at the top of its panel.

import { api } from "../api.js";
import { h, region } from "../lib/dom.js";
import { actions, button, callout, prose } from "../lib/widgets.js";
import { board, watch } from "../state.js";
import { permit, repair, repairs } from "./commands.js";
import { permissionRequest } from "./permission.js";
import { needsPerson, situation } from "./situation.js";

export function decisions(id, signal) {
  const element = h("div.stack");
  // It outlives each drawing, so that an event cannot wipe what is being typed.
  const feedback = h("textarea.input", {
    rows: 2, "aria-label": "Feedback", "data-key": "feedback", placeholder: "What to change, or a note to go with your approval",
  });
  const show = region(element, (task) => [
    task.permissions?.map((request) => callout("ask", "lock", "The agent asks for permission",
      permissionRequest(request.id, request.text, (allow) => permit(task, request, allow)))),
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
  const choices = (task.repairs ?? []).map((action, i) =>
    button(repairs[action].label, () => repair(task, action), { look: i === 0 && tone === "bad" && "primary" }));
  return callout(tone, symbol, text, task.errorMessage && prose(task.errorMessage), actions(choices));
}
