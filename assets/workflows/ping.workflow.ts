import { compute, defineWorkflow } from "osf/dsl"

export default defineWorkflow({
  name: "ping",
  description: "Finish at once, without an agent",
  startAt: "pong",
  nodes: {
    pong: compute({ run: ({ input }) => ({ ok: true, echo: input.task || "pong" }) }),
  },
})
