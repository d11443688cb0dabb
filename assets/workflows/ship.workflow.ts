import { compute, defineWorkflow, includeWorkflow, type Context } from "osf/dsl"
import autodoc from "./autodoc.workflow"
import autoimplement from "./autoimplement.workflow"
import autoplan from "./autoplan.workflow"
import { brief } from "./common"

const withPlan = ({ input, outputs }: Context) => ({ ...input, plan: outputs.plan.outputs.ready.plan })

/** What each stage that ran said at its exit. */
const story = ({ outputs: { plan, document, implement } }: Context) => ({
  summary: brief(...[plan, document, implement].map((stage) => stage?.outputs[stage.exit].summary)),
})

export default defineWorkflow({
  name: "ship",
  description: "Plan, record and implement a task, without stopping to ask",
  needsTask: true,
  startAt: "plan",
  maxSteps: 80,
  includes: {
    plan: includeWorkflow(autoplan),
    document: includeWorkflow(autodoc, { input: withPlan }),
    implement: includeWorkflow(autoimplement, { input: withPlan }),
  },
  nodes: {
    ready: compute({ run: story }),
    blocked: compute({ run: story }),
  },
  edges: [
    { from: "plan.ready", to: "document" },
    { from: "plan.blocked", to: "blocked" },
    { from: "document.ready", to: "implement" },
    { from: "document.blocked", to: "blocked" },
    { from: "implement.ready", to: "ready" },
    { from: "implement.blocked", to: "blocked" },
  ],
  exits: { ready: "ready", blocked: "blocked" },
})
