import { agent, compute, defineWorkflow, type Context } from "osf/dsl"
import {
  brief,
  evidence,
  findPlan,
  isFinding,
  isText,
  isVerdict,
  keepOthersWork,
  quoted,
  replyAs,
  unattended,
  verdictShape,
  verified,
} from "./common"

const thePlan = ({ input, outputs }: Context) => brief(quoted("task", input.task), quoted("plan", input.plan ?? outputs.find.plan))

const reportShape = replyAs(`{"summary": "what you did", "files": ["each path you changed"], "left": ["what is not done, and why"]}`)
const isReport = (report: any) => isText(report.summary)

export default defineWorkflow({
  name: "autoimplement",
  description: "Carry out an existing plan, verify it, and fix it once",
  startAt: "begin",
  maxSteps: 40,
  nodes: {
    begin: compute({ run: ({ input }) => ({ choice: input.plan ? "given" : "search" }) }),
    find: agent({ role: "researcher", prompt: ({ input }) => findPlan(input.task), validate: isFinding }),
    implement: agent({
      role: "coder",
      prompt: (context) =>
        brief(
          "Carry out this plan. You may change whatever files its steps need.",
          thePlan(context),
          "Look at the working tree first, since an interrupted attempt may have done some of it. Take the steps in order, and run each one's check before the next. Where the code contradicts a step, make the smallest departure that keeps its purpose, and report it.",
          keepOthersWork,
          unattended,
          reportShape,
        ),
      validate: isReport,
    }),
    verify: agent({
      role: "code-runner",
      prompt: (context) =>
        brief(
          "Find out whether this plan has been carried out. Change nothing.",
          thePlan(context),
          quoted("claims", [context.outputs.implement, context.outputs.fix].filter(Boolean)),
          "Take none of the claims on trust. Run every check of the plan and the project's own tests, and read the diff for steps that were skipped and tests that were weakened. It has passed only if every step is there and every command exited with 0.",
          unattended,
          verdictShape,
        ),
      validate: isVerdict,
    }),
    fix: agent({
      role: "debugger",
      prompt: (context) =>
        brief(
          "This plan was carried out, and its verification failed. Make it pass; there is no attempt after yours.",
          thePlan(context),
          quoted("verification", context.outputs.verify),
          "Reproduce each failure and fix its cause, and finish any step that is missing. Never weaken a test or a check to get a pass.",
          keepOthersWork,
          unattended,
          reportShape,
        ),
      validate: isReport,
    }),
    merge: agent({
      prompt: ({ input, outputs }) =>
        brief(
          "The work below has passed verification, and the user asked for it to be merged.",
          quoted("task", input.task),
          quoted("work", [outputs.implement, outputs.fix].filter(Boolean)),
          "Commit only the files of this work, with a message in the project's style. If this is not the project's main branch, bring the commit there by a fast-forward. If that would take a stash, a reset, a force or the settling of a conflict, stop and say so. Do not push.",
          unattended,
          replyAs(`{"merged": true or false, "summary": "the commit and its branch, or what stopped you"}`),
        ),
      validate: ({ merged }) => typeof merged === "boolean",
    }),
    ready: compute({
      run: ({ outputs: { implement, fix, verify, merge } }) => ({
        summary: brief(implement.summary, fix?.summary, evidence(verify), merge?.summary ?? "The changes are not committed."),
        checks: verify.checks,
      }),
    }),
    blocked: compute({
      run: ({ outputs: { find, verify, merge } }) => {
        if (merge) return { summary: brief("The work passed verification, but was not merged.", merge.summary) }
        if (verify) return { summary: brief("Verification still fails after one fix. The changes are in the working tree.", evidence(verify)) }
        return { summary: brief("No plan was found; autoplan makes one.", find.reason) }
      },
    }),
  },
  edges: [
    { from: "begin.search", to: "find" },
    { from: "begin.given", to: "implement" },
    { from: "find", to: "implement", when: ({ output }) => output.found },
    { from: "find", to: "blocked" },
    { from: "implement", to: "verify" },
    { from: "verify", to: "fix", when: ({ output, outputs }) => !verified(output) && !outputs.fix },
    { from: "verify", to: "merge", when: ({ output, input }) => verified(output) && input.merge === true },
    { from: "verify", to: "ready", when: ({ output }) => verified(output) },
    { from: "verify", to: "blocked" },
    { from: "fix", to: "verify" },
    { from: "merge", to: "ready", when: ({ output }) => output.merged },
    { from: "merge", to: "blocked" },
  ],
  exits: { ready: "ready", blocked: "blocked" },
})
