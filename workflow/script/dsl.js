// The module "osf/dsl". Its functions only label values, which the loader then checks.
// An Error is how a value remembers the line that made it.
const label = (type, spec) => ({ ...spec, type, $site: new Error() })

export const defineWorkflow = (spec) => label("workflow", spec)
export const compute = (spec) => label("compute", spec)
export const agent = (spec) => label("agent", spec)
export const decision = (spec) => label("decision", spec)
export const checkpoint = (spec) => label("checkpoint", spec)
export const wait = (spec) => label("wait", spec)
export const includeWorkflow = (workflow, spec) => label("include", { ...spec, workflow })
export const mapWorkflow = (workflow, spec) => label("map", { ...spec, workflow })
