import { agent, defineWorkflow } from "osf/dsl"
import { brief, quoted } from "./common"

export default defineWorkflow({
  name: "echo",
  description: "Get one short reply from an agent",
  startAt: "reply",
  nodes: {
    reply: agent({
      session: "origin",
      output: "assistant",
      prompt: ({ input }) =>
        brief("Reply to this message in a sentence or two, and change nothing.", quoted("message", input.task || "Are you there?")),
    }),
  },
})
