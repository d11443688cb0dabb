import { api } from "../api.js";
import { listen } from "../events.js";
import { openTaskForm } from "../forms/task.js";
import { confirm } from "../lib/dialog.js";
import { arrange, fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { redraw } from "../lib/redraw.js";
import { button, iconButton } from "../lib/widgets.js";
import { board, requirementsOf } from "../state.js";
import { needsPerson } from "../task/situation.js";
import { card, showTool } from "./card.js";
import { columnOf } from "./moves.js";

// A column draws this many cards, and as many more whenever it is scrolled near its end.
const cardsAtOnce = 40;

const kinds = [
  { name: "template", title: "Templates", symbol: "template", tone: "plain", hint: "No template matches." },
  { name: "backlog", title: "Backlog", symbol: "circle", tone: "plain", hint: "Tasks wait here until you start them." },
  { name: "executing", title: "Executing", symbol: "running", tone: "busy", hint: "Running tasks show here. Drop a card here to run just that one." },
  { name: "review", title: "Review", symbol: "eye", tone: "ask", hint: "Plans, findings and failures come here for you." },
  { name: "done", title: "Done", symbol: "done", tone: "good", hint: "Merged work ends up here." },
];

/** The columns with their cards, and the buttons that jump between them on a phone. */
export class Columns {
  #columns = kinds.map((kind) => column(kind, (task) => this.#cardOf(task)));
  #items = new Map();
  element = h("div.columns", this.#columns.map((c) => c.element));
  jumps = h("nav.jumps", { "aria-label": "Columns" }, this.#columns.map((c) => c.jump));

  constructor(signal) {
    const inView = new IntersectionObserver((entries) => {
      for (const { target, intersectionRatio } of entries) {
        this.#columns.find((c) => c.element === target).jump.ariaCurrent = intersectionRatio > 0.5 ? "true" : null;
      }
    }, { root: this.element, threshold: 0.5 });
    for (const { element } of this.#columns) inView.observe(element);
    // A phone shows one column at a time, and should not open on the templates.
    requestAnimationFrame(() => this.element.querySelector("[data-column=backlog]").scrollIntoView({ block: "nearest" }));
    listen(({ type, payload }) => {
      if (type !== "agent_output" || payload.kind !== "tool") return;
      const item = this.#items.get(payload.taskId);
      if (item?.task.active) showTool(item.element, payload.text);
    }, signal);
  }

  /** Shows those of the tasks that match. Only cards that have changed are built again. */
  show(tasks, matches) {
    redraw(this.element, () => {
      for (const id of this.#items.keys()) {
        if (!board.tasks.has(id)) this.#items.delete(id);
      }
      const groups = Map.groupBy(tasks.filter(matches), columnOf);
      groups.get("done")?.sort((a, b) => b.completedAt - a.completedAt);
      for (const { name, update } of this.#columns) {
        update(groups.get(name) ?? [], name !== "template" || tasks.some((task) => task.status === name));
      }
    });
  }

  #cardOf(task) {
    const old = this.#items.get(task.id);
    const awaited = requirementsOf(task).filter(({ status }) => status !== "done" && task.status !== "done").map(({ name }) => name);
    if (old?.task === task && String(old.awaited) === String(awaited)) return old.element;
    const element = fill(old?.element ?? h("li", { "data-id": task.id }), card(task, awaited));
    this.#items.set(task.id, { task, awaited, element });
    return element;
  }
}

function column({ name, title, symbol, tone, hint }, cardOf) {
  let tasks = [];
  let drawn = cardsAtOnce;
  const list = h("ol.cards", { "data-hint": hint, onscroll: drawMore });
  const [total, jumpTotal] = [h("span.muted"), h("span")];
  const tool = toolOf(name);
  const element = h("section.column", { "data-column": name, "data-tone": tone, "aria-label": title },
    h("header", icon(symbol), h("h2", title), total, tool), list);
  const jump = button(title, () => element.scrollIntoView({ behavior: "smooth", block: "nearest" }), { look: "quiet" });
  jump.append(jumpTotal);

  const draw = () => arrange(list, tasks.slice(0, drawn).map(cardOf));

  function drawMore() {
    if (drawn >= tasks.length || list.scrollTop + 2 * list.clientHeight < list.scrollHeight) return;
    drawn += cardsAtOnce;
    draw();
  }

  function update(current, shown) {
    tasks = current;
    draw();
    total.textContent = jumpTotal.textContent = tasks.length;
    jumpTotal.dataset.tone = tasks.some(needsPerson) ? "ask" : "plain";
    element.hidden = jump.hidden = !shown;
    if (name === "done") tool.hidden = !tasks.length;
  }
  return { name, element, jump, update };
}

function toolOf(column) {
  switch (column) {
    case "template":
      return iconButton("New template", "plus", () => openTaskForm({ status: "template" }));
    case "backlog":
      return iconButton("Add to the backlog", "plus", () => openTaskForm());
    case "done":
      return button("Clear", clearDone, { look: "quiet" });
  }
}

async function clearDone() {
  if (await confirm("Clear all done tasks?", "They leave the board. Their commits and branches stay.", "Clear")) await api.delete("/tasks/done/all");
}
