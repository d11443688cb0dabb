// Types for osf workflow files. `osf workflow types` prints this file.

declare module "osf/dsl" {
  /** What a workflow's functions are given. It is a copy, so changing it has no effect. */
  export interface Context {
    /** The run's input, or what the parent workflow handed down. */
    input: any
    /** The latest output of each node that has finished. */
    outputs: Record<string, any>
  }

  export type Computed<T> = (context: Context) => T | Promise<T>

  export interface Node {
    readonly type: "compute" | "agent" | "decision" | "checkpoint" | "wait" | "include" | "map"
  }

  export interface Edge {
    /** A node, or "node.choice" for the outputs of that node whose `choice` has this value. */
    from: string
    to: string
    /** The first condition that holds wins over the edge that has none. */
    when?: (context: Context & { output: any }) => unknown
  }

  export interface Workflow {
    name: string
    /** One line for `osf workflow list`. */
    description?: string
    /** Makes `osf workflow start` refuse to go without a task. */
    needsTask?: boolean
    startAt: string
    nodes: Record<string, Node>
    includes?: Record<string, Node>
    /** A node without edges ends the workflow. */
    edges?: readonly Edge[]
    /** The ways the workflow can end, each with its last node. */
    exits?: Record<string, string | { from: string }>
    /** The most steps it may take, not counting those of child workflows. The default is 100. */
    maxSteps?: number
  }

  export function defineWorkflow(workflow: Workflow): Workflow

  /** Runs a function. Its output is the return value, which must fit in JSON. */
  export function compute(spec: { run: Computed<unknown> }): Node

  /** Sends a prompt to an agent. Its output is the JSON object in the reply, or the reply's text. */
  export function agent(spec: {
    prompt: string | Computed<string>
    /** The default is "json". */
    output?: "json" | "assistant"
    /** "origin" gives the step to the chat that started the run. The default is "child", a new session. */
    session?: "child" | "origin"
    /** Fails the step unless it returns a true value. */
    validate?: (output: any, context: Context) => unknown
    /** One of osf's roles, such as "coder". The default is the harness's own agent. */
    role?: string
    /** Takes the place of the role's model. */
    model?: string
  }): Node

  /** Picks one of the choices. Its output is { choice }. */
  export function decision(spec: {
    prompt: string | Computed<string>
    choices: readonly string[]
    /** From 0 to 1. A choice with less confidence, or with none measured, becomes "uncertain". */
    minConfidence?: number
  }): Node

  /** Waits for a person. Its output is their answer: JSON as given, other text as { text }, nothing as {}. */
  export function checkpoint(spec: { prompt: string | Computed<string> }): Node

  /** Lets time pass. Its output is { waitedMs }. */
  export function wait(spec: { ms: number | Computed<number> }): Node

  /** Runs a child workflow, by default on the parent's input. Its output is { choice, exit, outputs }. */
  export function includeWorkflow(workflow: Workflow, spec?: { input?: Computed<unknown> }): Node

  /** Runs a child workflow on each item, in parallel. Its output is a list of { exit, outputs }. */
  export function mapWorkflow(
    workflow: Workflow,
    spec: {
      items: Computed<readonly unknown[]>
      /** How many run at once. The default is 4. */
      limit?: number
      /** Puts { error } in the list for an item that fails, instead of failing the step. */
      keepGoing?: boolean
    },
  ): Node
}

declare module "@phall1/opencode-workflows/dsl" {
  export * from "osf/dsl"
}

/** The bundled workflows, such as "osf/workflows/autoplan". */
declare module "osf/workflows/*" {
  const workflow: import("osf/dsl").Workflow
  export default workflow
}
