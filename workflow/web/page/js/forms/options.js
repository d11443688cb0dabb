import { api } from "../api.js";
import { board } from "../state.js";
import { command, field, model, number, row, select, text, thinkingLevels, toggle } from "./fields.js";
import { openForm } from "./form.js";
import { suggestions } from "./suggestions.js";

export function openOptions() {
  const draft = { ...board.options };
  const harnesses = [["", "The project's first"], ...board.harnesses.map((name) => [name, name])];
  openForm({
    title: "Options",
    verb: "Save",
    draft,
    save: (changes) => api.put("/options", changes),
    content: [
      row(
        field("Parallel tasks", number(draft, "parallelTasks", { required: true, autofocus: true }), "A slot refills as soon as it frees."),
        field("Review limit", number(draft, "maxReviews", { required: true }), "After that, a task with gaps is stuck."),
        field("Branch", command(draft, "branch", { list: "branches", placeholder: "The current one" }), "Where work is merged.")),
      field("Command before each task", command(draft, "command", { placeholder: "npm ci" }), "Runs in the new worktree. If it fails, so does the task."),
      field("Extra prompt", text(draft, "extraPrompt", { rows: 3 }), "Added to every task's prompt."),
      row(
        field("Planning model", model(draft, "planModel")),
        field("Working model", model(draft, "executionModel")),
        field("Reviewing model", model(draft, "reviewModel"))),
      row(
        field("Harness", select(draft, "harness", harnesses)),
        field("Thinking", select(draft, "thinkingLevel", thinkingLevels)),
        field("Port", number(draft, "port", { required: true, max: 65535 }), "From the next start of osf board.")),
      toggle(draft, "showExecutionGraph", "Show the run order before starting"),
      suggestions(),
    ],
  });
}
