// Lays a directed graph out in rows, from top to bottom. Every second row holds the nodes. An edge
// gets a waypoint in each row it passes, which keeps it clear of nodes and makes room for its label.

const gap = { across: 24, down: 24 };
const sweeps = 6;

/**
 * Takes nodes { id, width, height }, each before those it leads to (cycles aside), and edges
 * { from, to, labelWidth, labelHeight }. Returns the drawing's size, the box of each node by its id,
 * and for each edge the boxes it runs through, from its source to its target.
 */
export function layOut(nodes, edges) {
  const boxes = new Map(nodes.map(({ id, width, height }, index) => [id, newBox({ width, height, index, row: 0 })]));
  const spans = edges.map((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    const back = from.index >= to.index;
    return { edge, back, upper: back ? to : from, lower: back ? from : to };
  });
  for (const { upper, lower } of spans.toSorted((a, b) => a.upper.index - b.upper.index)) {
    if (upper !== lower) lower.row = Math.max(lower.row, upper.row + 2);
  }
  const routes = spans.map(route);
  const rows = [];
  for (const box of new Set([...boxes.values(), ...routes.flatMap((r) => r.through)])) (rows[box.row] ??= []).push(box);
  untangle(rows);
  return { width: spread(rows), height: stack(rows), boxes, routes };
}

const newBox = (size) => ({ ...size, above: [], below: [] });

function route({ edge, back, upper, lower }) {
  const waypoints = Array.from({ length: Math.max(1, lower.row - upper.row - 1) },
    (_, i) => newBox({ width: 0, height: 0, row: upper.row + 1 + i }));
  const label = waypoints.at(back ? -1 : 0);
  Object.assign(label, { width: edge.labelWidth, height: edge.labelHeight });
  const through = [upper, ...waypoints, lower];
  const chain = upper === lower ? [upper, label] : through;
  for (let i = 1; i < chain.length; i++) {
    chain[i - 1].below.push(chain[i]);
    chain[i].above.push(chain[i - 1]);
  }
  return { edge, back, label, through: back ? through.reverse() : through };
}

const mean = (numbers) => numbers.reduce((sum, n) => sum + n, 0) / numbers.length;

/** Calls visit for each row, down and up in turn, with the side whose rows were visited last. */
function sweep(rows, visit) {
  for (let i = 0; i <= sweeps; i++) {
    for (const row of i % 2 ? rows.toReversed() : rows) visit(row, i % 2 ? "below" : "above");
  }
}

/** Orders each row by where its boxes' neighbours are, which removes most crossings. */
function untangle(rows) {
  const number = (row) => row.forEach((box, i) => (box.x = i - row.length / 2));
  rows.forEach(number);
  sweep(rows, (row, side) => {
    const wanted = new Map(row.map((box) => [box, centreOf(box, side)]));
    number(row.sort((a, b) => wanted.get(a) - wanted.get(b)));
  });
}

const centreOf = (box, side) => (box[side].length ? mean(box[side].map((other) => other.x)) : box.x);

/** Gives every box the x of its centre, and returns the width. */
function spread(rows) {
  sweep(rows, (row, side) => separate(row, row.map((box) => centreOf(box, side))));
  const all = rows.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity);
  for (const box of all) box.x -= left;
  return all.reduce((most, box) => Math.max(most, box.x + box.width / 2), 0);
}

/** Puts a row's boxes as near to where they want to be as they can without overlapping. */
function separate(row, wanted) {
  const offsets = [0];
  for (let i = 1; i < row.length; i++) offsets[i] = offsets[i - 1] + (row[i - 1].width + row[i].width) / 2 + gap.across;
  // Boxes that push against each other form a block, which settles at the mean of their wishes.
  const blocks = [];
  for (const [i, x] of wanted.entries()) {
    let block = [x - offsets[i]];
    while (blocks.length && mean(blocks.at(-1)) > mean(block)) block = blocks.pop().concat(block);
    blocks.push(block);
  }
  const shifts = blocks.flatMap((block) => block.fill(mean(block)));
  row.forEach((box, i) => (box.x = shifts[i] + offsets[i]));
}

/** Gives every box the top and bottom of its row, and returns the height. */
function stack(rows) {
  let top = 0;
  for (const row of rows) {
    const bottom = top + Math.max(...row.map((box) => box.height));
    for (const box of row) Object.assign(box, { top, bottom });
    top = bottom + (row === rows.at(-1) ? 0 : gap.down);
  }
  return top;
}
