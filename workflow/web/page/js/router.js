// The address after # names what is on show, such as #/workflows/4f1c09ab or #/board/k3x9w2ab/changes.
// The board and the run order can have a task open on top of them.

/** Returns the view on show, and the id and tab of what is open in it. */
export function route() {
  const [, view, id, tab] = location.hash.split("/").map((part) => part.replace(/\W/g, ""));
  return { view: ["order", "workflows"].includes(view) ? view : "board", id, tab };
}

export const taskLink = (id, tab = "") => `#/${route().view === "order" ? "order" : "board"}/${id}/${tab}`;

export function go(link) {
  location.hash = link;
}
