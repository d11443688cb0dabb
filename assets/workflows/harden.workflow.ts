import { agent, checkpoint, compute, decision, defineWorkflow } from "osf/dsl"
import {
  brief,
  evidence,
  isText,
  isVerdict,
  isYes,
  keepOthersWork,
  quoted,
  replyAs,
  unattended,
  verdictShape,
  verified,
  yesOrStop,
} from "./common"

export default defineWorkflow({
  name: "harden",
  description: "Find one real defect in this project, fix it and verify the fix",
  startAt: "observe",
  maxSteps: 16,
  nodes: {
    observe: agent({
      session: "origin",
      prompt: ({ input }) =>
        brief(
          "Name one defect in this project. Change nothing.",
          quoted("task", input.task),
          "Take the one that the task or this conversation points to, if any. Otherwise read the code where a fault costs most: where it writes data, takes outside input or handles errors. A defect is an input or an order of events that gives a wrong result; style and missing features are not defects. Trace it through the code until you can say how to trigger it. If you cannot, leave the defect empty.",
          replyAs(
            `{"defect": "what goes wrong", "where": "path:line", "trigger": "how to make it happen", "expected": "what should happen", "proposal": "the smallest fix"}`,
          ),
        ),
      validate: ({ defect }) => typeof defect === "string",
    }),
    triage: decision({
      prompt:
        "Should an agent fix this defect unattended? fix: it is concrete, can be reproduced, and has a small, local fix. blocked: it is a guess, or its fix needs a product decision, a change to a public interface, or access to a live system.",
      choices: ["fix", "blocked"],
      minConfidence: 0.65,
    }),
    confirm: checkpoint({
      prompt: ({ outputs: { observe } }) =>
        brief(`Fix this defect?\n${observe.where}: ${observe.defect}`, `Trigger: ${observe.trigger}\nProposal: ${observe.proposal}`, yesOrStop),
    }),
    fix: agent({
      role: "debugger",
      prompt: ({ outputs }) =>
        brief(
          "Fix this one defect, and nothing else.",
          quoted("defect", outputs.observe),
          "First write a test that fails because of it. If you cannot make it fail, the report is wrong: undo your own edits and say so. Otherwise fix the cause, and see the test pass.",
          keepOthersWork,
          unattended,
          replyAs(`{"fixed": true or false, "summary": "the cause and the fix, or why there is none", "files": ["..."], "test": "the command that runs the new test"}`),
        ),
      validate: ({ fixed }) => typeof fixed === "boolean",
    }),
    verify: agent({
      role: "code-runner",
      prompt: ({ outputs }) =>
        brief(
          "Find out whether this defect is fixed. Change nothing.",
          quoted("defect", outputs.observe),
          quoted("claims", outputs.fix),
          "Take none of the claims on trust. Read the new test to see that it really exercises the trigger, then run it and the project's own tests. It has passed only if the test does, and every command exited with 0.",
          unattended,
          verdictShape,
        ),
      validate: isVerdict,
    }),
    ready: compute({
      run: ({ outputs: { fix, verify } }) => ({ summary: brief(fix.summary, evidence(verify), "The changes are not committed.") }),
    }),
    blocked: compute({
      run: ({ outputs: { observe, fix, verify } }) => {
        if (verify) return { summary: brief("The fix did not pass verification. It is in the working tree.", evidence(verify)) }
        if (!isText(observe.defect)) return { summary: "No defect was found." }
        return { summary: brief(`Not fixed: ${observe.where}: ${observe.defect}`, fix?.summary) }
      },
    }),
  },
  edges: [
    { from: "observe", to: "triage", when: ({ output }) => isText(output.defect) },
    { from: "observe", to: "blocked" },
    { from: "triage.uncertain", to: "confirm" },
    { from: "triage.fix", to: "fix" },
    { from: "triage.blocked", to: "blocked" },
    { from: "confirm", to: "fix", when: ({ output }) => isYes(output) },
    { from: "confirm", to: "blocked" },
    { from: "fix", to: "verify", when: ({ output }) => output.fixed },
    { from: "fix", to: "blocked" },
    { from: "verify", to: "ready", when: ({ output }) => verified(output) },
    { from: "verify", to: "blocked" },
  ],
  exits: { ready: "ready", blocked: "blocked" },
})
