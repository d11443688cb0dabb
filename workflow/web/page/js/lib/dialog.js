import { h } from "./dom.js";
import { actions, button, iconButton } from "./widgets.js";

let dialogs = 0;

/** Opens a modal dialog, which leaves the page when it is closed. kind is a class in dialog.css. */
export function openDialog(kind, title, ...content) {
  const id = `dialog-${++dialogs}`;
  const dialog = h(`dialog.${kind}`, { "aria-labelledby": id, onclose: () => dialog.remove() },
    h("header", h("h2", { id }, title), iconButton("Close", "close", () => dismiss(dialog))),
    content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Closes a dialog as the Escape key does, which a listener for "cancel" can prevent. */
export function dismiss(dialog) {
  if (dialog.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
}

/** Asks before something that is hard to undo, and resolves to whether to go ahead. */
export function confirm(title, consequence, verb, look = "danger") {
  const dialog = openDialog("small", title,
    h("div.content", h("p", consequence)),
    h("footer", actions(
      button("Cancel", () => dialog.close(), { autofocus: true }),
      button(verb, () => dialog.close("yes"), { look }))));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}
