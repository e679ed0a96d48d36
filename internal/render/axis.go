package render

import (
	"maps"
	"math"
	"slices"
	"time"
)

// axis places the moments of a chart side by side, in their order. It is not to scale: a run is bursts of events
// in one instant, hours apart.
type axis struct {
	// stops holds the time of each place to show. A place is twice an entry's index, plus one for just after it.
	stops map[int]time.Duration
	// percent is where each stop lies, once the axis is laid out.
	percent map[int]float64
	Ticks   []span
	Waits   []span
}

// span is something drawn from one place on an axis to another, in percent of its width.
type span struct {
	Left, Width float64
	Label       string
}

func placeOf(entry int) int    { return 2 * entry }
func placeAfter(entry int) int { return 2*entry + 1 }

func (a *axis) layOut() {
	// In steps from one event to the next.
	const margin, pauseWidth = 1.0, 1.0
	// In percent. The first keeps labels apart; the second is the most that all long waits take together.
	const minTickDistance, allWaitsWidth, maxWaitWidth = 6.5, 40.0, 9.0

	places := slices.Sorted(maps.Keys(a.stops))
	steps, waits := 2*margin, 0
	for i := 1; i < len(places); i++ {
		steps++
		if pause := a.stops[places[i]] - a.stops[places[i-1]]; pause >= longWait {
			waits++
		} else if pause > 0 {
			steps += pauseWidth
		}
	}
	waitWidth := min(maxWaitWidth, allWaitsWidth/float64(max(waits, 1)))
	step := (100 - waitWidth*float64(waits)) / steps

	a.percent = map[int]float64{}
	x := margin * step
	for i, place := range places {
		var pause time.Duration
		if i > 0 {
			x += step
			pause = a.stops[place] - a.stops[places[i-1]]
		}
		if pause >= longWait {
			a.Waits = append(a.Waits, span{rounded(x - step/2), rounded(waitWidth), clockText(pause)})
			x += waitWidth
		} else if pause > 0 {
			x += pauseWidth * step
		}
		a.percent[place] = x
		tick := span{Left: rounded(x), Label: clockText(a.stops[place])}
		if last := len(a.Ticks) - 1; last < 0 || pause > 0 && x-a.Ticks[last].Left >= minTickDistance && tick.Label != a.Ticks[last].Label {
			a.Ticks = append(a.Ticks, tick)
		}
	}
}

// between returns the span from one place to another. A place that is no stop lies beyond that edge.
func (a *axis) between(from, to int, label string) span {
	right, ok := a.percent[to]
	if !ok {
		right = 100
	}
	return span{rounded(a.percent[from]), rounded(right - a.percent[from]), label}
}

func rounded(percent float64) float64 { return math.Round(percent*100) / 100 }
