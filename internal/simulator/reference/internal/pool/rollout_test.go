package pool

import (
	"testing"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestPool(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "pool")
}

func rolling(replicas int32, surge, unavailable string) *v1alpha1.MachineDeployment {
	update := &v1alpha1.RollingUpdateMachineDeployment{}
	update.MaxSurge, update.MaxUnavailable = new(intstr.Parse(surge)), new(intstr.Parse(unavailable))
	return &v1alpha1.MachineDeployment{Spec: v1alpha1.MachineDeploymentSpec{Replicas: replicas, Strategy: v1alpha1.MachineDeploymentStrategy{RollingUpdate: update}}}
}

func settled(machines int) Size {
	return Size{Replicas: machines, Machines: machines, Available: machines}
}

var _ = Describe("a strategy", func() {
	DescribeTable("in numbers", func(pool *v1alpha1.MachineDeployment, limits Limits) {
		Expect(limitsOf(pool)).To(Equal(limits))
	},
		Entry("rounds surge up and unavailability down", rolling(10, "25%", "25%"), Limits{Replicas: 10, MaxSurge: 3, MaxUnavailable: 2}),
		Entry("lets one go if nothing could move", rolling(3, "0", "10%"), Limits{Replicas: 3, MaxUnavailable: 1}),
		Entry("surges by one by default", &v1alpha1.MachineDeployment{}, Limits{MaxSurge: 1}),
	)

	It("is refused if a limit is no number", func() {
		_, err := limitsOf(rolling(3, "some", "0"))
		Expect(err).To(MatchError(ContainSubstring("maxSurge")))
	})
})

var _ = Describe("a rollout", func() {
	surge := Limits{Replicas: 3, MaxSurge: 1}

	DescribeTable("takes its next step", func(limits Limits, current Size, old []Size, replicas int, oldReplicas []int) {
		next, oldNext := plan(limits, current, old)
		Expect(next).To(Equal(replicas))
		Expect(oldNext).To(Equal(oldReplicas))
	},
		Entry("removing nothing while the new machine is not available", surge, Size{1, 1, 0}, []Size{settled(3)}, 1, []int{3}),
		Entry("leaving room for a machine that still drains", surge, settled(1), []Size{{2, 3, 2}}, 1, []int{2}),
		Entry("removing the unavailable before the oldest", surge, settled(1), []Size{settled(2), {1, 1, 0}}, 1, []int{2, 0}),
		Entry("keeping the floor when it is scaled down", Limits{Replicas: 2, MaxSurge: 1}, Size{1, 1, 0}, []Size{settled(3)}, 1, []int{2}),
		Entry("recreating only once the old machines have gone", Limits{Replicas: 3, Recreate: true}, Size{}, []Size{{0, 1, 0}}, 0, []int{0}),
	)

	It("ends, and keeps to its floor and ceiling, under every small strategy", func() {
		for replicas := 1; replicas <= 6; replicas++ {
			for slack := 1; slack < 16; slack++ {
				limits := Limits{Replicas: replicas, MaxSurge: slack / 4, MaxUnavailable: slack % 4}
				current, old := 0, replicas
				for range 2 * replicas {
					next, oldNext := plan(limits, settled(current), []Size{settled(old)})
					Expect(min(current, next)+oldNext[0]).To(BeNumerically(">=", limits.Floor()), "%+v", limits)
					Expect(next+old).To(BeNumerically("<=", replicas+limits.MaxSurge), "%+v", limits)
					current, old = next, oldNext[0]
				}
				Expect([]int{current, old}).To(Equal([]int{replicas, 0}), "%+v", limits)
			}
		}
	})
})
