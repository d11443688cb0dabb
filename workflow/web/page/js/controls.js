// Start, Pause and Stop.

import { api } from "./api.js";
import { confirm, openDialog } from "./lib/dialog.js";
import { h } from "./lib/dom.js";
import { region } from "./lib/redraw.js";
import { actions, button } from "./lib/widgets.js";
import { rounds, summary } from "./order.js";
import { allTasks, board, watch } from "./state.js";

export function controls() {
  const element = h("div.actions");
  const show = region(element, (running, going, paused, startable) => [
    running && going.length && button("Pause", () => steer(going, "pause"), { title: "Let running tasks finish, and start no more" }),
    paused.length && button("Resume", () => steer(paused, "resume"), { symbol: "play" }),
    (running || paused.length) && button("Stop", stop, { symbol: "stop" }),
    !paused.length && (startable || !running) && button("Start", start, { look: "primary", symbol: "play", disabled: !startable }),
  ]);
  const runs = (status) => [...board.runs.values()].filter((run) => run.status === status && run.queue.length).map(({ id }) => id);
  watch(() => show(board.execution.running, runs("running"), runs("paused"), allTasks().some((task) => task.status === "backlog" && !task.queued)));
  return element;
}

const steer = (runs, verb) => Promise.all(runs.map((id) => api.post(`/runs/${id}/${verb}`)));

async function stop() {
  if (await confirm("Stop the board?", "Running tasks are interrupted, and go back to the backlog with their work kept.", "Stop")) await api.post("/stop");
}

async function start() {
  const preview = board.options.showExecutionGraph && (await api.get("/execution-graph"));
  // With nothing to run, the server says why.
  if (!preview?.totalTasks) return api.post("/start");
  async function begin() {
    await api.post("/start");
    dialog.close();
  }
  const dialog = openDialog("small", "Start the board?",
    h("div.content.stack", { onclick: (event) => event.target.closest("a") && dialog.close() }, h("p", summary(preview)), rounds(preview)),
    h("footer", actions(button("Cancel", () => dialog.close()), button("Start", begin, { look: "primary", symbol: "play", autofocus: true }))));
}
