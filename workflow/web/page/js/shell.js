// The header, and below it the view that the address names.

import { boardView } from "./board/view.js";
import { controls } from "./controls.js";
import { openOptions } from "./forms/options.js";
import { fill, h } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { scope } from "./lib/scope.js";
import { switchTheme } from "./lib/theme.js";
import { iconButton } from "./lib/widgets.js";
import { orderView } from "./order.js";
import { route } from "./router.js";
import { runList } from "./runs/list.js";
import { runPage } from "./runs/run.js";
import { enableShortcuts, showShortcuts } from "./shortcuts.js";
import { allTasks, board, watch } from "./state.js";
import { openTask } from "./task/panel.js";
import { needsPerson } from "./task/situation.js";

const views = [
  { name: "board", title: "Board", symbol: "board", show: boardView },
  { name: "order", title: "Run order", symbol: "order", show: orderView },
  { name: "workflows", title: "Workflows", symbol: "flow", show: (signal, run) => (run ? runPage(run, signal) : runList(signal)) },
];

/** Builds the page, with notice between its header and its view. */
export function showShell(notice) {
  const project = h("span");
  const links = views.map(({ name, title, symbol }) => h("a", { href: `#/${name}` }, icon(symbol), title));
  const boardControls = controls();
  const main = h("main");
  fill(document.body,
    h("header.top",
      h("h1", h("img", { src: "/icon.svg", alt: "osf", width: 24, height: 24 }), project),
      h("nav.views", { "aria-label": "Views" }, links),
      h("div.actions.tools",
        h("span.desktop", iconButton("Keyboard shortcuts", "help", showShortcuts)),
        h("span.desktop", iconButton("Switch between light and dark", "theme", switchTheme)),
        iconButton("Options", "options", openOptions)),
      boardControls),
    notice,
    main);

  const showView = scope((signal, name, run) => fill(main, views.find((view) => view.name === name).show(signal, run)));
  const showTask = scope((signal, id) => id && openTask(id, signal));
  function navigate() {
    const { view, id } = route();
    views.forEach(({ name }, i) => (links[i].ariaCurrent = name === view ? "page" : null));
    // Beside workflows, Start and Stop would seem to be theirs.
    boardControls.hidden = view === "workflows";
    showView(view, view === "workflows" ? id : "");
    showTask(view === "workflows" ? "" : id);
  }

  addEventListener("hashchange", navigate);
  navigate();
  enableShortcuts();
  watch(() => {
    const waiting = allTasks().filter(needsPerson).length;
    project.textContent = board.project;
    document.title = `${waiting ? `(${waiting}) ` : ""}${board.project} · osf board`;
  });
}
