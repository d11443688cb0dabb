import { svg } from "./dom.js";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

// Strokes on a grid of 16 by 16.
const paths = {
  alert: `${ring}M8 5v3.5M8 11v.01`,
  back: "M10 3L5 8l5 5",
  board: "M2.5 2.5h4v11h-4zM9.5 2.5h4v7h-4z",
  branch: "M4.5 2v8.5a1.75 1.75 0 1 0 .01 0M11.5 5.5a1.75 1.75 0 1 0-.01 0c0 3-4 2.5-7 4",
  cancelled: `${ring}M5.5 8h5`,
  check: "M3 8.5l3.5 3.5L13 4.5",
  circle: ring,
  clock: `${ring}M8 4.75V8l2.25 1.5`,
  close: "M4 4l8 8M12 4l-8 8",
  done: `${ring}M5.25 8.25l2 2l3.5-4`,
  edit: "M2.5 13.5l.75-3.25L11 2.5l2.5 2.5l-7.75 7.75z",
  eye: "M1.5 8C3 5 5.25 3.5 8 3.5S13 5 14.5 8C13 11 10.75 12.5 8 12.5S3 11 1.5 8M8 6.25a1.75 1.75 0 1 0 .01 0",
  failed: `${ring}M6 6l4 4M10 6l-4 4`,
  flow: "M5.5 1.5h5v4h-5zM1.5 10.5h5v4h-5zM9.5 10.5h5v4h-5zM8 5.5V8M4 10.5V8h8v2.5",
  grip: "M6 4v.01M10 4v.01M6 8v.01M10 8v.01M6 12v.01M10 12v.01",
  help: `${ring}M6.25 6.25a1.75 1.75 0 1 1 2.5 1.6c-.5 .25-.75 .5-.75 1M8 11.25v.01`,
  layers: "M8 2l6 3.25L8 8.5L2 5.25zM2 8l6 3.25L14 8M2 10.75L8 14l6-3.25",
  link: "M3 2.5v4a3 3 0 0 0 3 3h7M10 6.5l3 3l-3 3",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  more: "M3.5 8v.01M8 8v.01M12.5 8v.01",
  options: "M2 4.5h6M12 4.5h2M2 11.5h2M8 11.5h6M10 2.5a2 2 0 1 0 .01 0M6 9.5a2 2 0 1 0 .01 0",
  order: "M2.5 3.5h5M5.5 8h5M8.5 12.5h5",
  plan: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  play: "M4.5 2.75v10.5L13 8z",
  plus: "M8 3v10M3 8h10",
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  search: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5l3 3",
  stop: "M4 4h8v8H4z",
  template: "M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3",
  theme: `${ring}v12.5M8 5h5M8 8h6M8 11h5`,
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
};

/** Returns a decorative icon. */
export function icon(name) {
  const attributes = { viewBox: "0 0 16 16", "aria-hidden": "true", "data-icon": name };
  return svg("svg.icon", attributes, svg("path", { d: paths[name] }));
}
