import { confirm, dismiss, openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { actions, button } from "../lib/widgets.js";

/**
 * Opens a dialog whose content edits draft. save gets the keys that were changed. If it fails, the
 * dialog stays open and says why, so nothing that was typed is lost.
 */
export function openForm({ title, verb, draft, content, save }) {
  const original = structuredClone(draft);
  const changes = () => Object.entries(draft).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(original[key]));
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.button", { "data-look": "primary" }, verb);
  const form = h("form", { onsubmit, onkeydown },
    h("div.content.stack", content),
    h("footer", problem, actions(button("Cancel", () => dismiss(dialog)), submit)));
  // A browser cannot point at an invalid field that is folded away.
  form.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
  const dialog = openDialog("wide", title, form);
  dialog.addEventListener("cancel", oncancel);

  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    problem.textContent = "";
    try {
      await save(Object.fromEntries(changes()));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    submit.ariaBusy = null;
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }

  async function oncancel(event) {
    if (!changes().length) return;
    event.preventDefault();
    if (await confirm("Discard your changes?", "What you entered has not been saved.", "Discard")) dialog.close();
  }
}
