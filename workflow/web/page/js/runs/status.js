const looks = {
  queued: { tone: "busy", symbol: "clock" },
  running: { tone: "busy", symbol: "running" },
  waiting: { tone: "ask", symbol: "clock" },
  done: { tone: "good", symbol: "done" },
  failed: { tone: "bad", symbol: "failed" },
  cancelled: { tone: "plain", symbol: "cancelled" },
};

/** Returns the tone and symbol of a run's or a step's status. */
export const lookOf = (status) => looks[status] ?? { tone: "plain", symbol: "circle" };
