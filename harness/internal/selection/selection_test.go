package selection_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/selection"
	"github.com/machinesim/machinesim/internal/property"
)

func TestSelection(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "selection")
}

var all = []*scenario.Scenario{
	{Name: "force/pool", Needs: []string{"pool-force-deletion"}}, {Name: "drain/never-joined"}, {Name: "drain/dead-node"}, {Name: "drainage/pool"},
}

var _ = DescribeTable("Select", func(profile string, patterns []string, want ...string) {
	selected, err := selection.Select(all, profile, patterns)
	Expect(err).NotTo(HaveOccurred())
	var names []string
	for _, s := range selected {
		names = append(names, s.Name)
	}
	Expect(names).To(Equal(want))
},
	Entry("everything, by name", "all", nil, "drain/dead-node", "drain/never-joined", "drainage/pool", "force/pool"),
	Entry("a suite, and no other that starts like it", "all", []string{"drain"}, "drain/dead-node", "drain/never-joined"),
	Entry("a suite as the shell completes it", "all", []string{"force/"}, "force/pool"),
	Entry("a star across the slash", "all", []string{"*pool"}, "drainage/pool", "force/pool"),
	Entry("two patterns, each scenario once", "all", []string{"drain/[d]ea?-*", "*node"}, "drain/dead-node"),
	Entry("a profile", "extended", nil, "force/pool"),
	Entry("a profile and a pattern", "core", []string{"*pool"}, "drainage/pool"),
)

var _ = DescribeTable("Select refuses", func(profile string, patterns []string, want string) {
	Expect(selection.Select(all, profile, patterns)).Error().To(MatchError(ContainSubstring(want)))
},
	Entry("a misspelt suite beside a good one", "all", []string{"force", "drian"}, `did you mean "drain"?`),
	Entry("a part of a name", "all", []string{"never-joined"}, `did you mean "*never-joined*"?`),
	Entry("a broken pattern", "all", []string{"drain/["}, "not a valid pattern"),
	Entry("a misspelt profile", "cor", nil, `did you mean "core"?`),
	Entry("a profile that leaves nothing", "extended", []string{"drain"}, "selects no scenario"),
)

var _ = Describe("shards", func() {
	It("hold each scenario once, in parts of nearly one size", func() {
		property.Check(GinkgoTB(), func(t *rapid.T) {
			g, count := NewWithT(t), rapid.IntRange(1, 12).Draw(t, "count")
			var scenarios, dealt []*scenario.Scenario
			for i := range rapid.IntRange(1, 20).Draw(t, "scenarios") {
				scenarios = append(scenarios, &scenario.Scenario{Name: fmt.Sprint(i)})
			}
			for index := 1; index <= count; index++ {
				part := selection.Shard{Index: index, Count: count}.Deal(scenarios)
				g.Expect(len(part) - len(scenarios)/count).To(BeElementOf(0, 1))
				dealt = append(dealt, part...)
			}
			g.Expect(dealt).To(ConsistOf(scenarios))
		})
	})

	It("are counted from 1", func() {
		Expect(selection.ParseShard("4/4")).To(Equal(selection.Shard{Index: 4, Count: 4}))
		for _, bad := range []string{"0/4", "5/4", "1/0", "1", "/", "a/b", "-1/-1", "1/2/3"} {
			Expect(selection.ParseShard(bad)).Error().To(MatchError(ContainSubstring("from 1 to N")), bad)
		}
	})
})

func FuzzSelection(f *testing.F) {
	f.Add("drain/*", "1/2")
	f.Fuzz(func(t *testing.T, pattern, shard string) {
		if selected, err := selection.Select(all, "all", []string{pattern}); err == nil && len(selected) == 0 {
			t.Errorf("%q selected nothing, without an error", pattern)
		}
		if parsed, err := selection.ParseShard(shard); err == nil && len(parsed.Deal(all)) > len(all) {
			t.Errorf("%q made scenarios up", shard)
		}
	})
}
