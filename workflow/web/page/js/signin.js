import { keepToken } from "./api.js";
import { h } from "./lib/dom.js";
import { blank } from "./lib/widgets.js";

/** Keeps the token of a sign-in link, and takes it out of the address. Returns whether there was one. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return false;
  keepToken(location.hash);
  history.replaceState(null, "", "/");
  return true;
}

export function signInPage(refused) {
  const input = h("input.input", { type: "password", required: true, autocomplete: "off", placeholder: "Link or token", "aria-label": "Link or token" });
  function onsubmit(event) {
    event.preventDefault();
    keepToken(input.value);
    location.reload();
  }
  return h("main", blank("lock", "Sign in to this board",
    h("p", "Open the link that ", h("code", "osf board"), " printed, or paste what ", h("code", "osf board token"), " prints."),
    h("form", { onsubmit },
      input,
      refused && h("p.problem", "The token in this browser is not this board's. It was renewed, or belongs to another project."),
      h("button.button", { "data-look": "primary" }, "Sign in"))));
}
