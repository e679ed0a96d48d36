package main_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("explore", func() {
	It("writes a small finding that run fails with the defect, and passes without", func() {
		out := GinkgoT().TempDir()
		session := finish(machinesim("explore", "--defect", "ignores-budgets", "--focus", "drain/blocked-until-timeout", "--cases", "1", "--jobs", "1", "--out", out))
		Expect(session).To(gexec.Exit(1))
		Expect(session.Out).To(gbytes.Say(`Explored 1 cases .* Findings: 1\n.*budget-respected-1.yaml: 2 steps`))

		finding := filepath.Join(out, "budget-respected-1.yaml")
		Expect(os.ReadFile(finding)).NotTo(ContainSubstring("throughout"))
		Expect(finish(machinesim("run", finding, "--defect", "ignores-budgets"))).To(And(gexec.Exit(1), gbytes.Say("budget-respected")))
		Expect(finish(machinesim("run", finding))).To(gexec.Exit(0))
	})

	It("finds nothing in the reference controller", func() {
		session := finish(machinesim("explore", "--focus", "drain/never-joined", "--cases", "30", "--budget", "10m", "--jobs", "1"))
		Expect(session).To(And(gexec.Exit(0), gbytes.Say("Explored 30 cases .* Findings: 0")))
	})

	It("names the bases that it skips, and exits 3 if it judges nothing", func() {
		session := finish(withoutControlPlane(machinesim("explore", "--controller", "mcm", "--focus", "drain/never-joined,suspension/outranks-force", "--budget", "1ns")))
		Expect(session).To(And(gexec.Exit(3), gbytes.Say("SKIP suspension/outranks-force .*\nExplored 0 cases")))
		Expect(session.Err).To(gbytes.Say("no case was judged"))
	})

	It("names a base that fails undisturbed, unless that is known", func() {
		args := []string{"explore", "--defect", "never-links-node", "--focus", "drain/healthy-node", "--strategy", "sweep", "--jobs", "1"}
		Expect(finish(machinesim(args...))).To(And(gexec.Exit(1), gbytes.Say("A base that fails undisturbed: FAIL drain/healthy-node")))
		known := machinesim(append(args, "--known-failures", "known.yaml")...)
		saveIn(known, "known.yaml", "- {name: drain/healthy-node}")
		Expect(finish(known)).To(gexec.Exit(0))
	})

	It("does not find a known failure again when the scenario that is listed is no base", func() {
		cmd := machinesim("explore", "mine.yaml", "--controller", "mcm", "--known-failures", "known.yaml", "--strategy", "sweep", "--jobs", "1")
		saveIn(cmd, "known.yaml", "- {name: lifecycle/short-name, check: no-crash, step: 2}")
		saveIn(cmd, "mine.yaml", strings.NewReplacer("worker-1", "m2", "1s", "5m").Replace(impossible))
		Expect(finish(cmd)).To(And(gexec.Exit(0), gbytes.Say("Explored 1 cases .* Findings: 0")))
	})

	DescribeTable("refuses bad input",
		func(args, complaint string) {
			session := finish(machinesim(append([]string{"explore"}, strings.Fields(args)...)...))
			Expect(session).To(gexec.Exit(2))
			Expect(session.Err).To(gbytes.Say(complaint))
		},
		func(args, _ string) string { return args },
		Entry(nil, "--strategy swep", `did you mean "sweep"`),
		Entry(nil, "--budget 0s", "above zero"),
		Entry(nil, "--shard 3/2", "I from 1 to N"),
		Entry(nil, "--controller mcm --focus suspension", "lacks the feature"),
	)
})
