package timeline_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/timeline"
	"github.com/machinesim/machinesim/internal/callorder"
)

var suite *testing.T

func TestTimeline(t *testing.T) {
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "timeline")
}

// emptyHour is a world that does nothing, and is over after an hour.
type emptyHour struct{ *timeline.Timeline }

func (emptyHour) Work() bool       { return false }
func (emptyHour) TurnTaken(string) {}
func (emptyHour) Rest() time.Time  { return timeline.Epoch.Add(time.Hour) }
func (w emptyHour) Over() bool     { return !w.Now().Before(w.Rest()) }

func runFor(seed int64, prepare func(*timeline.Timeline)) {
	clock := &timeline.VirtualClock{}
	clock.Run(suite, func() {
		loop := timeline.New(clock, seed, &atomic.Int64{})
		prepare(loop)
		loop.Run(emptyHour{loop})
	})
}

var _ = Describe("the loop", func() {
	served := func(seed int64, arrivals []int) (order []int) {
		runFor(seed, func(loop *timeline.Timeline) {
			for _, caller := range arrivals {
				go func() {
					_ = loop.Turn(context.Background(), fmt.Sprint(caller), func(release func()) {
						order = append(order, caller)
						release()
					})
				}()
			}
		})
		return order
	}

	It("serves turns in an order that the seed alone decides", func() {
		random := rand.New(rand.NewPCG(1, 2))
		orders := map[string]bool{}
		for seed := range int64(30) {
			arrivals := random.Perm(12)
			order := served(seed, arrivals)
			Expect(order).To(ConsistOf(arrivals))
			Expect(served(seed, random.Perm(12))).To(Equal(order))
			orders[fmt.Sprint(order)] = true
		}
		Expect(orders).To(HaveLen(30))
	})

	It("serves turns with one key by their numbers, however they arrive", func() {
		served := func(reversed bool) (order []int) {
			runFor(1, func(loop *timeline.Timeline) {
				loop.ReverseArrivals = reversed
				for caller := range 12 {
					go func() {
						_ = loop.Turn(callorder.With(context.Background(), caller), "alike", func(release func()) {
							order = append(order, caller)
							release()
						})
					}()
					loop.Settle()
				}
			})
			return order
		}
		Expect(served(true)).To(And(HaveLen(12), Equal(served(false))))
	})

	It("rings alarms on time, and those of one instant in the order set", func() {
		var rung []string
		runFor(1, func(loop *timeline.Timeline) {
			for i, delay := range []time.Duration{time.Minute, time.Second, time.Minute, 0} {
				loop.After(delay, func() { rung = append(rung, fmt.Sprint(i, " at ", loop.Now().Sub(timeline.Epoch))) })
			}
		})
		Expect(rung).To(Equal([]string{"3 at 0s", "1 at 1s", "0 at 1m0s", "2 at 1m0s"}))
	})
})
