import { openDialog } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { openMenu } from "../lib/menu.js";
import { region } from "../lib/redraw.js";
import { scope } from "../lib/scope.js";
import { actions, blank, button, chip, iconButton } from "../lib/widgets.js";
import { go, route, taskLink } from "../router.js";
import { board, watch } from "../state.js";
import { candidatesTab } from "./candidates.js";
import { changesTab } from "./changes.js";
import { commandsFor, permit } from "./commands.js";
import { decisions } from "./decisions.js";
import { overviewTab } from "./overview.js";
import { permissionCallout } from "./permission.js";
import { graphTab, outputTab } from "./progress.js";
import { reviewsTab } from "./reviews.js";
import { situation } from "./situation.js";

const hasRun = (task) => Boolean(task.graphRunId);
const competes = (task) => task.executionStrategy === "best_of_n";

const tabs = [
  { name: "overview", title: "Overview", view: overviewTab, suits: () => true },
  { name: "output", title: "Output", view: outputTab, suits: hasRun },
  { name: "changes", title: "Changes", view: changesTab, suits: hasRun },
  { name: "reviews", title: "Reviews", view: reviewsTab, suits: (task) => hasRun(task) && task.review && !competes(task) },
  { name: "candidates", title: "Candidates", view: candidatesTab, suits: (task) => hasRun(task) && competes(task) },
  { name: "graph", title: "Graph", view: graphTab, suits: hasRun },
];

/** Returns the tab that says most about a task as it stands. */
function firstTab(task) {
  if (task.active) return "output";
  if (task.status === "stuck") return "reviews";
  return task.status === "review" ? "candidates" : "overview";
}

/** Opens a task's panel, which stays until the signal aborts. */
export function openTask(id, signal) {
  const title = h("span");
  const bar = h("div.task-bar");
  const strip = h("nav.tabs", { "aria-label": "Parts of the task" });
  const body = h("div");
  const content = h("div.content.stack", { tabindex: -1, autofocus: true }, decisions(id, signal), body);
  // Requests stay in view however far the output has scrolled.
  const requests = h("footer");
  const dialog = openDialog("sheet", title, bar, strip, content, requests);
  const first = board.tasks.has(id) && firstTab(board.tasks.get(id));

  const showBar = region(bar, taskBar);
  const showRequests = region(requests, (open = []) =>
    open.map((request) => permissionCallout(request.id, request.text, (allow) => permit({ id }, request, allow))));
  const showStrip = region(strip, (names, current) => tabs.filter(({ name }) => names.includes(name)).map(({ name, title }) =>
    h("a", { href: taskLink(id, name), "aria-current": name === current && "page", "data-key": `tab-${name}` }, title)));
  // A tab is built again for a new attempt, which has a new run.
  const showTab = scope((tabSignal, name) => {
    content.toggleAttribute("data-follow", name === "output");
    fill(body, tabs.find((tab) => tab.name === name).view(board.tasks.get(id), tabSignal));
  }, signal);

  function render() {
    const task = board.tasks.get(id);
    if (!task) return title.textContent ? dialog.close() : showMissing();
    const names = tabs.filter(({ suits }) => suits(task)).map(({ name }) => name);
    const current = [route().tab, first, "overview"].find((name) => names.includes(name));
    title.textContent = task.name;
    showBar(task);
    showRequests(task.permissions);
    showStrip(names, current);
    showTab(current, task.graphRunId);
  }

  function showMissing() {
    fill(body, blank("search", "There is no such task", h("p", "It was deleted, or belongs to another project's board.")));
  }

  function leave() {
    go(`#/${route().view}`);
    // The card that had the focus may have been drawn anew since.
    document.querySelector(`[data-key="card-${id}"]`)?.focus();
  }

  dialog.addEventListener("close", leave, { signal });
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  signal.addEventListener("abort", () => dialog.close());
  addEventListener("hashchange", render, { signal });
  watch(render, signal);
}

function taskBar(task) {
  const { text, ...look } = situation(task);
  const [main, ...others] = commandsFor(task);
  return [
    chip(text, look),
    actions(
      button(main.label, main.run, { symbol: main.symbol }),
      iconButton("More actions", "more", (anchor) => openMenu(anchor, others), { "aria-haspopup": "menu" })),
  ];
}
