package render

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/machinesim/machinesim/internal/tracehash"
)

// minCycleRepeats is how often an event must recur before it is folded across other events. Below that, the
// order says more than the count.
const minCycleRepeats = 3

var timestampInText = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?`)

// fold turns repeats, and cycles of repeats in any order, into one event each. Nothing is folded across an
// event that is not itself part of a loop, so what came before it and what came after stay apart.
func fold(events []event) []event {
	keys, repeats := foldKeys(events)
	var folded []event
	open := map[string]int{}
	for i, e := range events {
		at, isOpen := open[keys[i]]
		if isOpen && e.weight != landmark {
			folded[at].count += e.count
			folded[at].until, folded[at].lastEntry = e.until, e.lastEntry
			folded[at].marked = folded[at].marked || e.marked
		} else {
			if e.weight == landmark || repeats[keys[i]] < minCycleRepeats || i > 0 && repeats[keys[i-1]] < minCycleRepeats {
				open = map[string]int{}
			}
			open[keys[i]] = len(folded)
			folded = append(folded, e)
		}
		if e.marked {
			open = map[string]int{}
		}
	}
	return folded
}

// foldKeys gives equal keys to events that differ at most in IDs and timestamps, and counts each key.
func foldKeys(events []event) (keys []string, repeats map[string]int) {
	keys, repeats = make([]string, len(events)), map[string]int{}
	plain := map[string]string{}
	for i, e := range events {
		text := string(e.lane) + " " + e.text
		if _, ok := plain[text]; !ok {
			plain[text] = text
			if e.trouble {
				plain[text] = timestampInText.ReplaceAllString(tracehash.Scrub(text), "*")
			}
		}
		keys[i] = plain[text]
		repeats[keys[i]]++
	}
	return keys, repeats
}

// abridge keeps about limit events: those that rank highest and, within a rank, the nearest to the entry
// focus. skipped[i] counts the events left out before kept[i]; its last element, those after them all.
func abridge(events []event, limit, focus int, rank func(event) int) (kept []event, skipped []int) {
	order, ranks := make([]int, len(events)), make([]int, len(events))
	for i, e := range events {
		order[i], ranks[i] = i, rank(e)
	}
	if len(order) > limit {
		distance := func(i int) int { return max(events[i].entry-focus, focus-events[i].entry) }
		slices.SortStableFunc(order, func(a, b int) int {
			return cmp.Or(cmp.Compare(ranks[b], ranks[a]), cmp.Compare(distance(a), distance(b)))
		})
		order = order[:limit]
		slices.Sort(order)
	}
	next := 0
	for _, i := range order {
		// To say that one line is left out takes a line too.
		if i-next == 1 {
			kept, skipped, next = append(kept, events[next]), append(skipped, 0), i
		}
		kept, skipped = append(kept, events[i]), append(skipped, i-next)
		next = i + 1
	}
	return kept, append(skipped, len(events)-next)
}
