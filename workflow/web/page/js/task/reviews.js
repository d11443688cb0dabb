import { api } from "../api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { blank, callout, prose } from "../lib/widgets.js";
import { liveTask } from "./live.js";

const verdicts = {
  pass: ["good", "done", "Passed"],
  gaps_found: ["ask", "alert", "Gaps found"],
  blocked: ["bad", "failed", "Blocked"],
  needs_manual_review: ["ask", "alert", "Leaves it to you"],
};

export const reviewsTab = ({ id }, signal) => liveTask(id, () => api.get(`/tasks/${id}/review-status`), reviews, signal);

function reviews({ history, reviewCount, effectiveLimit }) {
  if (!history.length) return blank("eye", "No review yet", h("p", "When the work is done, a fresh agent compares it with the prompt."));
  return [
    h("p.muted", `${count(reviewCount, "review")} found gaps. The limit is ${effectiveLimit}.`),
    history.map((review, i) => verdictView(`Review ${i + 1}`, review)).reverse(),
  ];
}

/** Shows what one reviewer concluded. */
export function verdictView(who, { status, summary, gaps, recommendedPrompt }, ...more) {
  const [tone, symbol, text] = verdicts[status];
  return callout(tone, symbol, `${who}: ${text}`,
    summary && prose(summary),
    gaps?.length && h("ul.gaps", gaps.map((gap) => h("li", prose(gap)))),
    recommendedPrompt && h("details", h("summary.muted", "Recommended prompt"), prose(recommendedPrompt)),
    more);
}
