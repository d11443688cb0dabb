import { workerCount } from "../forms/bestofn.js";
import { h } from "../lib/dom.js";
import { clip, count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { openMenu } from "../lib/menu.js";
import { chip, iconButton } from "../lib/widgets.js";
import { commandsFor, permit } from "../task/commands.js";
import { permissionRequest } from "../task/permission.js";
import { ownPrompt, situation } from "../task/situation.js";

const excerptLength = 160;

/** Returns a task's card. awaited names its requirements that are not done. */
export function card(task, awaited) {
  const { tone, symbol, text } = situation(task);
  const request = task.permissions?.[0];
  const chips = chipsOf(task, awaited);
  // The column already says this much.
  const plain = text.toLowerCase() === task.status && tone !== "bad";
  return h("article.card", { "data-tone": tone },
    h("header",
      h("span.grip", icon("grip")),
      h("a.title", { href: `#/board/${task.id}`, "data-key": `card-${task.id}` }, task.name),
      iconButton(`Actions for ${task.name}`, "more", (anchor) => openMenu(anchor, commandsFor(task)),
        { title: "Actions", "aria-haspopup": "menu", "data-key": `menu-${task.id}` })),
    !plain && h("p.state", icon(symbol), text),
    request
      ? permissionRequest(request.id, request.text, (allow) => permit(task, request, allow))
      : h("p.excerpt", clip(task.errorMessage || task.notice || ownPrompt(task), excerptLength)),
    chips.length && h("div.chips", chips));
}

function chipsOf(task, awaited) {
  const bestOfN = task.executionStrategy === "best_of_n";
  return [
    awaited.length && chip(`After ${awaited.length === 1 ? awaited[0] : count(awaited.length, "task")}`, { symbol: "link", title: awaited.join("\n") }),
    bestOfN && chip(`Best of ${workerCount(task.bestOfNConfig)}`, { symbol: "layers", tone: "accent" }),
    task.planmode && !task.plan && chip("Plan first", { symbol: "plan", tone: "accent" }),
    task.reviewCount && chip(`Gaps found ${task.reviewCount}×`, { symbol: "eye" }),
    task.skipPermissionAsking && chip("Never asks", { symbol: "lock", tone: "ask" }),
    task.commit && chip(task.commit.slice(0, 7), { symbol: "branch", tone: "good", title: `Merged into ${task.targetBranch}` }),
    task.status === "done" && !task.commit && task.worktreeDir && chip("Not merged", { symbol: "branch", tone: "ask" }),
    !task.commit && task.branch && chip(task.branch, { symbol: "branch" }),
  ].filter(Boolean);
}

/** Shows the tool that a card's agent has just called, in place of its prompt. */
export function showTool(item, text) {
  const excerpt = item.querySelector(".excerpt");
  excerpt?.replaceChildren(h("code", clip(text, excerptLength)));
}
