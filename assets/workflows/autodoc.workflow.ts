import { agent, compute, defineWorkflow } from "osf/dsl"
import { brief, bullets, findPlan, isFinding, keepOthersWork, quoted, replyAs, unattended } from "./common"

export default defineWorkflow({
  name: "autodoc",
  description: "Record an existing plan in the project's docs",
  startAt: "begin",
  maxSteps: 12,
  nodes: {
    begin: compute({ run: ({ input }) => ({ choice: input.plan ? "given" : "search" }) }),
    find: agent({ role: "researcher", prompt: ({ input }) => findPlan(input.task), validate: isFinding }),
    write: agent({
      prompt: ({ input, outputs }) =>
        brief(
          "Record this plan in the project's documentation. Do not carry it out, and change no code.",
          quoted("task", input.task),
          quoted("plan", input.plan ?? outputs.find.plan),
          "Put it where the project keeps plans or design notes, in their style; if it has no such place, use .osf/plans/. Update a page that already covers it rather than add a second. Keep every step with its check, the reasons for the approach and the options that were rejected. Describe the work as planned, not as done, and add nothing that the plan does not say.",
          keepOthersWork,
          unattended,
          replyAs(`{"files": ["each page that now holds the plan"], "reason": "if none: what stopped you"}`),
        ),
      validate: ({ files }) => Array.isArray(files),
    }),
    ready: compute({
      run: ({ outputs: { write } }) => ({ summary: `The plan is recorded in:\n${bullets(write.files)}`, files: write.files }),
    }),
    blocked: compute({
      run: ({ outputs: { find, write } }) => ({
        summary: write ? brief("The plan was not recorded.", write.reason) : brief("No plan was found; autoplan makes one.", find.reason),
      }),
    }),
  },
  edges: [
    { from: "begin.search", to: "find" },
    { from: "begin.given", to: "write" },
    { from: "find", to: "write", when: ({ output }) => output.found },
    { from: "find", to: "blocked" },
    { from: "write", to: "ready", when: ({ output }) => output.files.length > 0 },
    { from: "write", to: "blocked" },
  ],
  exits: { ready: "ready", blocked: "blocked" },
})
