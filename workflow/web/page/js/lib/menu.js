import { h } from "./dom.js";
import { button } from "./widgets.js";

const gap = 4;

/** Opens a menu of { label, symbol, run, look } items beside an element. */
export function openMenu(anchor, items) {
  const entries = items.map(({ label, symbol, run, look }) => button(label, () => choose(run), { symbol, look, role: "menuitem" }));
  const menu = h("div.menu", { popover: "auto", role: "menu", onkeydown: step, ontoggle: leave }, entries);
  (anchor.closest("dialog") ?? document.body).append(menu);
  menu.showPopover();
  place(menu, anchor.getBoundingClientRect());
  entries[0].focus();

  function choose(run) {
    menu.hidePopover();
    return run();
  }

  function step(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Tab") menu.hidePopover();
    if (!by) return;
    event.preventDefault();
    entries.at((entries.indexOf(document.activeElement) + by) % entries.length).focus();
  }

  function leave(event) {
    if (event.newState === "closed") menu.remove();
  }
}

function place(menu, { right, top, bottom }) {
  const fitsBelow = bottom + gap + menu.offsetHeight < innerHeight;
  menu.style.left = `${Math.max(gap, right - menu.offsetWidth)}px`;
  menu.style.top = `${Math.max(gap, fitsBelow ? bottom + gap : top - gap - menu.offsetHeight)}px`;
}
