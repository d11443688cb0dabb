/** Returns "1 task" or "2 tasks". */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Returns "Needs manual review" for "needs_manual_review". */
export const words = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** Returns a time of day, with its date unless that is today's. */
export function clock(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

/** Returns the time between two moments, or "" if that is under a second or has no end. */
export function duration(start, end) {
  const seconds = Math.round((new Date(end) - new Date(start)) / 1000);
  if (!(seconds > 0)) return "";
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`;
}

/** Returns text on one line of at most length characters. */
export function clip(text, length) {
  const line = text.slice(0, 4 * length).replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

/** Returns a string as it is, and any other JSON value indented. */
export const value = (json) => (typeof json === "string" ? json : JSON.stringify(json, null, 2));
