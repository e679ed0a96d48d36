package standins

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

var _ = It("The agenda hands out each due task once, in an order that does not depend on how they came", func() {
	start := time.Unix(0, 0)
	handOut := func(entries []entry) (tasks []task) {
		a := newAgenda(func() time.Time { return start })
		for _, e := range entries {
			a.addAt(e.task, e.at)
		}
		for next, ok := a.begin(); ok; next, ok = a.begin() {
			tasks = append(tasks, next)
		}
		return tasks
	}
	entries := rapid.SliceOf(rapid.Custom(func(t *rapid.T) entry {
		chosen := task{job(rapid.IntRange(0, 3).Draw(t, "job")), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "key")}
		return entry{chosen, start.Add(time.Duration(rapid.IntRange(-2, 2).Draw(t, "offset")))}
	}))
	for seed := range 200 {
		added := entries.Example(seed)
		var due []task
		for _, e := range added {
			if !e.at.After(start) && !slices.Contains(due, e.task) {
				due = append(due, e.task)
			}
		}
		order := handOut(added)
		Expect(order).To(ConsistOf(due))
		slices.Reverse(added)
		Expect(handOut(added)).To(Equal(order))
	}
})
