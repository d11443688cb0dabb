import { api } from "../api.js";
import { fill, h } from "../lib/dom.js";

/** Returns the lists that the fields for a branch and a model suggest from. They fill when they can. */
export const suggestions = () => [
  datalist("branches", api.get("/branches").then(({ branches }) => branches)),
  datalist("models", api.get("/models").then(({ providers }) => providers.flatMap(({ models }) => models))),
];

function datalist(id, loading) {
  const list = h("datalist", { id });
  // Without suggestions, the fields still take what is typed.
  loading.catch(() => []).then((values) => fill(list, values.map((value) => h("option", { value }))));
  return list;
}
