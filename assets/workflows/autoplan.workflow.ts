import { agent, compute, defineWorkflow } from "osf/dsl"
import { brief, isText, quoted, replyAs, unattended } from "./common"

const isOption = (option: any) => isText(option?.id) && isText(option.approach)

export default defineWorkflow({
  name: "autoplan",
  description: "Weigh the ways to do a task, choose one and plan it",
  needsTask: true,
  startAt: "capture",
  maxSteps: 20,
  nodes: {
    capture: agent({
      session: "origin",
      prompt: ({ input }) =>
        brief(
          "Write down what the user wants, for planners who will see nothing but your note. Draw on this conversation, if there is one, and on the task below. Propose no solution and change nothing.",
          quoted("task", input.task),
          "Quote the user where their words matter, and keep what they said apart from what you infer. Include what they have already tried or ruled out. If nothing says what is wanted, leave the problem empty rather than invent one.",
          replyAs(
            `{"request": "the user's own words", "problem": "what is wrong or missing, and for whom", "scope": ["..."], "outOfScope": ["..."], "constraints": ["..."], "assumptions": ["..."]}`,
          ),
        ),
      validate: (intent) => typeof intent.problem === "string",
    }),
    candidates: agent({
      role: "researcher",
      prompt: ({ outputs }) =>
        brief(
          "Find two to four practical ways to solve this problem in this project.",
          quoted("intent", outputs.capture),
          "Read the code that the problem touches first, and name real files. The options must differ in approach, not in degree, and one must be the smallest change that would work. Then describe the ideal solution, as if effort and compatibility cost nothing: it shows which option leads the right way.",
          unattended,
          replyAs(
            `{"options": [{"id": "short-name", "approach": "...", "touches": ["path"], "effort": "small, medium or large", "risks": ["..."]}], "ideal": "...", "facts": ["what you learned that bears on the choice, with path:line"]}`,
          ),
        ),
      validate: ({ options }) => Array.isArray(options) && options.length >= 2 && options.every(isOption),
    }),
    choose: agent({
      role: "researcher",
      prompt: ({ outputs }) =>
        brief(
          "Choose one of these options.",
          quoted("intent", outputs.capture),
          quoted("candidates", outputs.candidates),
          "Drop any that breaks a constraint or leaves part of the problem unsolved. Of the rest, prefer the one that is simplest to verify and to undo, and that does not lead away from the ideal. Check in the code the one claim that your choice depends on most.",
          unattended,
          replyAs(`{"chosen": "an option's id", "why": "...", "rejected": [{"id": "...", "reason": "one for every other option"}]}`),
        ),
      validate: ({ chosen, rejected }, { outputs }) =>
        outputs.candidates.options.some((option: any) => option.id === chosen) && Array.isArray(rejected),
    }),
    plan: agent({
      role: "researcher",
      prompt: ({ outputs }) =>
        brief(
          "Turn the chosen approach into steps for an engineer who has not seen this discussion.",
          quoted("intent", outputs.capture),
          quoted("approach", outputs.candidates.options.find((option: any) => option.id === outputs.choose.chosen)),
          quoted("facts", outputs.candidates.facts),
          "Each step is one change that leaves the project working, in the order of its dependencies, with the riskiest as early as it can be. Its check is a command that this project really has, and that fails before the change or would catch it going wrong. Plan nothing that the intent does not ask for.",
          unattended,
          replyAs(`{"goal": "...", "steps": [{"change": "what, and in which files", "check": "command"}], "risks": ["..."]}`),
        ),
      validate: ({ steps }) =>
        Array.isArray(steps) && steps.length > 0 && steps.every((step: any) => isText(step?.change) && isText(step.check)),
    }),
    summary: agent({
      role: "researcher",
      output: "assistant",
      prompt: ({ outputs }) =>
        brief(
          "Present this plan to the person who asked for it. Use no tools, and add nothing of your own.",
          quoted("intent", outputs.capture),
          quoted("choice", outputs.choose),
          quoted("plan", outputs.plan),
          "In place of any other format: the approach and why it won, the numbered steps with their checks, a line for each rejected option, then the assumptions and risks they should look at.",
        ),
    }),
    ready: compute({
      run: ({ outputs }) => ({
        summary: outputs.summary,
        plan: { ...outputs.plan, intent: outputs.capture, decision: outputs.choose },
      }),
    }),
    blocked: compute({ run: () => ({ summary: "There is nothing to plan. Start the workflow again with a task." }) }),
  },
  edges: [
    { from: "capture", to: "candidates", when: ({ output }) => isText(output.problem) },
    { from: "capture", to: "blocked" },
    { from: "candidates", to: "choose" },
    { from: "choose", to: "plan" },
    { from: "plan", to: "summary" },
    { from: "summary", to: "ready" },
  ],
  exits: { ready: "ready", blocked: "blocked" },
})
