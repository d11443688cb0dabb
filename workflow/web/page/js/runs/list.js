import { api } from "../api.js";
import { live } from "../events.js";
import { h } from "../lib/dom.js";
import { clip, clock, value, words } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { blank, chip } from "../lib/widgets.js";
import { lookOf } from "./status.js";

/** Lists the runs of workflows and loops. */
export function runList(signal) {
  return h("div.page", live({
    load: () => api.get("/graph-runs"),
    render: (runs) => (runs.length ? [h("div.page-title", h("h2", "Workflow runs")), h("ol.list", runs.map(runRow))] : noRuns()),
    staleOn: ({ type }) => type === "graph_run_updated",
    isActive: (runs) => runs.some((run) => run.active),
    signal,
  }));
}

function runRow(run) {
  const { tone, symbol } = lookOf(run.status);
  return h("li", h("a.row", { href: `#/workflows/${run.id}`, "data-tone": tone, "data-key": run.id },
    icon(symbol), h("strong", run.name), h("span.muted", clip(value(run.input?.task ?? ""), 200)),
    chip(words(run.exit ?? run.status), { tone }), h("time", { datetime: run.created }, clock(run.created))));
}

const noRuns = () => blank("flow", "No workflow has run yet",
  h("p", "Workflows and loops are drawn here as they run. In a terminal, try ",
    h("code", "osf workflow start ping"), "."));
