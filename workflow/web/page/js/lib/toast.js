// Short messages, which a screen reader announces too.

import { h } from "./dom.js";
import { icon } from "./icons.js";

const tray = h("div.toasts", { popover: "manual", role: "status" });
const announcer = h("div.unseen", { role: "status" });

export function toast(message, tone = "good") {
  const item = h("div.toast", { "data-tone": tone, onclick: () => item.remove() },
    icon(tone === "good" ? "done" : "alert"), h("span", message));
  // What lies outside a modal dialog is inert, and would be neither announced nor clickable.
  const host = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  host.append(tray);
  tray.showPopover();
  tray.append(item);
  setTimeout(() => item.remove(), tone === "good" ? 4000 : 10000);
}

/** Tells a screen reader what others can see. */
export function announce(message) {
  if (!announcer.isConnected) document.body.append(announcer);
  announcer.textContent = message;
}

/** Runs an action, and shows why if it fails. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, "bad");
  }
}
