import { api } from "../api.js";
import { h } from "../lib/dom.js";
import { board } from "../state.js";
import { bestOfNFields, newBestOfN } from "./bestofn.js";
import { command, field, fold, line, model, number, row, select, text, thinkingLevels, toggle } from "./fields.js";
import { openForm } from "./form.js";
import { requirementsField } from "./requirements.js";
import { suggestions } from "./suggestions.js";

const defaults = {
  name: "", prompt: "", status: "backlog", requirements: [], branch: "",
  planModel: "default", executionModel: "default", thinkingLevel: "default",
  planmode: false, autoApprovePlan: false, review: true, autoCommit: true, deleteWorktree: true, skipPermissionAsking: false,
  executionStrategy: "standard", bestOfNConfig: null, maxReviewRunsOverride: null,
};

/** Returns the part of a task that people write. */
export const inputOf = (task) => Object.fromEntries(Object.keys(defaults).map((key) => [key, task[key]]));

/** Opens the form for a new task, or with an id for that one. */
export function openTaskForm(input, id) {
  const draft = structuredClone({ ...defaults, ...input });
  const noun = draft.status === "template" ? "template" : "task";
  openForm({
    title: `${id ? "Edit" : "New"} ${noun}`,
    verb: id ? "Save" : `Add ${noun}`,
    draft,
    save: (changes) => (id ? api.patch(`/tasks/${id}`, changes) : api.post("/tasks", { ...draft, prompt: draft.prompt.trim() ? draft.prompt : draft.name })),
    content: [
      field("Name", line(draft, "name", { required: true, autofocus: true, maxlength: 200, placeholder: "Add rate limits to the API" })),
      field("Prompt", text(draft, "prompt", {
        required: Boolean(id), rows: 5, placeholder: "Say what to do, and how to tell that it is done, unless the name says it all.",
      })),
      approachFields(draft),
      requirementsField(draft, id),
      fold("Model, branch and permissions", draft.skipPermissionAsking,
        row(
          field("Model", model(draft, "executionModel")),
          field("Thinking", select(draft, "thinkingLevel", thinkingLevels)),
          field("Branch", command(draft, "branch", { list: "branches", placeholder: board.options.branch || "The current one" }))),
        row(
          toggle(draft, "autoCommit", "Commit and merge", "Otherwise the work stays in its worktree."),
          toggle(draft, "deleteWorktree", "Remove the worktree", "Once its work is merged."),
          toggle(draft, "skipPermissionAsking", "Never ask", "Grants every permission that its agents request."))),
      suggestions(),
    ],
  });
}

/** Offers the three ways to carry a task out, each with its own fields. */
function approachFields(draft) {
  const config = draft.bestOfNConfig ?? newBestOfN();
  const reviewing = h("fieldset", row(
    toggle(draft, "review", "Review the work", "A fresh agent checks it, and gaps go back to be fixed."),
    field("Review limit", number(draft, "maxReviewRunsOverride", { placeholder: board.options.maxReviews }))));
  const planning = h("fieldset", row(
    toggle(draft, "autoApprovePlan", "Approve the plan for me", "Otherwise it waits for you in Review."),
    field("Planning model", model(draft, "planModel"))));
  const competing = h("fieldset", bestOfNFields(config));
  const standard = { executionStrategy: "standard", bestOfNConfig: null };
  const approaches = [
    { name: "Direct", hint: "One agent does the work.", input: { ...standard, planmode: false }, fields: [reviewing] },
    { name: "Plan first", hint: "You approve a plan first.", input: { ...standard, planmode: true }, fields: [planning, reviewing] },
    { name: "Best of N", hint: "Several agents compete.", input: { executionStrategy: "best_of_n", bestOfNConfig: config, planmode: false }, fields: [competing] },
  ];
  const current = approaches.find(({ input }) => input.executionStrategy === draft.executionStrategy && input.planmode === draft.planmode);

  function show({ fields }) {
    for (const set of [planning, reviewing, competing]) set.hidden = set.disabled = !fields.includes(set);
  }

  function choice(approach) {
    function oninput() {
      Object.assign(draft, approach.input);
      show(approach);
    }
    return h("label.toggle", h("input", { type: "radio", name: "approach", checked: approach === current, oninput }),
      h("span", approach.name), h("small", approach.hint));
  }

  show(current);
  return [h("fieldset.approaches", h("legend", "Approach"), row(approaches.map(choice))), planning, reviewing, competing];
}
