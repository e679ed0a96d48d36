package defect

import (
	"context"
	"slices"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/pool"
)

// inRollouts changes the limits of a pool that has more than one set.
func inRollouts(change func(*pool.Limits)) func(parts) {
	return func(c parts) {
		limitsOf := c.Pools.Steps.Limits
		c.Pools.Steps.Limits = func(p *v1alpha1.MachineDeployment) (pool.Limits, error) {
			sound, err := limitsOf(p)
			wrong := sound
			sets := slices.DeleteFunc(c.Objects.Sets.All(), func(set *v1alpha1.MachineSet) bool { return kube.OwnerName(set, kube.PoolKind) != p.Name })
			if len(sets) > 1 {
				change(&wrong)
			}
			return either(c, sound, wrong), err
		}
	}
}

func poolDefects() []Defect {
	return []Defect{
		{"replaces-all-at-once", "Gives up every unhealthy machine when its health timeout passes.", func(c parts) {
			always(c, &c.Machines.Steps.MayReplace, true)
		}},
		{"ignores-max-unavailable", "Removes all old machines as soon as a rollout starts.",
			inRollouts(func(limits *pool.Limits) { limits.MaxUnavailable = limits.Replicas })},
		{"ignores-max-surge", "Makes all new machines as soon as a rollout starts.",
			inRollouts(func(limits *pool.Limits) { limits.MaxSurge = limits.Replicas })},
		{"rollout-scales-to-zero", "Gives every set the size zero if a rollout is over its surge limit, as after scaling down.", func(c parts) {
			plan := c.Pools.Steps.Plan
			always(c, &c.Pools.Steps.Floor, 0)
			c.Pools.Steps.Plan = func(limits pool.Limits, current pool.Size, old []pool.Size) (int, []int) {
				total := current.Replicas
				for _, size := range old {
					total += size.Replicas
				}
				if current.Replicas > 0 && total > current.Replicas && total > limits.Replicas+limits.MaxSurge && c.strikes() {
					return 0, make([]int, len(old))
				}
				return plan(limits, current, old)
			}
		}},
		{"pool-hides-failures", "Counts machines that could not be made as ready, and lists no failed ones.", func(c parts) {
			publish := c.Pools.Steps.Publish
			c.Pools.Steps.Publish = func(ctx context.Context, p *v1alpha1.MachineDeployment) error {
				if len(p.Status.FailedMachines) > 0 && c.strikes() {
					for range p.Status.FailedMachines {
						p.Status.ReadyReplicas++
					}
					p.Status.FailedMachines = nil
				}
				return publish(ctx, p)
			}
		}},
	}
}
