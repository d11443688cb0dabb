version: "2"

run:
  build-tags: [harness]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [osf/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - rowserrcheck
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      # A table of cases, or a property's model, may be long.
      - path: _test\.go
        linters: [gocognit]
  settings:
    errorlint:
      errorf: false # Not wrapping is how a package keeps an error out of its API.
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {name: false}
      benchmark: {name: false}
      tb: {name: false}
    depguard:
      # Imports run one way: cmd -> {installer, validate, workflow} -> harnesses -> {settings, assets, templates}.
      # Tests may reach across, to set up what they check.
      rules:
        installer:
          files: ["${base-path}/installer/**", "!$test"]
          deny:
            - {pkg: osf/validate, desc: only cmd joins installer and validate}
            - {pkg: osf/workflow, desc: only cmd joins installer and workflow}
        validate:
          files: ["${base-path}/validate/**", "!$test"]
          deny:
            - {pkg: osf/installer, desc: only cmd joins validate and installer}
            - {pkg: osf/workflow, desc: only cmd joins validate and workflow}
        workflow:
          files: ["${base-path}/workflow/**", "!$test"]
          deny:
            - {pkg: osf/installer, desc: only cmd joins workflow and installer}
            - {pkg: osf/validate, desc: only cmd joins workflow and validate}
        harnesses:
          files: ["${base-path}/harnesses/**", "!$test"]
          list-mode: lax
          allow: [osf/harnesses, osf/settings, osf/assets, osf/templates]
          deny:
            - {pkg: osf/, desc: "harnesses may import only settings, assets and templates"}
        foundations:
          files: ["${base-path}/settings/**", "${base-path}/assets/**", "${base-path}/templates/**", "!$test"]
          list-mode: lax
          allow: [osf/settings, osf/assets, osf/templates]
          deny:
            - {pkg: osf/, desc: "settings, assets and templates import nothing above them"}
        prompts:
          files: ["$all", "!${base-path}/installer/wizard/**"]
          deny:
            - {pkg: charm.land/huh, desc: only installer/wizard asks questions}
        product:
          files: ["$all", "!$test"]
          deny:
            - {pkg: osf/harnesses/harnesstest, desc: it is for tests}
            - {pkg: github.com/tailscale/hujson, desc: it is the tests' oracle; edit with harnesses/configfile}
