import { agent, checkpoint, compute, defineWorkflow } from "osf/dsl"
import { brief, bullets, isYes, replyAs, unattended, yesOrStop } from "./common"

function installCommand({ harness }: any) {
  if (harness === undefined) return "osf install --global --yes"
  if (!/^[a-z]+(,[a-z]+)*$/.test(harness)) throw new Error(`the input "harness" must be names with commas between them`)
  return `osf install --global --yes --harness ${harness}`
}

const runOnce = (command: string, shape: string) =>
  brief(
    `Run this command once, exactly as written, and report what it did:\n\n    ${command}`,
    "If it fails or is refused, report that. Add no flag, edit no file by hand and try no other way: the command is what the user approved.",
    unattended,
    replyAs(shape),
  )

const ran = (result: any) => Number.isInteger(result.exitCode)
const loads = ({ exitCode, findings }: any) => exitCode === 0 && !findings.some((finding: any) => finding?.severity === "error")
const findingsOf = (proof: any) => bullets(proof?.findings.map((finding: any) => finding?.message))

export default defineWorkflow({
  name: "wire",
  description: "Install osf for all your projects, and prove that it loads",
  startAt: "confirm",
  maxSteps: 8,
  nodes: {
    confirm: checkpoint({
      prompt: ({ input }) =>
        brief(
          `Install osf for all your projects? An agent will run:\n\n    ${installCommand(input)}`,
          "This adds osf's agents, commands and skills to your harness's global folders, and keeps what you have there. To see the changes first, run it yourself with --dry-run; `osf uninstall --global` undoes them.",
          yesOrStop,
        ),
    }),
    install: agent({
      prompt: ({ input }) =>
        runOnce(installCommand(input), `{"exitCode": its exit code, or -1 if it did not run, "output": "its last 30 lines"}`),
      validate: ran,
    }),
    prove: agent({
      prompt: runOnce(
        "osf validate --global --live --json",
        `{"exitCode": its exit code, or -1 if it did not run, "findings": [the findings it printed, unchanged]}`,
      ),
      validate: (result) => ran(result) && Array.isArray(result.findings),
    }),
    ready: compute({
      run: ({ outputs }) => ({
        summary: brief("osf is installed globally, and the harness loads it. Restart the harness to use it.", findingsOf(outputs.prove)),
      }),
    }),
    blocked: compute({
      run: ({ outputs: { install, prove } }) => ({
        summary: prove
          ? brief("osf is installed, but `osf validate --global --live` did not pass.", findingsOf(prove))
          : brief("The install failed.", install.output),
      }),
    }),
    declined: compute({ run: () => ({ summary: "Nothing was installed." }) }),
  },
  edges: [
    { from: "confirm", to: "install", when: ({ output }) => isYes(output) },
    { from: "confirm", to: "declined" },
    { from: "install", to: "prove", when: ({ output }) => output.exitCode === 0 },
    { from: "install", to: "blocked" },
    { from: "prove", to: "ready", when: ({ output }) => loads(output) },
    { from: "prove", to: "blocked" },
  ],
  exits: { ready: "ready", blocked: "blocked", declined: "declined" },
})
