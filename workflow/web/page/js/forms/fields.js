// Labelled controls. Each is bound to one key of a draft, and writes what is entered into it.

import { h } from "../lib/dom.js";

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

function bind(control, draft, key, read = () => control.value) {
  control.name = key;
  control.value = draft[key] ?? "";
  control.addEventListener("input", () => (draft[key] = read()));
  return control;
}

export const line = (draft, key, attributes) => bind(h("input.input", { autocomplete: "off", ...attributes }), draft, key);

export const text = (draft, key, attributes) => bind(h("textarea.input", { ...attributes }), draft, key);

/** Is for a command, which a phone must not correct. */
export const command = (draft, key, attributes) => line(draft, key, { autocapitalize: "off", spellcheck: "false", ...attributes });

/** Is for a whole number from 1 up. Left empty, it gives null. */
export function number(draft, key, attributes) {
  const control = h("input.input", { type: "number", min: 1, ...attributes });
  return bind(control, draft, key, () => (control.value === "" ? null : control.valueAsNumber));
}

/** Offers choices, given as [value, label] pairs, and any other value that the draft has. */
export function select(draft, key, choices) {
  const labels = new Map(choices);
  if (draft[key] && !labels.has(draft[key])) labels.set(draft[key], draft[key]);
  return bind(h("select.input", [...labels].map(([value, label]) => h("option", { value }, label))), draft, key);
}

/** Is for a model's id. It suggests those in the list with the id "models". Left empty, it gives "default". */
export function model(draft, key, attributes) {
  const control = h("input.input", { list: "models", placeholder: "Default model", autocapitalize: "off", spellcheck: "false", ...attributes });
  bind(control, draft, key, () => control.value.trim() || "default");
  if (control.value === "default") control.value = "";
  return control;
}

export function toggle(draft, key, label, hint) {
  const box = h("input", { type: "checkbox", name: key, checked: Boolean(draft[key]), oninput: () => (draft[key] = box.checked) });
  return h("label.toggle", box, h("span", label), hint && h("small", hint));
}

export const row = (...fields) => h("div.fields", fields);

export const fold = (title, open, ...content) => h("details.fold", { open }, h("summary", title), h("div.stack", content));

export const thinkingLevels = [["default", "Default"], ["low", "Low"], ["medium", "Medium"], ["high", "High"]];
