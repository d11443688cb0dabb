import { fill, h } from "../lib/dom.js";
import { allTasks } from "../state.js";

const mostShown = 50;

/** Lets the requirements of the task with an id be ticked off a list that can be searched. */
export function requirementsField(draft, id) {
  const others = allTasks().filter((task) => task.id !== id && task.status !== "template");
  if (!others.length) return null;
  const chosen = (task) => draft.requirements.includes(task.id);
  const list = h("div.choices");
  const search = h("input.input", {
    type: "search", placeholder: "Find a task", "aria-label": "Find a task", hidden: others.length < 8,
    oninput: render, onkeydown: (event) => event.key === "Enter" && event.preventDefault(),
  });

  function choice(task) {
    const oninput = () => (draft.requirements = chosen(task) ? draft.requirements.filter((other) => other !== task.id) : [...draft.requirements, task.id]);
    return h("label.toggle", h("input", { type: "checkbox", value: task.id, checked: chosen(task), oninput }),
      h("span", task.name, task.status === "done" && h("span.muted", " (done)")));
  }

  function render() {
    const found = others.filter((task) => !chosen(task) && task.name.toLowerCase().includes(search.value.toLowerCase()))
      .sort((a, b) => (a.status === "done") - (b.status === "done"));
    fill(list, [...others.filter(chosen), ...found.slice(0, mostShown)].map(choice),
      found.length > mostShown && h("small.muted", `Search to find ${found.length - mostShown} more.`),
      !found.length && search.value && h("small.muted", "No other task matches."));
  }

  render();
  return h("fieldset", h("legend", "Runs after"), search, list);
}
