// The two tabs that show a task's run on the engine.

import { api } from "../api.js";
import { keepUp, live } from "../events.js";
import { h } from "../lib/dom.js";
import { region } from "../lib/redraw.js";
import { failure } from "../lib/widgets.js";
import { go, taskLink } from "../router.js";
import { runGraphs } from "../runs/graph.js";
import { StepLog } from "../runs/log.js";
import { concerns } from "../runs/run.js";

export function outputTab({ graphRunId }, signal) {
  const log = new StepLog(signal, (step) => step.kind === "agent");
  const problem = h("div.stack");
  const showProblem = region(problem, (message) => message && failure(message, reload));

  function show({ steps }) {
    showProblem("");
    // Most other steps are osf's own book-keeping.
    log.show(graphRunId, steps.filter((step) => step.kind === "agent" || step.error));
  }

  const load = () => api.get(`/graph-runs/${graphRunId}`).then(show, (error) => showProblem(error.message));
  const reload = keepUp(load, concerns(graphRunId), signal);
  return h("div.stack", problem, log.element);
}

export const graphTab = ({ id, graphRunId }, signal) => live({
  load: () => api.get(`/graph-runs/${graphRunId}`),
  render: ({ shape, steps }) => runGraphs(shape, steps, () => go(taskLink(id, "output"))),
  staleOn: concerns(graphRunId),
  signal,
});
