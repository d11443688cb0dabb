import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";

// Files stay folded once this many lines are on show, and get their rows when they are opened.
const openLines = 1500;

/** Shows one of the API's diffs, file by file. */
export function diffView({ files, patch, truncated }) {
  const total = (key) => files.reduce((sum, file) => sum + file[key], 0);
  const patches = parse(patch);
  let lines = 0;
  return h("div.diff",
    h("p.diff-total", count(files.length, "file"), " changed", tally({ additions: total("additions"), deletions: total("deletions") })),
    truncated && h("p.problem", "This diff is too large to show whole, so its last files have no lines here."),
    files.map((file, i) => {
      const { rows = [], note } = patches[i] ?? {};
      return fileView({ ...file, rows, note }, (lines += rows.length) <= openLines);
    }));
}

const tally = ({ additions, deletions }) => h("span.tally", h("ins", `+${additions}`), h("del", `−${deletions}`));

function fileView(file, open) {
  const view = h("details.file", { open, ontoggle: addRows },
    h("summary", h("span.path", file.path), file.note && h("span.chip", file.note), tally(file)));
  function addRows() {
    if (!view.open || view.childElementCount > 1 || !file.rows.length) return;
    const rows = h("div.rows", { tabindex: 0 });
    for (const row of file.rows) rows.append(rowView(row));
    view.append(rows);
  }
  addRows();
  return view;
}

const rowView = ({ kind, before, after, text }) =>
  h(`div.${kind}`, h("span", { "data-number": before }), h("span", { "data-number": after }), h("code", text));

const notes = { "new file": "new", "deleted file": "deleted", "Binary files": "binary", "new mode": "mode" };

/** Returns the rows of each file of a patch, which are in the order of the diff's files. */
function parse(patch) {
  const files = [];
  let file, inHunk, before, after;
  for (const line of patch.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (line.startsWith("diff --git ")) {
      // A file that has become a link, or the reverse, comes as two patches under the same line.
      if (line !== file?.header) files.push((file = { header: line, rows: [] }));
      inHunk = false;
    } else if (!file || !line) {
      continue;
    } else if (hunk) {
      [inHunk, before, after] = [true, Number(hunk[1]), Number(hunk[2])];
      file.rows.push({ kind: "hunk", text: line });
    } else if (!inHunk) {
      file.note ??= Object.entries(notes).find(([start]) => line.startsWith(start))?.[1];
    } else if (line[0] === "+") {
      file.rows.push({ kind: "added", after: after++, text: line });
    } else if (line[0] === "-") {
      file.rows.push({ kind: "removed", before: before++, text: line });
    } else {
      file.rows.push(line[0] === " " ? { kind: "same", before: before++, after: after++, text: line } : { kind: "hunk", text: line });
    }
  }
  return files;
}
