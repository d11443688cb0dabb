import { api } from "../api.js";
import { keepUp } from "../events.js";
import { confirm } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clock, value, words } from "../lib/format.js";
import { region } from "../lib/redraw.js";
import { actions, button, callout, chip, code, failure, iconButton, prose, section } from "../lib/widgets.js";
import { go } from "../router.js";
import { permissionCallout } from "../task/permission.js";
import { runGraphs } from "./graph.js";
import { StepLog } from "./log.js";
import { lookOf } from "./status.js";

/** Shows one run: its graph, its steps, and what it waits for. */
export function runPage(id, signal) {
  const [title, notices, graphs] = [h("div.page-title"), h("div.stack"), h("div.stack")];
  const log = new StepLog(signal, (step) => step.kind === "agent" && !step.finished);
  const body = h("div.split", { hidden: true }, graphs, section("Steps", log.element));
  const showTitle = region(title, heading);
  const showNotices = region(notices, (run, message) => (message ? failure(message, reload) : noticesOf(run)));
  const showGraphs = region(graphs, (shape, steps) => runGraphs(shape, steps, (step) => log.reveal(step)));

  function show({ shape, steps, ...run }) {
    body.hidden = false;
    showTitle(run);
    showNotices({ id, subject: run.input?.task, error: run.error, output: run.output, questions: run.questions });
    showGraphs(shape, steps);
    log.show(id, steps);
    return run.active;
  }

  const reload = keepUp(() => api.get(`/graph-runs/${id}`).then(show, (error) => showNotices(null, error.message)), concerns(id), signal);
  return h("div.page.stack", title, notices, body);
}

/** Returns a test for the events that change a run. */
export const concerns = (id) => ({ type, payload }) => type === "graph_run_updated" && payload.id === id;

function heading(run) {
  const path = `/graph-runs/${run.id}`;
  async function stop() {
    if (await confirm("Stop this run?", "Its agents are ended, and it cannot be resumed.", "Stop")) await api.post(`${path}/cancel`);
  }
  const own = run.kind === "workflow";
  return [
    iconButton("All runs", "back", () => go("#/workflows")),
    h("h2", run.name),
    chip(words(run.exit ? `${run.status}: ${run.exit}` : run.status), lookOf(run.status)),
    h("span.muted", `${run.id} · ${clock(run.created)}`),
    actions(
      own && run.status === "failed" && button("Resume", () => api.post(`${path}/resume`), { symbol: "play" }),
      own && ["running", "waiting"].includes(run.status) && button("Stop", stop, { symbol: "stop" })),
  ];
}

const noticesOf = ({ id, subject, error, output, questions = [] }) => [
  subject && prose(value(subject)),
  error && callout("bad", "failed", "The run failed", prose(error)),
  output && callout("good", "done", "Result", typeof output.summary === "string" ? prose(output.summary) : code(value(output))),
  questions.map((question) => questionView(id, question)),
];

function questionView(run, { id, kind, prompt }) {
  const answer = (text) => api.post(`/graph-runs/${run}/questions/${id}`, { answer: text });
  if (kind === "permission") return permissionCallout(id, prompt, (allow) => answer(allow ? "allow" : "deny"));
  if (kind === "handover") return callout("ask", "clock", "Waiting for the chat that started this run", prose(prompt));
  const reply = h("textarea.input", { rows: 2, "aria-label": "Your answer" });
  return callout("ask", "help", "The run waits for your answer", prose(prompt), reply,
    actions(button("Answer", () => answer(reply.value), { look: "primary", "data-key": `answer-${id}` })));
}
