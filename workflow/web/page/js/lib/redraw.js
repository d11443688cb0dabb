// Changes what is on show without getting in the way of someone who is using it.

import { fill } from "./dom.js";

// A click is lost if its target is replaced while the button is down, so changes wait: at most this
// many milliseconds, since some presses never report their end.
const longestPress = 600;

const waiting = new Map();
let press;

function endPressIn(milliseconds) {
  clearTimeout(press);
  press = setTimeout(() => {
    press = undefined;
    for (const [container, change] of waiting) redraw(container, change);
    waiting.clear();
  }, milliseconds);
}

addEventListener("pointerdown", () => endPressIn(longestPress));
addEventListener("pointerup", () => endPressIn(0));

/** Runs change, and gives the focus back to the element that has the focused one's data-key. */
export function redraw(container, change) {
  if (press) {
    waiting.set(container, change);
    return;
  }
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  change();
  if (key && !container.contains(document.activeElement)) container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

/**
 * Returns a function that fills element with render(...values), unless the values equal the last
 * ones. So events that change nothing here leave typed text and selections alone.
 */
export function region(element, render) {
  let shown;
  return (...values) => {
    const wanted = JSON.stringify(values);
    if (wanted === shown) return;
    shown = wanted;
    redraw(element, () => fill(element, render(...values)));
  };
}
