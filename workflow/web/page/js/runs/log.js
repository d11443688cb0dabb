import { api } from "../api.js";
import { keepUp } from "../events.js";
import { arrange, h } from "../lib/dom.js";
import { duration, value } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { region } from "../lib/redraw.js";
import { code, section } from "../lib/widgets.js";
import { lookOf } from "./status.js";

// How far from the end someone may have scrolled and still be following the output.
const followingSlack = 80;

/** A run's steps, each of which unfolds to what its agent said and did. */
export class StepLog {
  element = h("ol.list");
  #entries = new Map();
  #signal;
  #opens;

  /** opens says whether a step is unfolded at first. */
  constructor(signal, opens) {
    this.#signal = signal;
    this.#opens = opens;
  }

  show(run, steps) {
    following(this.element, () => arrange(this.element, steps.map((step) => {
      if (!this.#entries.has(step.id)) this.#entries.set(step.id, stepEntry(run, step, this.#opens(step), this.#signal));
      const entry = this.#entries.get(step.id);
      entry.update(step);
      return entry.element;
    })));
  }

  reveal(step) {
    const details = this.#entries.get(step.id).element.firstElementChild;
    details.open = true;
    details.firstElementChild.focus();
  }
}

function stepEntry(run, first, open, signal) {
  const summary = h("summary.row");
  const outcome = h("div.stack");
  const details = h("details.step", { open }, summary);
  // Nothing is fetched for a step until it is unfolded.
  details.addEventListener("toggle", () => details.append(h("div.stack",
    first.prompt && h("details", h("summary.muted", "Prompt"), code(first.prompt)),
    transcript(run, first.id, signal),
    outcome)), { once: true });
  const showSummary = region(summary, (step) => [
    icon(lookOf(step.status).symbol), h("strong", step.path), h("span.unseen", step.status),
    h("span.muted", step.output?.choice && `→ ${value(step.output.choice)}`), h("small", duration(step.started, step.finished)),
  ]);
  const showOutcome = region(outcome, (error, output) => [
    error && h("p.problem", error),
    output !== undefined && output !== null && section("Result", code(value(output))),
  ]);
  return {
    element: h("li", details),
    update(step) {
      summary.dataset.tone = lookOf(step.status).tone;
      showSummary(step);
      // An agent's result is the end of its transcript.
      showOutcome(step.error, step.kind === "agent" ? null : step.output);
    },
  };
}

function transcript(run, step, signal) {
  const element = h("div.transcript");
  let after = 0;
  keepUp(async () => {
    // After a failure, the next event or connection asks again from the same place.
    const events = await api.get(`/graph-runs/${run}/steps/${step}/messages?after=${after}`).catch(() => []);
    after = events.at(-1)?.id ?? after;
    following(element, () => events.forEach((event) => append(element, event)));
  }, ({ type, payload }) => type === "agent_output" && payload.stepId === step, signal);
  return element;
}

function append(transcript, { kind, text }) {
  const last = transcript.lastElementChild;
  if (last?.dataset.kind === kind && (kind === "message" || kind === "thought")) last.append(text);
  else transcript.append(h("p", { "data-kind": kind }, kind === "answer" ? ({ true: "Allowed", false: "Denied" }[text] ?? text) : text));
}

/** Runs grow, and keeps the end in view if it was and the container asks for that. */
function following(element, grow) {
  const scroller = element.closest("[data-follow]");
  const atEnd = scroller && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < followingSlack;
  grow();
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}
