package engine_test

import (
	"context"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm/controllers"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/reports"
)

var _ = Describe("a restart", func() {
	const restarts = 10
	// leftBy gives the goroutines and bytes of heap that each restart in a run on MCM leaves.
	leftBy := func(text string) (goroutines, bytes int) {
		GinkgoHelper()
		measure := func() (goroutines, bytes int) {
			var memory runtime.MemStats
			runtime.GC()
			runtime.GC() // The first only ages what is in pools.
			runtime.ReadMemStats(&memory)
			return runtime.NumGoroutine(), int(memory.HeapAlloc)
		}
		runJob(jobFor(controllers.MCM(), idleMinute)) // This fills what a process keeps once.
		goroutinesBefore, bytesBefore := measure()
		Expect(runJob(jobFor(controllers.MCM(), text)).Verdict).To(Equal(reports.Pass))
		goroutines, bytes = measure()
		GinkgoWriter.Println("left in all:", goroutines-goroutinesBefore, "goroutines and", bytes-bytesBefore, "bytes")
		return (goroutines - goroutinesBefore) / restarts, (bytes - bytesBefore) / restarts
	}

	It("ends MCM's workers", func() {
		goroutines, bytes := leftBy("\ngiven: {machines: [{name: worker-1}]}" + idleSteps(strings.Repeat("  - restart: controller\n  - wait: 1m\n", restarts)))
		Expect(goroutines).To(BeNumerically("<", 20))
		Expect(bytes).To(BeNumerically("<", 512<<10))
	})

	// Each instance caches these 1.8 MB of Secrets, and the run holds them several times over.
	heavyWorld := `
given:
  machines: [{name: worker-1}]
  objects:
    - {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: &big {a: ` + strings.Repeat("x", 900_000) + `}}
    - {apiVersion: v1, kind: Secret, metadata: {name: b}, stringData: *big}`

	It("leaves nothing that holds on to the run", func() {
		_, bytes := leftBy(heavyWorld + idleSteps(strings.Repeat("  - restart: controller\n", restarts)))
		Expect(bytes).To(BeNumerically("<", 512<<10))
	})

	It("frees MCM's caches, though it dies in mid-call", func() {
		_, bytes := leftBy(heavyWorld + idleSteps(strings.Repeat("  - when: {call: list, do: [{restart: controller}]}\n  - wait: 16m\n", restarts)))
		Expect(bytes).To(BeNumerically("<", 2<<20))
	})

	It("is the last when a subject has exited too often", func() {
		starts := 0
		result := runJob(jobFor(custom(func(ctx context.Context, env subject.Environment) error {
			starts++
			_, err := kubernetes.NewForConfigOrDie(env.Target).CoreV1().Nodes().List(ctx, metav1.ListOptions{})
			return err
		}), `
steps:
  - inject: {fault: api-down}
  - restart: controller
  - expect: {cloud: {vms: 0}, throughout: 4h}`))
		Expect(result).To(And(HaveField("Verdict", reports.Error), HaveField("Reason", MatchRegexp("restarted 1000 times.*connection refused"))))
		Expect(starts).To(Equal(1 + scenario.MaxRestarts))
	})
})

func idleSteps(steps string) string { return "\nsteps:\n" + steps + "  - expect: {cloud: {vms: 1}}" }
