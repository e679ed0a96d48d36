package engine_test

import (
	"context"
	"errors"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm/controllers"
	"github.com/machinesim/machinesim/harness/internal/engine"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/reports"
)

func custom(start func(context.Context, subject.Environment) error) subject.Subject {
	return subject.Subject{Subject: reports.Subject{Name: "custom"}, Start: start}
}

const idleMinute = `
steps:
  - expect: {cloud: {vms: 0}, throughout: 1m}`

var _ = Describe("the verdict", func() {
	DescribeTable("is an error when the run proves nothing",
		func(step, reason string) {
			result := run(smallWorld + "  - " + step + "\n  - expect: {cloud: {vms: 2}}")
			Expect(result.Verdict).To(Equal(reports.Error))
			Expect(result.Reason).To(And(HavePrefix("test.yaml:9: "), ContainSubstring(reason)))
		},
		Entry("a fault that never fired", "inject: {fault: zone-exhausted}", "never fired"),
		Entry("a trigger that fired only in the clean-up", "when: {call: delete, do: [{restart: controller}]}", "never fired"),
		Entry("a step on a machine that is not there", "delete: {machine: pool-a/4}", "no machine pool-a/4"),
		Entry("a write that the server refuses", "patch: {machine: worker-1, merge: {metadata: {labels: {not a key: x}}}}", "Invalid value"),
		Entry("CEL that cannot be evaluated", `expect: {cel: "machines[0].nothing == 1", within: 1m}`, "no such key"),
	)

	It("is a pass when what never fired is optional", func() {
		Expect(run(smallWorld + `
  - inject: {fault: zone-exhausted, optional: true}
  - when: {call: delete, optional: true, do: [{restart: controller}]}
  - expect: {cloud: {vms: 2}}`).Verdict).To(Equal(reports.Pass))
	})

	It("waits for a trigger's expectations after the last step", func() {
		result := run(`
steps:
  - when: {call: create, do: [{wait: 10m}, {expect: {cloud: {vms: 1}}}]}
  - create: {machine: worker-1}
  - expect: {cloud: {vms: 0}}`)
		Expect(result.Failed).To(And(HaveField("Step", 1), HaveField("LastSeen", ContainSubstring("vms 0"))))
		Expect(result.VirtualSeconds).To(Equal(600.0))
	})

	It("is a fail at step 0 when the given world never turns healthy", func() {
		result := runJob(jobFor(custom(func(context.Context, subject.Environment) error { return nil }), smallWorld+"  - expect: {cloud: {vms: 0}}"))
		Expect(result.Verdict).To(Equal(reports.Fail))
		Expect(result.Failed.Step).To(BeZero())
	})

	DescribeTable("judges invariants after every expectation held",
		func(waiver string, verdict reports.Verdict) {
			Expect(runJob(jobFor(controllers.Reference("leaks-nic"), waiver+`
steps:
  - inject: {fault: partial-create}
  - create: {machine: worker-1}
  - delete: {machine: worker-1}
  - expect: {machine: worker-1, gone: true, within: 5m}`)).Verdict).To(Equal(verdict))
		},
		Entry("and fails a leak", "", reports.Fail),
		Entry("unless it is waived", "\nwaive: {no-leaks: it is meant to}", reports.Pass),
	)

	It("takes an exit for a crash", func() {
		result := runJob(jobFor(custom(func(context.Context, subject.Environment) error { return errors.New("no config") }), idleMinute))
		Expect(result.Failed).To(And(HaveField("Check", "no-crash"), HaveField("LastSeen", ContainSubstring("no config"))))
	})

	Describe("on a subject that spins", func() {
		spinner := custom(func(ctx context.Context, env subject.Environment) error {
			for client := kubernetes.NewForConfigOrDie(env.Target); ctx.Err() == nil; {
				_, _ = client.CoreV1().Nodes().Get(ctx, "none", metav1.GetOptions{})
			}
			return nil
		})

		It("is a fail", func() {
			Expect(runJob(jobFor(spinner, idleMinute)).Failed).To(HaveField("Check", "no-hot-loop"))
		})

		It("is no pass even with a waiver", func() {
			Expect(runJob(jobFor(spinner, "\nwaive: {no-hot-loop: let it}"+idleMinute)).Verdict).To(Equal(reports.Error))
		})
	})

	It("is an error, with the stack, when the subject stops the clock", func() {
		var held sync.Mutex
		held.Lock()
		job := jobFor(custom(func(context.Context, subject.Environment) error {
			held.Lock()
			return nil
		}), idleMinute)
		job.StallLimit = 300 * time.Millisecond
		outcome := engine.Run(suite, job)
		Expect(outcome.Dirty).To(BeTrue())
		Expect(outcome.Result.Verdict).To(Equal(reports.Error))
		Expect(outcome.Result.Log).To(ContainSubstring("verdict_test.go"))
	})
})
