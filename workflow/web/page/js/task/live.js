import { live } from "../events.js";

/** Returns an element that shows render(await load()), and loads again when a task changes. */
export const liveTask = (id, load, render, signal) =>
  live({ load, render, signal, staleOn: ({ type, payload }) => type === "task_updated" && payload.id === id });
