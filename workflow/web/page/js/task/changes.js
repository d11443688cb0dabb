import { api } from "../api.js";
import { live } from "../events.js";
import { h } from "../lib/dom.js";
import { blank } from "../lib/widgets.js";
import { diffView } from "./diff.js";

export const changesTab = ({ id }, signal) => live({
  load: () => api.get(`/tasks/${id}/diff`),
  render: (diff) => (diff.files.length ? diffView(diff) : blank("branch", "No changes", h("p", "What the agent edits shows here."))),
  // Any call of a tool may have edited a file.
  staleOn: ({ type, payload }) => (type === "task_updated" ? payload.id === id : payload.taskId === id && payload.kind === "tool"),
  signal,
});
