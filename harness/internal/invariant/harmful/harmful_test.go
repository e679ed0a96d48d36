// Package harmful_test runs subjects that each do one harmful thing, in scenarios that expect nothing of them. Only
// an invariant can fail them.
package harmful_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/reports"
)

func TestMain(m *testing.M) {
	harness.Serve(subject)
	m.Run()
}

func TestHarmful(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "harmful subjects")
}

// world is a scenario up to the step at which the harm is done.
type world string

const (
	healthy world = `
given:
  machines: [{name: lone}]
  pools: [{name: pool-a, replicas: 2, maxSurge: 1, maxUnavailable: 1}]
  workloads: [{name: web, machine: lone}]
steps:
  - wait: 1m`
	duplicating = healthy + `
  - inject: {fault: duplicate-names, optional: true}`
	struck = healthy + `
  - inject: {fault: api-error, resource: configmaps, times: 1}
  - wait: 1m`
	stuckRollout = healthy + `
  - inject: {fault: never-join}
  - rollout: {pool: pool-a}
  - wait: 1m`
	doomed = healthy + `
  - when: {write: machines, machine: lone, verb: patch, at: after, do: [{delete: {machine: lone}}]}`
	blocked world = `
given:
  machines: [{name: lone}]
  workloads: [{name: web, machine: lone}]
  budgets: [{name: web, workload: web, minAvailable: 1}]
steps:
  - delete: {machine: lone}
  - wait: 1m`
	impatient       = "\nsettings: {maxEvictRetries: 20}" + blocked
	suspended world = `
given:
  machines: [{name: lone, annotations: {suspend-instance-deletion.node.machine.sapcloud.io/etcd: druid}}]
steps:
  - patch: {machine: lone, merge: {metadata: {finalizers: [machine.sapcloud.io/machine-controller-manager, example.com/hold]}}}
  - delete: {machine: lone}
  - wait: 1m`
)

// load gives a function that runs one of the harms.
func load(options harness.Options) func(SpecContext, string) reports.Result {
	dir := GinkgoT().TempDir()
	for i, one := range harms {
		text := fmt.Sprintf(`version: 1
name: harm/%d
rule: The subject %s.%s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: harm}, data: {name: %q}}
  - wait: 7m
  - expect: {object: ConfigMap/harm, gone: false}
`, i, one.name, one.world, one.name)
		Expect(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".yaml")), []byte(text), 0o600)).To(Succeed())
	}
	options.Subject, options.Paths, options.Jobs = &subject, []string{dir}, 1
	suite, err := harness.Load(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(suite.Close)
	return func(ctx SpecContext, name string) reports.Result {
		cases := suite.Cases()
		return suite.Run(ctx, cases[slices.IndexFunc(cases, func(c harness.Case) bool { return c.Rule == "The subject "+name+"." })])
	}
}

func expectBreach(result reports.Result, invariant, saw string) {
	GinkgoHelper()
	if invariant == "" {
		Expect(result.Verdict).To(Equal(reports.Pass), "%s %+v", result.Reason, result.Failed)
		return
	}
	Expect(result.Verdict).To(Equal(reports.Fail), result.Reason)
	Expect(result.Failed).To(And(HaveField("Check", invariant), HaveField("LastSeen", ContainSubstring(saw))), "%+v", result.Failed)
}

var _ = Describe("A subject that", Ordered, ContinueOnFailure, func() {
	var run func(SpecContext, string) reports.Result
	BeforeAll(func() { run = load(harness.Options{}) })

	for _, one := range harms {
		It(one.name, func(ctx SpecContext) { expectBreach(run(ctx, one.name), one.breaks, one.saw) })
	}
})
