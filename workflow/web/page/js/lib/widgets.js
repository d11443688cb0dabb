// The small parts that every view is made of. A tone is one of the colours in theme.css.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { attempt } from "./toast.js";

/** Returns a button that ignores further presses while its action runs, and shows its failure. */
export function button(label, action, { look, symbol, ...attributes } = {}) {
  const element = h("button.button", { type: "button", "data-look": look, "data-key": label, ...attributes },
    symbol && icon(symbol), h("span", label));
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(() => action(element));
    element.ariaBusy = null;
  });
  return element;
}

/** Returns a button that shows only its symbol. */
export const iconButton = (label, symbol, action, attributes) =>
  button(label, action, { look: "icon", symbol, title: label, ...attributes });

export const chip = (text, { tone, symbol, title } = {}) =>
  h("span.chip", { "data-tone": tone, title }, symbol && icon(symbol), h("span", text));

export const callout = (tone, symbol, title, ...content) =>
  h("section.callout", { "data-tone": tone }, h("h3", icon(symbol), title), content);

export const section = (title, ...content) => h("section.section", h("h3", title), content);

export const actions = (...buttons) => h("div.actions", buttons);

/** Returns text that someone else wrote, with its line breaks. */
export const prose = (text) => h("div.prose", text.trim());

export const code = (text) => h("pre.code", { tabindex: 0 }, text.trimEnd());

/** Returns what a view shows while it has nothing to show. */
export const blank = (symbol, title, ...content) => h("div.blank", icon(symbol), h("h2", title), content);

export const failure = (message, retry) =>
  blank("alert", "This could not be loaded", h("p", message), button("Try again", retry));

/** Returns a description list of the [term, value] pairs that have a value. */
export const facts = (pairs) =>
  h("dl.facts", pairs.filter(([, value]) => value).map(([term, value]) => h("div", h("dt", term), h("dd", value))));
