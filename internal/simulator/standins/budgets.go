package standins

import (
	"cmp"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/simulator/fault"
)

// disruptionExpiry is how long a granted eviction counts against a budget if its pod is never deleted.
const disruptionExpiry = 2 * time.Minute

// lag is a budget-lag fault holding back one update.
type lag struct {
	fault *injection.Fault
	until time.Time
}

// updateBudget writes the status from which the API server decides on evictions.
func (s *StandIns) updateBudget(key string) write {
	budget := s.view.budgets[key]
	if budget == nil {
		delete(s.lags, key)
		return nil
	}
	status := s.budgetStatus(budget)
	if equality.Semantic.DeepEqual(status, budget.Status) {
		delete(s.lags, key)
		return nil
	}
	if _, held := s.lags[key]; !held {
		if late := s.config.Faults.Fire(injection.Site{}, fault.BudgetLag); late != nil {
			s.lags[key] = lag{late, s.config.Now().Add(late.Delay)}
		}
	}
	if held, ok := s.lags[key]; ok && !held.fault.Ended() && !s.agenda.reached(held.until) {
		return nil
	}
	delete(s.lags, key)
	budget = budget.DeepCopy()
	budget.Status = status
	return s.updateStatus(budget)
}

func (s *StandIns) budgetStatus(budget *policyv1.PodDisruptionBudget) policyv1.PodDisruptionBudgetStatus {
	status := *budget.Status.DeepCopy()
	condition := metav1.Condition{Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, LastTransitionTime: s.timestamp()}
	status.DisruptionsAllowed = 0
	pods := s.selectPods(budget.Namespace, budget.Spec.Selector)
	if expected, desired, err := s.budgetTargets(budget.Spec, pods); err != nil {
		if known := meta.FindStatusCondition(status.Conditions, condition.Type); known != nil && known.Reason == policyv1.SyncFailedReason {
			return status
		}
		condition.Reason, condition.Message = policyv1.SyncFailedReason, err.Error()
	} else {
		status.ObservedGeneration, status.ExpectedPods, status.DesiredHealthy = budget.Generation, int32(expected), int32(desired)
		status.CurrentHealthy, status.DisruptedPods = s.countHealthy(budget, pods)
		condition.Reason = policyv1.InsufficientPodsReason
		if spare := status.CurrentHealthy - status.DesiredHealthy; expected > 0 && spare > 0 {
			status.DisruptionsAllowed, condition.Status, condition.Reason = spare, metav1.ConditionTrue, policyv1.SufficientPodsReason
		}
	}
	condition.ObservedGeneration = status.ObservedGeneration
	meta.SetStatusCondition(&status.Conditions, condition)
	return status
}

// countHealthy leaves out the pods whose eviction was granted, and returns those that have yet to be deleted.
func (s *StandIns) countHealthy(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) (healthy int32, disrupted map[string]metav1.Time) {
	disrupted = map[string]metav1.Time{}
	for _, pod := range pods {
		granted, listed := budget.Status.DisruptedPods[pod.Name]
		if listed && pod.DeletionTimestamp == nil && !s.agenda.waited(string(pod.UID), disruptionExpiry) {
			disrupted[pod.Name] = granted
		} else if podHealthy(pod) {
			healthy++
		}
	}
	return healthy, disrupted
}

// budgetTargets rounds percentages up, for both fields. Only a whole minAvailable does without the pods' owners.
func (s *StandIns) budgetTargets(spec policyv1.PodDisruptionBudgetSpec, pods []*corev1.Pod) (expected, desired int, err error) {
	limit := cmp.Or(spec.MaxUnavailable, spec.MinAvailable)
	if limit == nil {
		return 0, 0, nil
	}
	if spec.MaxUnavailable == nil && limit.Type == intstr.Int {
		return len(pods), limit.IntValue(), nil
	}
	if expected, err = s.expectedScale(pods); err != nil {
		return 0, 0, err
	}
	desired, err = intstr.GetScaledValueFromIntOrPercent(limit, expected, true)
	if spec.MaxUnavailable != nil {
		desired = max(0, expected-desired)
	}
	return expected, desired, err
}

// expectedScale adds up the replicas of the pods' owners. Bare pods add nothing.
func (s *StandIns) expectedScale(pods []*corev1.Pod) (int, error) {
	scales := map[object]int{}
	unscalable := ""
	for _, pod := range pods {
		switch owner := s.view.controllerOf(pod).(type) {
		case *appsv1.ReplicaSet:
			if deployment, ok := s.view.controllerOf(owner).(*appsv1.Deployment); ok {
				scales[deployment] = replicas(deployment.Spec.Replicas)
			} else {
				scales[owner] = replicas(owner.Spec.Replicas)
			}
		case *appsv1.StatefulSet:
			scales[owner] = replicas(owner.Spec.Replicas)
		default:
			if metav1.GetControllerOfNoCopy(pod) != nil {
				unscalable = max(unscalable, pod.Name)
			}
		}
	}
	if unscalable != "" {
		return 0, fmt.Errorf("the controller of pod %q is gone or has no scale", unscalable)
	}
	total := 0
	for _, scale := range scales {
		total += scale
	}
	return total, nil
}
