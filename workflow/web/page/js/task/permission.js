import { h } from "../lib/dom.js";
import { actions, button, callout } from "../lib/widgets.js";

/**
 * Shows an agent's request with Allow and Deny. The buttons' keys name the request, so that the
 * focus never passes to the Allow of one that has not been read.
 */
export const permissionRequest = (id, text, answer) => [
  h("pre.code.request", text),
  actions(
    button("Allow", () => answer(true), { look: "primary", "data-key": `allow-${id}` }),
    button("Deny", () => answer(false), { "data-key": `deny-${id}` })),
];

export const permissionCallout = (id, text, answer) => callout("ask", "lock", "The agent asks for permission", permissionRequest(id, text, answer));
