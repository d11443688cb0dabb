// The server's events, and views that keep up with them. Every connection begins with a "snapshot",
// on which everything is read again: that is how the page catches up.

import { token } from "./api.js";
import { h } from "./lib/dom.js";
import { region } from "./lib/redraw.js";
import { failure } from "./lib/widgets.js";

const retry = { first: 250, longest: 5000 };
// A connection can die unnoticed while a phone sleeps.
const longAbsence = 30_000;
// A process that is killed sends no event, so a view of its run looks again this often.
const deathCheck = 2000;

const bus = new EventTarget();

/** Calls listener with each event { type, payload }, until the signal aborts. */
export function listen(listener, signal) {
  bus.addEventListener("event", ({ detail }) => listener(detail), { signal });
}

/** Stays connected, and calls lost whenever a connection ends or cannot be made. Returns how to stop. */
export function connect(lost) {
  let socket, timer, hiddenAt;
  let pause = retry.first;

  function close() {
    clearTimeout(timer);
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
  }

  function open() {
    close();
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`, ["osf", token()]);
    socket.onmessage = ({ data }) => {
      pause = retry.first;
      bus.dispatchEvent(new CustomEvent("event", { detail: JSON.parse(data) }));
    };
    socket.onclose = () => {
      timer = setTimeout(open, pause);
      pause = Math.min(2 * pause, retry.longest);
      lost();
    };
  }

  function wake() {
    if (document.hidden) hiddenAt = Date.now();
    else if (socket.readyState === WebSocket.CLOSED || Date.now() - hiddenAt > longAbsence) open();
  }

  document.addEventListener("visibilitychange", wake);
  open();
  return () => {
    document.removeEventListener("visibilitychange", wake);
    close();
  };
}

/**
 * Runs refresh now, and again after each event that staleOn accepts. Calls never overlap: a burst
 * of events during one leads to a single further call. A refresh that resolves to true has shown
 * an active run, and is soon repeated. Returns a function that asks for a call.
 */
export function keepUp(refresh, staleOn, signal) {
  let busy = false;
  let stale = false;
  let timer;

  async function run() {
    stale = true;
    if (busy) return;
    busy = true;
    while (stale && !signal.aborted) {
      stale = false;
      clearTimeout(timer);
      if ((await refresh()) === true) timer = setTimeout(run, deathCheck);
    }
    busy = false;
  }

  listen((event) => (event.type === "snapshot" || staleOn(event)) && run(), signal);
  run();
  return run;
}

/** Returns an element that shows render(await load()), and keeps it up to date. */
export function live({ load, render, staleOn, isActive, signal }) {
  const element = h("div.stack", h("p.loading", "Loading…"));
  const show = region(element, (data, message) => (message ? failure(message, reload) : render(data)));
  function loaded(data) {
    show(data);
    return isActive?.(data);
  }
  const reload = keepUp(() => load().then(loaded, (error) => show(null, error.message)), staleOn, signal);
  return element;
}
