package selection_test

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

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

// FuzzSelection holds Select to a regular expression, for the patterns that have one as plain as this.
func FuzzSelection(f *testing.F) {
	for _, pattern := range []string{"drain", "drain/", "drain*", "*/pool", "dr?in/*-node", "*n?n*", "pool", "drain/[", ""} {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		selected, err := selection.Select(all, "all", []string{pattern})
		if strings.ContainsAny(pattern, "[\\\x00") || !utf8.ValidString(pattern) || len(pattern) > 100 {
			return
		}
		whole := regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + "$")
		wanted := slices.DeleteFunc(slices.Clone(all), func(s *scenario.Scenario) bool {
			return !whole.MatchString(s.Name) && path.Dir(s.Name) != strings.TrimSuffix(pattern, "/")
		})
		g := NewWithT(t)
		g.Expect(selected).To(ConsistOf(wanted))
		g.Expect(err != nil).To(Equal(len(wanted) == 0))
	})
}

func FuzzShard(f *testing.F) {
	for _, text := range []string{"1/2", "4/4", "0/4", "5/4", "1/2/3", "2"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want selection.Shard
		if numbers := regexp.MustCompile(`^\+?(\d+)/\+?(\d+)$`).FindStringSubmatch(text); numbers != nil {
			index, indexErr := strconv.Atoi(numbers[1])
			count, countErr := strconv.Atoi(numbers[2])
			if indexErr == nil && countErr == nil && 0 < index && index <= count {
				want = selection.Shard{Index: index, Count: count}
			}
		}
		if got, err := selection.ParseShard(text); got != want || (err == nil) != (want.Count > 0) {
			t.Errorf("%q gave %v, %v; want %v", text, got, err, want)
		}
	})
}
