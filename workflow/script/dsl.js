// The module "osf/dsl". Its functions only label values, which the loader then checks.
// An Error is how a value remembers the line that made it.
const label = (type, spec) => ({ ...spec, type, $site: new Error() })

const dsl = {
  defineWorkflow: (spec) => label("workflow", spec),
  compute: (spec) => label("compute", spec),
  agent: (spec) => label("agent", spec),
  decision: (spec) => label("decision", spec),
  checkpoint: (spec) => label("checkpoint", spec),
  wait: (spec) => label("wait", spec),
  includeWorkflow: (workflow, spec) => label("include", { ...spec, workflow }),
  mapWorkflow: (workflow, spec) => label("map", { ...spec, workflow }),
}

module.exports = new Proxy(dsl, {
  get(_, name) {
    if (name in dsl || typeof name !== "string" || name === "__esModule") return dsl[name]
    throw new Error(`osf/dsl has no "${name}"; use one of ${Object.keys(dsl).join(", ")}`)
  },
})
