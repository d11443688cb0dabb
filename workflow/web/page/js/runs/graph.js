import { drawGraph } from "../graph/draw.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { section } from "../lib/widgets.js";
import { lookOf } from "./status.js";

/**
 * Draws a run's graph with its progress, and below it each graph that one of its steps has entered.
 * choose is called with the latest step of a node that is pressed.
 */
export function runGraphs(shape, steps, choose) {
  const below = Map.groupBy(steps, (step) => step.parent ?? 0);

  function draw(graph, title, own) {
    const visits = Map.groupBy(own, (step) => step.node);
    const taken = new Set(own.slice(1).map((step, i) => `${own[i].node}\n${step.node}`));
    const nodes = graph.nodes.map((node) => ({ id: node.id, element: nodeView(node, visits.get(node.id) ?? [], choose) }));
    const edges = graph.nodes.flatMap(({ id, edges = [] }) =>
      edges.map(({ to, label }) => ({ from: id, to, label: label === to ? "" : label, taken: taken.has(`${id}\n${to}`) })));
    const children = graph.nodes.filter((node) => node.child).flatMap((node) => {
      const branches = Map.groupBy(below.get(visits.get(node.id)?.at(-1).id) ?? [], (step) => step.branch);
      return [...branches.values()].map((branch) => draw(node.child, branch[0].path.replace(/\/[^/]*$/, ""), branch));
    });
    return [section(title, drawGraph(`Graph of ${title}`, nodes, edges)), children];
  }

  return draw(shape, shape.name, below.get(0) ?? []);
}

function nodeView(node, visits, choose) {
  const step = visits.at(-1);
  const { tone, symbol } = lookOf(step?.status);
  const about = [node.exit ? `exit ${node.exit}` : node.kind, step?.status, visits.length > 1 && `${visits.length}×`];
  const attributes = { "data-tone": tone, title: node.id, "data-key": step && `node-${step.id}`, onclick: step && (() => choose(step)) };
  return h(step ? "button.node" : "div.node", attributes, icon(symbol), h("strong", node.id), h("small", about.filter(Boolean).join(" · ")));
}
