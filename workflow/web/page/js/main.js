import { api, token } from "./api.js";
import { connect, listen } from "./events.js";
import { fill, h } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { applyTheme } from "./lib/theme.js";
import { showShell } from "./shell.js";
import { signInPage, takeTokenFromLink } from "./signin.js";

const notice = h("div.offline", { "data-tone": "ask", role: "status" });
let shown = false;

function start() {
  fill(document.body, notice);
  listen(({ type, payload }) => {
    if (type === "error") warn(payload.message);
    if (type !== "snapshot") return;
    fill(notice);
    if (!shown) showShell(notice);
    shown = true;
  });
  const disconnect = connect(async () => {
    if (!notice.hasChildNodes()) warn("The connection to osf board is lost. Trying again…");
    // A WebSocket does not tell why it was refused.
    const refusal = await api.get("/execution").catch((error) => error);
    if (refusal.status !== 401) return;
    disconnect();
    fill(document.body, signInPage(true));
  });
}

const warn = (message) => fill(notice, icon("alert"), message);

applyTheme();
takeTokenFromLink();
// Opening the link in a tab that already shows the page changes only what follows the #.
addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
if (token()) start();
else fill(document.body, signInPage(false));
