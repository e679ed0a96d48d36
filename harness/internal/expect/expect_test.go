package expect_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
	"github.com/machinesim/machinesim/harness/internal/expect"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/reports"
)

func TestExpect(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "expect")
}

func look(e scenario.Expect, entries ...reports.Entry) expect.Observation {
	GinkgoHelper()
	s := state.New(&reports.Record{}, mcm.Dialect{})
	for _, entry := range entries {
		s.Apply(entry, nil)
	}
	check, err := expect.Compile(&e)
	Expect(err).NotTo(HaveOccurred())
	saw, err := check.Look(s, nil, time.Time{})
	Expect(err).NotTo(HaveOccurred())
	return saw
}

func pool(actor reports.Actor, class, revision string) reports.Entry {
	return reports.Entry{Actor: actor, Pool: &reports.PoolState{Name: "p", Replicas: 1, Class: class, Revision: revision, Ready: 1, Updated: 1}}
}

func set(revision string) reports.Entry {
	return reports.Entry{Actor: reports.ActorSubject, Set: &reports.PoolState{Name: "set-" + revision, Owner: "p", Revision: revision, Replicas: 1}}
}

func machine(name, class, revision string, changes ...func(*reports.MachineState)) reports.Entry {
	m := &reports.MachineState{Name: name, Pool: "p", Set: "set-" + revision, Class: class, Phase: "Running"}
	for _, change := range changes {
		change(m)
	}
	return reports.Entry{Actor: reports.ActorSubject, Machine: m}
}

func deleting(m *reports.MachineState) { m.Deleting = true }
func gone(m *reports.MachineState)     { m.Deleting, m.Gone = true, true }

var _ = Describe("a pool whose status has both counts at its size", func() {
	rolledOut := scenario.Expect{Pool: "p", Ready: scenario.Exactly(1), Updated: scenario.Exactly(1)}
	rollout := func(class string, then ...reports.Entry) []reports.Entry {
		return append([]reports.Entry{
			pool(reports.ActorScenario, "small", "1"), set("1"), machine("old", "small", "1"),
			pool(reports.ActorScenario, class, "2"), set("2"), machine("new", class, "2"),
		}, then...)
	}

	DescribeTable("is not rolled out", func(entries []reports.Entry) {
		Expect(look(rolledOut, entries...)).To(And(HaveField("Holds", false), HaveField("Seen", ContainSubstring("the old machine old is left"))))
	},
		Entry("while a machine has the old class", rollout("large")),
		Entry("while a machine has the old template, though the same class", rollout("small")),
		Entry("while that machine is being deleted", rollout("large", machine("old", "small", "1", deleting))),
	)

	It("is rolled out once the old machine is gone", func() {
		Expect(look(rolledOut, rollout("large", machine("old", "small", "1", gone))...).Holds).To(BeTrue())
	})

	DescribeTable("in mid-rollout", func(ready, updated *scenario.Count, holds bool) {
		Expect(look(scenario.Expect{Pool: "p", Ready: ready, Updated: updated}, rollout("large")...).Holds).To(Equal(holds))
	},
		Entry("is ready", scenario.Exactly(1), nil, true),
		Entry("is updated", nil, scenario.Exactly(1), true),
		Entry("meets a range that allows fewer", scenario.Exactly(1), scenario.AtMost(1), true),
		Entry("does not meet lower bounds at its size", scenario.AtLeast(1), scenario.AtLeast(1), false),
	)

	It("is not believed about an earlier generation", func() {
		stale := pool(reports.ActorScenario, "small", "1")
		stale.Pool.StatusIsStale = true
		Expect(look(rolledOut, stale)).To(And(HaveField("Holds", false), HaveField("Seen", ContainSubstring("earlier generation"))))
	})
})

var _ = DescribeTable("a machine is gone", func(holds bool, entries ...reports.Entry) {
	Expect(look(scenario.Expect{Machine: "m", Gone: new(true)}, entries...).Holds).To(Equal(holds))
},
	Entry("not if it never was", false),
	Entry("not while it is being deleted", false, machine("m", "small", "1"), machine("m", "small", "1", deleting)),
	Entry("once it has been removed", true, machine("m", "small", "1"), machine("m", "small", "1", gone)),
)

var _ = DescribeTable("a false CEL expression is explained", func(text, explained string) {
	Expect(look(scenario.Expect{CEL: text}).Explained()).To(Equal(explained))
},
	Entry("by what it read", "size(vms) > 0 || size(calls) > 0", "false, with vms = 0 items; calls = 0 items"),
	Entry("no further if it read nothing", "1 > 2", "false"),
)
