// Dragging cards, by pointer events so that a finger can do it too. A finger has to take a card by
// its grip, since anywhere else it scrolls.

import { attempt } from "../lib/toast.js";

const slack = 5;
const edge = { width: 48, speed: 12 };

/**
 * Lets the cards in board be dragged. moveOf(id, column) returns the function that puts a card
 * there, if it may go. That gets the id of the card it was put in front of, or none at the end.
 */
export function enableDragging(board, moveOf) {
  board.addEventListener("dragstart", (event) => event.preventDefault());
  board.addEventListener("pointerdown", (press) => {
    const item = press.target.closest("li[data-id]");
    const handle = press.pointerType === "mouse" ? !press.target.closest("button, pre") : press.target.closest(".grip");
    if (!item || !handle || press.button !== 0) return;

    const listening = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
    let drag;
    const end = () => {
      listening.abort();
      drag?.end();
    };
    on("pointermove", (move) => {
      if (!drag && Math.hypot(move.x - press.x, move.y - press.y) > slack) drag = new Drag(board, item, press, moveOf);
      if (drag) drag.pointer = move;
    });
    on("pointerup", () => {
      const target = drag?.aim();
      end();
      if (target) attempt(() => moveOf(item.dataset.id, target.column)?.(target.before));
    });
    on("pointercancel", end);
    on("keydown", (event) => event.key === "Escape" && end());
  });
}

class Drag {
  #marks = [];

  constructor(board, item, press, moveOf) {
    const card = item.firstElementChild;
    const { left, top, width } = card.getBoundingClientRect();
    Object.assign(this, { board, item, pointer: press, hold: { x: press.x - left, y: press.y - top } });
    this.ghost = card.cloneNode(true);
    this.ghost.classList.add("ghost");
    this.ghost.style.width = `${width}px`;
    document.body.append(this.ghost);
    item.dataset.dragged = "";
    for (const column of board.children) column.dataset.drop = moveOf(item.dataset.id, column.dataset.column) ? "yes" : "no";
    // With the pointer captured, letting go is no click on the card's link.
    board.setPointerCapture(press.pointerId);
    this.#frame();
  }

  #frame() {
    this.ghost.style.translate = `${this.pointer.x - this.hold.x}px ${this.pointer.y - this.hold.y}px`;
    const target = this.aim();
    if (target) nudge(target.list, "top", this.pointer.y);
    nudge(this.board, "left", this.pointer.x);
    this.nextFrame = requestAnimationFrame(() => this.#frame());
  }

  /** Marks and returns the place under the pointer, if the card may go there. */
  aim() {
    this.#unmark();
    const under = document.elementFromPoint(this.pointer.x, this.pointer.y);
    const column = under?.closest("[data-drop=yes]");
    if (!column) return undefined;
    const list = column.querySelector(".cards");
    const next = [...list.children].find((item) => {
      const { top, height } = item.getBoundingClientRect();
      return top + height / 2 > this.pointer.y;
    });
    this.#mark(column, "data-over", "");
    if (list.contains(this.item)) this.#mark(next ?? list.lastElementChild, "data-gap", next ? "before" : "after");
    return { column: column.dataset.column, list, before: next?.dataset.id };
  }

  #mark(element, name, value) {
    element.setAttribute(name, value);
    this.#marks.push([element, name]);
  }

  #unmark() {
    for (const [element, name] of this.#marks.splice(0)) element.removeAttribute(name);
  }

  end() {
    cancelAnimationFrame(this.nextFrame);
    this.#unmark();
    this.ghost.remove();
    delete this.item.dataset.dragged;
    for (const column of this.board.children) delete column.dataset.drop;
  }
}

/** Scrolls an element while the pointer is near its edge. side is "top" or "left". */
function nudge(element, side, position) {
  const box = element.getBoundingClientRect();
  const [start, end] = side === "top" ? [box.top, box.bottom] : [box.left, box.right];
  const direction = (position > end - edge.width) - (position < start + edge.width);
  if (direction) element.scrollBy({ [side]: direction * edge.speed });
}
