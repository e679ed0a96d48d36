version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - ginkgolinter
    - makezero
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        reports:
          files: ["**/reports/**", "!$test"]
          deny:
            - {pkg: github.com/machinesim/machinesim/harness, desc: reports are views of the record alone}
            - {pkg: github.com/machinesim/machinesim/simulator, desc: reports are views of the record alone}
        core:
          files:
            - "**/harness/internal/dialect/*.go"
            - "**/harness/internal/engine/*.go"
            - "**/harness/internal/expect/*.go"
            - "**/harness/internal/gateway/*.go"
            - "**/harness/internal/invariant/*.go"
            - "**/harness/internal/ledger/*.go"
            - "**/harness/internal/operator/*.go"
            - "**/harness/internal/scenario/*.go"
            - "**/harness/internal/script/*.go"
            - "**/harness/internal/state/*.go"
            - "**/harness/internal/timeline/*.go"
            - "**/harness/internal/verdict/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/gardener/machine-controller-manager, desc: only a dialect knows a machine API}
            - {pkg: github.com/machinesim/machinesim/harness/internal/dialect/mcm, desc: the core is given its dialect}
            - {pkg: github.com/machinesim/machinesim/internal/simulator/reference, desc: the core knows no controller}
        simulator:
          files: ["**/simulator/**", "!$test"]
          deny:
            - {pkg: github.com/machinesim/machinesim/harness, desc: the simulator knows nothing of scenarios}
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/onsi/gomega/gstruct
  exclusions:
    rules:
      # The gateway is a transport: it makes responses, and their callers close them.
      - {path: harness/internal/gateway/session\.go, linters: [bodyclose]}

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
