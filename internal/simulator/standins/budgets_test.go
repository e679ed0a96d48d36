package standins_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/standins"
	"github.com/machinesim/machinesim/simulator/fault"
)

// The figures follow "Specifying a Disruption Budget for your Application" in Kubernetes' documentation.
var _ = Describe("Budgets", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld()
		w.join("a-1")
	})
	atLeast := func(limit string) standins.Budget {
		return standins.Budget{Name: "min", Workload: "web", MinAvailable: ptr.To(intstr.Parse(limit))}
	}
	atMost := func(limit string) standins.Budget {
		return standins.Budget{Name: "max", Workload: "web", MaxUnavailable: ptr.To(intstr.Parse(limit))}
	}
	protect := func(kind string, replicas int, budget standins.Budget) {
		w.create(budget.Object())
		w.run(standins.Workload{Name: "web", Kind: kind, Replicas: replicas})
	}
	status := func() policyv1.PodDisruptionBudgetStatus { return all[*policyv1.PodDisruptionBudget](w)[0].Status }

	DescribeTable("let the API server grant just so many evictions", func(kind string, replicas int, budget standins.Budget, granted int, reason string) {
		protect(kind, replicas, budget)
		w.cordon("a-1")
		pods := w.pods()
		for _, pod := range pods[:granted] {
			Expect(w.evict(pod)).To(Succeed())
			w.pass(time.Minute)
		}
		Expect(w.evict(pods[granted])).To(MatchError(apierrors.IsTooManyRequests, "a 429"))
		Expect(status().Conditions).To(ConsistOf(HaveField("Reason", reason)))
		Expect(status().DisruptedPods).To(BeEmpty())
	},
		Entry("minAvailable 50% of 7 keeps 4", "Deployment", 7, atLeast("50%"), 3, policyv1.InsufficientPodsReason),
		Entry("maxUnavailable 30% of 4 rounds up to 2", "StatefulSet", 4, atMost("30%"), 2, policyv1.InsufficientPodsReason),
		Entry("maxUnavailable 0", "Deployment", 2, atMost("0"), 0, policyv1.InsufficientPodsReason),
		Entry("minAvailable 1 of bare pods", "Pod", 2, atLeast("1"), 1, policyv1.InsufficientPodsReason),
		Entry("maxUnavailable cannot count bare pods", "Pod", 2, atMost("1"), 0, policyv1.InsufficientPodsReason),
	)

	It("fail safe over a DaemonSet, which has no scale", func() {
		protect("DaemonSet", 0, atMost("1"))
		Expect(status().DisruptionsAllowed).To(BeZero())
		Expect(status().Conditions).To(ConsistOf(HaveField("Reason", policyv1.SyncFailedReason)))
	})

	It("make a pod under two of them impossible to evict", func() {
		w.create(atLeast("0").Object())
		protect("Deployment", 2, atMost("2"))
		Expect(w.evict(w.pods()[0])).To(MatchError(ContainSubstring("more than one PodDisruptionBudget")))
	})

	It("free up when the replacement is ready", func() {
		protect("Deployment", 2, atMost("1"))
		Expect(w.evict(w.pods()[0])).To(Succeed())
		w.turns(5*time.Second, func() bool { return status().DisruptionsAllowed == 1 })
	})

	It("give back after 2m an eviction whose pod was never deleted", func() {
		protect("Deployment", 2, atMost("1"))
		granted := `{"status":{"disruptionsAllowed":0,"disruptedPods":{"` + w.pods()[0].Name + `":"2030-01-01T00:01:30Z"}}}`
		Expect(w.api.Status().Patch(ctx, all[*policyv1.PodDisruptionBudget](w)[0], client.RawPatch(types.MergePatchType, []byte(granted)))).To(Succeed())
		w.turns(2*time.Minute, func() bool { return status().DisruptionsAllowed == 1 })
		Expect(status().DisruptedPods).To(BeEmpty())
	})

	It("look healthy yet allow nothing under budget-lag", func() {
		protect("Deployment", 2, atMost("1"))
		w.inject(injection.Spec{Kind: fault.BudgetLag, Delay: time.Minute})
		Expect(w.evict(w.pods()[0])).To(Succeed())
		w.pass(30 * time.Second)
		Expect(status()).To(And(HaveField("CurrentHealthy", int32(2)), HaveField("DisruptionsAllowed", int32(0)), HaveField("DisruptedPods", HaveLen(1))))
		w.turns(30*time.Second, func() bool { return status().DisruptionsAllowed == 1 })
	})
})
