import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { taskLink } from "../router.js";
import { situation } from "./situation.js";

/** Returns a list of links to tasks. */
export const taskList = (tasks) => h("ol.list", tasks.map((task) => {
  const { tone, symbol, text } = situation(task);
  return h("li", h("a.row", { href: taskLink(task.id), "data-tone": tone, "data-key": `row-${task.id}` },
    icon(symbol), h("strong", task.name), h("small", text)));
}));
