// What a person can do to a task, for the card's menu, the panel, dragging and the keyboard alike.

import { api } from "../api.js";
import { inputOf, openTaskForm } from "../forms/task.js";
import { confirm } from "../lib/dialog.js";
import { count } from "../lib/format.js";
import { toast } from "../lib/toast.js";
import { dependentsOf } from "../state.js";

export const canStart = (task) => !task.active && !task.queued && ["backlog", "failed"].includes(task.status);
export const canStop = (task) => task.active || task.queued;

export const start = (task) => api.post(`/tasks/${task.id}/start`);
export const stop = (task) => api.post(`/tasks/${task.id}/stop`);
export const permit = (task, request, allow) => api.post(`/tasks/${task.id}/permissions/${request.id}`, { allow });

export async function copy(task, status) {
  await api.post("/tasks", { ...inputOf(task), status });
  toast(status === "template" ? `Saved “${task.name}” as a template` : `Added “${task.name}” to the backlog`);
}

export const useTemplate = (task) => openTaskForm({ ...inputOf(task), status: "backlog" });

async function remove(task) {
  const dependents = dependentsOf(task).length;
  const consequences = [
    task.graphRunId ? "It leaves the board. Work that is not merged stays on its branch." : "This cannot be undone.",
    dependents ? `It is taken out of the requirements of ${count(dependents, "task")}.` : "",
  ];
  if (await confirm(`Delete “${task.name}”?`, consequences.join(" "), "Delete")) await api.delete(`/tasks/${task.id}`);
}

/** The repair actions. Those with a warning ask first. */
export const repairs = {
  retry: { label: "Try again" },
  continue_with_more_reviews: { label: "Fix and review again" },
  merge_anyway: { label: "Merge anyway", warning: "The work is taken as it is, without a passed review or verification." },
  queue_implementation: { label: "Implement again" },
  restore_plan_approval: { label: "Back to the plan", warning: "The work so far is set aside on its branch, and the plan waits for approval again." },
  reset_backlog: { label: "Reset to backlog", warning: "The task starts from nothing next time. Work that is not merged stays on its branch." },
  mark_done: { label: "Mark as done", warning: "Nothing is merged, and tasks that depend on this one can run." },
  fail_task: { label: "Mark as failed" },
};

export async function repair(task, action) {
  const { label, warning } = repairs[action];
  if (warning && !(await confirm(`${label}: “${task.name}”?`, warning, label, "primary"))) return;
  await api.post(`/tasks/${task.id}/repair-state`, { action });
}

/** Returns the commands that suit a task now, as { label, symbol, run, look }. */
export function commandsFor(task) {
  const template = task.status === "template";
  return [
    canStart(task) && { label: "Start", symbol: "play", run: () => start(task) },
    canStop(task) && { label: "Stop", symbol: "stop", run: () => stop(task) },
    template && { label: "New task from this", symbol: "plus", run: () => useTemplate(task) },
    !task.active && { label: "Edit", symbol: "edit", run: () => openTaskForm(inputOf(task), task.id) },
    !template && { label: "Save as template", symbol: "template", run: () => copy(task, "template") },
    task.status === "done" && { label: repairs.reset_backlog.label, symbol: "back", run: () => repair(task, "reset_backlog") },
    !task.active && { label: "Delete", symbol: "trash", look: "danger", run: () => remove(task) },
  ].filter(Boolean);
}
