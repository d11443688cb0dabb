import { h, svg } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { layOut } from "./layout.js";

const nodeSize = { width: 184, height: 48 };
const labelSize = { perCharacter: 5.8, padding: 14, height: 20, characters: 24 };
// A graph shrinks to fit, and scrolls where it would have to get smaller than this.
const smallestZoom = 0.65;

/**
 * Draws nodes { id, element } and edges { from, to, label, taken }, in the order that layOut needs.
 * The nodes stay ordinary links and buttons, on top of a picture of the edges.
 */
export function drawGraph(name, nodes, edges) {
  const parts = connectedParts(nodes, edges).map(drawPart);
  const graph = h("div.graph", { role: "group", "aria-label": name, tabindex: 0 }, parts.map(({ canvas }) => canvas));
  const widest = Math.max(...parts.map(({ width }) => width));
  new ResizeObserver(([{ contentRect }]) => {
    graph.style.setProperty("--zoom", Math.min(1, Math.max(smallestZoom, contentRect.width / widest)));
  }).observe(graph);
  return graph;
}

/** Splits a graph into parts that no edge joins, which can then wrap like words. */
function connectedParts(nodes, edges) {
  const leaders = new Map();
  const leaderOf = (id) => (leaders.has(id) ? leaderOf(leaders.get(id)) : id);
  for (const { from, to } of edges) {
    if (leaderOf(from) !== leaderOf(to)) leaders.set(leaderOf(to), leaderOf(from));
  }
  const edgesOf = Map.groupBy(edges, ({ from }) => leaderOf(from));
  return [...Map.groupBy(nodes, ({ id }) => leaderOf(id))].map(([leader, nodes]) => ({ nodes, edges: edgesOf.get(leader) ?? [] }));
}

function drawPart({ nodes, edges }) {
  const { width, height, boxes, routes } = layOut(nodes.map(({ id }) => ({ id, ...nodeSize })), edges.map(measured));
  const placed = nodes.map(({ id, element }) => place(element, boxes.get(id)));
  const labels = routes.filter(({ edge }) => edge.label).map(({ edge, label }) =>
    place(h("span.edge-label", { title: edge.label, "aria-hidden": "true" }, edge.text), label));
  const lines = svg("svg", { width, height, "aria-hidden": "true" }, routes.map(drawEdge));
  return { width, canvas: h("div.canvas", { style: { width: `${width}px`, height: `${height}px` } }, lines, labels, placed) };
}

function measured(edge) {
  if (!edge.label) return { ...edge, labelWidth: 0, labelHeight: 0 };
  const text = clip(edge.label, labelSize.characters);
  return { ...edge, text, labelWidth: text.length * labelSize.perCharacter + labelSize.padding, labelHeight: labelSize.height };
}

function place(element, { x, top, width, height }) {
  Object.assign(element.style, { left: `${x - width / 2}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  return element;
}

function drawEdge({ edge, back, through }) {
  const [source, target] = [through[0], through.at(-1)];
  const waypoints = through.slice(1, -1);
  const [entry, exit] = back ? ["bottom", "top"] : ["top", "bottom"];
  const points = source === target ? loopPoints(source, waypoints[0]) : [
    [portOf(source, waypoints[0]), source[exit]],
    ...waypoints.filter((box) => box.bottom > box.top).flatMap((box) => [[box.x, box[entry]], [box.x, box[exit]]]),
    [portOf(target, waypoints.at(-1)), target[entry]],
  ];
  const [x, y] = points.at(-1);
  const tail = y + (back ? 6 : -6);
  points[points.length - 1] = [x, tail];
  return svg("g.edge", { "data-taken": edge.taken, "data-back": back },
    svg("path", { d: curve(points) }),
    svg("path.arrow", { d: `M${x} ${y}L${x - 4} ${tail}H${x + 4}z` }));
}

/** Returns where on a node's side an edge ends: towards its waypoint, so that edges stay apart. */
function portOf(node, waypoint) {
  const reach = node.width / 2 - 16;
  return node.x + reach * Math.tanh((waypoint.x - node.x) / reach);
}

function loopPoints(node, waypoint) {
  const x = portOf(node, waypoint);
  return [[x - 8, node.bottom], [waypoint.x - 8, waypoint.top], [waypoint.x + 8, waypoint.top], [x + 8, node.bottom]];
}

function curve([start, ...rest]) {
  let [x0, y0] = start;
  let path = `M${x0} ${y0}`;
  for (const [x, y] of rest) {
    const middle = (y0 + y) / 2;
    path += `C${x0} ${middle} ${x} ${middle} ${x} ${y}`;
    [x0, y0] = [x, y];
  }
  return path;
}
