import { fill, h } from "../lib/dom.js";
import { button, iconButton } from "../lib/widgets.js";
import { command, field, line, model, number, row, select } from "./fields.js";

export const selectionModes = new Map([
  ["pick_best", "Pick the best"],
  ["synthesize", "Combine them"],
  ["pick_or_synthesize", "Pick or combine"],
]);

export const newBestOfN = () => ({
  workers: [{ model: "default", count: 3 }],
  reviewers: [{ model: "default", count: 1 }],
  finalApplier: { model: "default" },
  selectionMode: "pick_best",
  minSuccessfulWorkers: 1,
});

export const workerCount = (config) => config.workers.reduce((sum, slot) => sum + slot.count, 0);

/** Returns the fields of a best-of-N config. */
export function bestOfNFields(config) {
  return h("div.stack",
    slots("Workers", "worker", config.workers, "Each makes a candidate in a worktree of its own. At most 8."),
    slots("Reviewers", "reviewer", config.reviewers, "They compare the candidates' diffs. At most 4, and 11 with the workers."),
    row(
      field("Final applier", model(config.finalApplier, "model"), "Its result is what gets merged."),
      field("Extra instructions for it", line(config.finalApplier, "taskSuffix"))),
    row(
      field("Candidates", select(config, "selectionMode", selectionModes)),
      field("Workers that must succeed", number(config, "minSuccessfulWorkers", { required: true }))),
    field("Verification command", command(config, "verificationCommand", { placeholder: "go test ./..." }),
      "Runs on each candidate and on the final result."));
}

function slots(title, noun, list, hint) {
  const rows = h("div");
  const add = button(`Add ${noun}`, () => change(() => list.push({ model: "default", count: 1 })), { symbol: "plus" });
  const slotRow = (slot, i) => h("div.slot",
    model(slot, "model", { "aria-label": `Model of ${noun} ${i + 1}` }),
    number(slot, "count", { required: true, "aria-label": `How many of ${noun} ${i + 1}` }),
    line(slot, "taskSuffix", { placeholder: "Extra instructions", "aria-label": `Extra instructions for ${noun} ${i + 1}` }),
    iconButton(`Remove ${noun} ${i + 1}`, "trash", () => change(() => list.splice(i, 1))));

  function change(edit) {
    edit();
    fill(rows, list.map(slotRow));
    add.focus();
  }

  return h("fieldset", h("legend", title), fill(rows, list.map(slotRow)), h("div.actions", add, h("small.muted", hint)));
}
