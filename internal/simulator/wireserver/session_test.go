package wireserver_test

import (
	"context"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/wireserver"
	"github.com/machinesim/machinesim/simulator/fault"
)

type lister struct {
	driver.Driver
	list func(context.Context)
}

func (l lister) ListMachines(ctx context.Context, _ *driver.ListMachinesRequest) (*driver.ListMachinesResponse, error) {
	l.list(ctx)
	return &driver.ListMachinesResponse{}, nil
}

var _ = Describe("a session", func() {
	DescribeTable("interferes on demand",
		func(ctx context.Context, interference wireserver.Interference, status, vms int) {
			ctx, giveUp := context.WithCancel(ctx)
			defer giveUp()
			w := newWorld(wireserver.Options{
				Intercept: func(context.Context, wireserver.Exchange) wireserver.Interference { return interference },
				Observe: func(wireserver.Exchange) {
					if interference == wireserver.Hang {
						giveUp()
					}
				},
			})
			Expect(w.send(ctx, "/create")).To(Equal(status))
			Expect(w.Inventory().VMs).To(HaveLen(vms))
			Expect(w.Exchanges()).To(ConsistOf(HaveField("Status", status)))
		},
		Entry("not at all", wireserver.Proceed, 201, 1),
		Entry("by failing", wireserver.Fail, 500, 0),
		Entry("by failing late", wireserver.FailAfter, 500, 1),
		Entry("by losing the reply", wireserver.LoseReply, 0, 1),
		Entry("by hanging", wireserver.Hang, 0, 0),
	)

	It("notes each gap once, a handler's panic among them", func(ctx context.Context) {
		w := newWorld(wireserver.Options{})
		for _, path := range []string{"/resize", "/resize", "/bug"} {
			Expect(w.send(ctx, path)).To(Equal(501))
		}
		Expect(w.Gaps()).To(HaveExactElements("POST /resize", ContainSubstring("oops")))
		Expect(w.send(ctx, "/list")).To(Equal(200))
	})

	It("keeps secrets out of its log however they are spelled, and control characters out of its lines", func(ctx context.Context) {
		const boot = "<to ken>\n"
		w := newWorld(wireserver.Options{})
		w.send(ctx, "/create?boot="+url.QueryEscape(boot), boot)
		w.send(ctx, "/%1b[2J")
		log := w.Exchanges()
		Expect(log[0]).To(And(
			HaveField("URL", "/create?boot=REDACTED&key=REDACTED"), HaveField("RequestBody", "REDACTED"), HaveField("ReplyBody", `"REDACTED"`),
		))
		Expect(log[1].String()).NotTo(ContainSubstring("\x1b"))
	})

	It("holds a limited fault for the call that it struck, while others are in flight", func(ctx context.Context) {
		w := newWorld(wireserver.Options{})
		w.Faults().Inject(injection.Spec{Kind: fault.Throttled, Times: 1})
		first, _ := w.Session.Begin(ctx, fault.Create, "worker-1")
		second, _ := w.Session.Begin(ctx, fault.Create, "worker-2")
		Expect(w.send(first, "/list")).To(Equal(429))
		Expect(w.send(second, "/list")).To(Equal(200))
		Expect(w.send(first, "/list")).To(Equal(429))
		By("going by the machine, where the driver dropped its context")
		Expect(w.send(ctx, "/create?name=worker-1")).To(Equal(429))
		Expect(w.send(ctx, "/create?name=worker-2")).To(Equal(201))
	})

	It("takes a request and its retries for a call, when nobody announces any", func(ctx context.Context) {
		w := newWorld(wireserver.Options{})
		w.Faults().Inject(injection.Spec{Kind: fault.Throttled, Op: fault.Create, Times: 1})
		Expect(w.send(ctx, "/list")).To(Equal(200))
		Expect(w.send(ctx, "/create?try=a")).To(Equal(429))
		Expect(w.send(ctx, "/create?try=a")).To(Equal(429))
		Expect(w.send(ctx, "/create?try=b")).To(Equal(201))
	})

	It("lets a virtual clock move on between requests", func() {
		w := newWorld(wireserver.Options{})
		var statuses []int
		synctest.Test(suite, func(t *testing.T) {
			for range 2 {
				statuses = append(statuses, w.send(t.Context(), "/list"))
				time.Sleep(24 * time.Hour)
			}
		})
		Expect(statuses).To(HaveExactElements(200, 200))
	})

	It("passes a probe only if a read came with its own credentials", func(ctx context.Context) {
		w := newWorld(wireserver.Options{})
		reader := lister{list: func(ctx context.Context) { w.send(ctx, "/list") }}
		Expect(w.Probe(ctx, reader, nil)).To(Succeed())
		Expect(w.Probe(ctx, lister{list: func(context.Context) {}}, nil)).To(MatchError(ContainSubstring("did not read")))
		w.key = "another"
		Expect(w.Probe(ctx, reader, nil)).To(MatchError(ContainSubstring("did not read")))
	})
})
