package injection_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/simulator/fault"
)

func TestInjection(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "injection")
}

var _ = Describe("the board", func() {
	var (
		now     time.Time
		board   *injection.Board
		changes []injection.Change
	)
	site := injection.Site{Machine: "pool-a-x7", Op: fault.Create}

	BeforeEach(func() {
		now, changes = time.Unix(0, 0), nil
		board = injection.NewBoard(injection.BoardConfig{
			Now: func() time.Time { return now },
			Identify: func(string) injection.Identity {
				return injection.Identity{Pool: "pool-a", Zone: "zone-b", Alias: "pool-a/0"}
			},
			Observe: func(_ *injection.Fault, change injection.Change, _ injection.Site) { changes = append(changes, change) },
		})
	})

	DescribeTable("narrows a fault",
		func(spec injection.Spec, strikes bool) {
			spec.Kind = fault.Throttled
			board.Inject(spec)
			Expect(board.Fire(site, fault.Throttled) != nil).To(Equal(strikes))
		},
		Entry("to a machine", injection.Spec{Machine: "pool-a-x7"}, true),
		Entry("to a machine's alias", injection.Spec{Machine: "pool-a/0"}, true),
		Entry("to another machine", injection.Spec{Machine: "pool-a/1"}, false),
		Entry("to the machine's pool and zone", injection.Spec{Pool: "pool-a", Zone: "zone-b"}, true),
		Entry("to another zone", injection.Spec{Zone: "zone-a"}, false),
		Entry("to another call", injection.Spec{Op: fault.Delete}, false),
		Entry("by what the site lacks", injection.Spec{Secret: "cloud"}, false),
	)

	It("strikes with the oldest fault until that is used up", func() {
		first := board.Inject(injection.Spec{Kind: fault.CallError, Times: 1})
		second := board.Inject(injection.Spec{Kind: fault.Throttled})
		Expect(board.Fire(site, fault.Throttled, fault.CallError)).To(BeIdenticalTo(first))
		Expect(board.Fire(site, fault.Throttled, fault.CallError)).To(BeIdenticalTo(second))
		Expect(first.Ended()).To(BeFalse())
	})

	It("ends a fault on time, and reports each strike and one end", func() {
		board.Inject(injection.Spec{Kind: fault.Throttled, For: time.Minute})
		board.Fire(site, fault.Throttled)
		board.Fire(site, fault.Throttled)
		now, _ = board.NextExpiry()
		Expect(now).To(Equal(time.Unix(60, 0)))
		Expect(board.Fire(site, fault.Throttled)).To(BeNil())
		board.Expire()
		board.Heal()
		Expect(changes).To(Equal([]injection.Change{injection.Injected, injection.Fired, injection.Struck, injection.Ended}))
	})
})
