package pool

import (
	"fmt"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Limits are a pool's strategy in numbers.
type Limits struct {
	Replicas, MaxSurge, MaxUnavailable int
	Recreate                           bool
}

// Floor is the least number of machines that must stay available.
func (l Limits) Floor() int { return max(l.Replicas-l.MaxUnavailable, 0) }

// Size is how a set stands.
type Size struct {
	// Replicas is how many it is asked for, and Machines how many it has, those on their way out included.
	Replicas, Machines, Available int
}

func limitsOf(pool *v1alpha1.MachineDeployment) (Limits, error) {
	limits := Limits{Replicas: int(max(pool.Spec.Replicas, 0))}
	switch strategy := pool.Spec.Strategy; strategy.Type {
	case v1alpha1.RecreateMachineDeploymentStrategyType:
		limits.Recreate = true
		return limits, nil
	case v1alpha1.RollingUpdateMachineDeploymentStrategyType, "":
		rolling := ptr.Deref(strategy.RollingUpdate, v1alpha1.RollingUpdateMachineDeployment{})
		surge, err := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(rolling.MaxSurge, intstr.FromInt32(1)), limits.Replicas, true)
		if err != nil {
			return limits, fmt.Errorf("maxSurge: %w", err)
		}
		unavailable, err := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(rolling.MaxUnavailable, intstr.FromInt32(0)), limits.Replicas, false)
		if err != nil {
			return limits, fmt.Errorf("maxUnavailable: %w", err)
		}
		limits.MaxSurge, limits.MaxUnavailable = max(surge, 0), max(unavailable, 0)
		if limits.MaxSurge+limits.MaxUnavailable == 0 {
			// Otherwise nothing could ever move.
			limits.MaxUnavailable = 1
		}
		return limits, nil
	default:
		return limits, fmt.Errorf("the strategy %s is not supported", strategy.Type)
	}
}

// plan returns the next replicas of the current set and of the old ones, which are given oldest first.
func plan(limits Limits, current Size, old []Size) (int, []int) {
	next := make([]int, len(old))
	oldReplicas, oldMachines, oldAvailable := 0, 0, 0
	for i, size := range old {
		next[i] = size.Replicas
		oldReplicas += size.Replicas
		oldMachines += size.Machines
		oldAvailable += min(size.Available, size.Replicas)
	}
	if limits.Recreate {
		if oldReplicas+oldMachines > 0 {
			return 0, make([]int, len(old))
		}
		return limits.Replicas, next
	}

	// Old machines go as new ones become available, and those that are not available themselves go first.
	available := min(current.Available, current.Replicas, limits.Replicas)
	removable := oldReplicas + available - limits.Floor()
	for i, size := range old {
		n := max(min(removable, size.Replicas-size.Available), 0)
		next[i], removable = next[i]-n, removable-n
	}
	removable = min(removable, oldAvailable+available-limits.Floor())
	kept, present := 0, 0
	for i, size := range old {
		n := max(min(removable, next[i]), 0)
		next[i], removable = next[i]-n, removable-n
		kept, present = kept+next[i], present+max(next[i], size.Machines)
	}

	// As in MCM, a machine that is still draining takes up room. It is no reason to take back a new one.
	ceiling := limits.Replicas + limits.MaxSurge
	replicas := max(min(current.Replicas, ceiling-kept), ceiling-present, available)
	return min(replicas, limits.Replicas), next
}
