import { api } from "../api.js";
import { confirm } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { blank, button, chip, code, prose, section } from "../lib/widgets.js";
import { lookOf } from "../runs/status.js";
import { board } from "../state.js";
import { diffView } from "./diff.js";
import { liveTask } from "./live.js";
import { verdictView } from "./reviews.js";

/** Shows the workers of best-of-N side by side, and below them what the reviewers and the applier did. */
export function candidatesTab({ id }, signal) {
  const path = `/tasks/${id}`;
  // A candidate is a commit, so its diff never changes.
  const diffs = new Map();

  async function load() {
    const [runs, candidates] = await Promise.all([api.get(`${path}/runs`), api.get(`${path}/candidates`)]);
    await Promise.all(candidates.filter(({ commit }) => !diffs.has(commit))
      .map(async (candidate) => diffs.set(candidate.commit, await api.get(`${path}/candidates/${candidate.id}/diff`))));
    const { active, status } = board.tasks.get(id) ?? {};
    return { runs, candidates, open: !active && status !== "done" };
  }

  async function choose(candidate) {
    if (await confirm(`Use candidate ${candidate.id}?`, "The final applier starts from it, and the result is merged.", "Use it", "primary")) {
      await api.post(`${path}/candidates/${candidate.id}/select`);
    }
  }

  function render({ runs, candidates, open }) {
    const { worker = [], reviewer = [], final_applier = [] } = Object.groupBy(runs, (run) => run.phase);
    if (!worker.length) return blank("layers", "No candidates yet", h("p", "Each worker's result shows here, next to the others."));
    const workerView = (run, i) => {
      const candidate = candidates.find(({ workerRunId }) => workerRunId === run.id);
      if (!candidate) return h("article.candidate", runView(`Worker ${i + 1}`, run));
      const votes = reviewer.filter(({ vote }) => vote?.bestCandidateIds?.includes(candidate.id)).length;
      const use = open && button("Use this one", () => choose(candidate), { "data-key": `use-${candidate.id}` });
      return candidateView(candidate, votes, use, diffs.get(candidate.commit));
    };
    return [
      h("div.candidates", worker.map(workerView)),
      reviewer.length && section("Reviewers", reviewer.map((run, i) =>
        (run.vote ? verdictView(`Reviewer ${i + 1}`, run.vote) : runView(`Reviewer ${i + 1}`, run)))),
      final_applier.map((run) => runView("Final applier", run)),
    ];
  }

  return liveTask(id, load, render, signal);
}

const candidateView = ({ id, status, model, summary, verificationJson }, votes, use, diff) =>
  h("article.candidate", { "data-status": status },
    h("header", h("h3", `Candidate ${id}`), use, status === "selected" && chip("Selected", { tone: "accent", symbol: "check" })),
    h("div.chips", modelChip(model), verificationChip(verificationJson), votes && chip(count(votes, "vote"), { tone: "accent", symbol: "eye" })),
    summary && prose(summary),
    verificationOutput(verificationJson),
    diffView(diff));

const runView = (title, { status, model, summary, errorMessage, verificationJson }) =>
  h("div.section",
    h("div.actions", h("h3", title), chip(words(status), lookOf(status)), modelChip(model), verificationChip(verificationJson)),
    errorMessage ? h("p.problem", errorMessage) : summary && prose(summary),
    verificationOutput(verificationJson));

const modelChip = (model) => model !== "default" && chip(model);

function verificationChip({ status = "skipped" } = {}) {
  return status !== "skipped" && chip(`Verification ${status}`, lookOf(status === "passed" ? "done" : "failed"));
}

const verificationOutput = ({ status, output } = {}) =>
  output && h("details", { open: status !== "passed" }, h("summary.muted", "Verification output"), code(output));
