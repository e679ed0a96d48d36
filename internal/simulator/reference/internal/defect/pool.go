package defect

import (
	"context"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/machine"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/pool"
)

func noFloor(*v1alpha1.MachineSet) int { return 0 }

func poolDefects() []Defect {
	return []Defect{
		{"replaces-all-at-once", "Gives up every unhealthy machine when its health timeout passes.", func(c parts) {
			c.Machines.Steps.MayReplace = func(*machine.Machine) bool { return true }
		}},
		{"ignores-max-unavailable", "Removes all old machines as soon as a rollout starts.", func(c parts) {
			limitsOf := c.Pools.Steps.Limits
			c.Pools.Steps.Limits = func(p *v1alpha1.MachineDeployment) (pool.Limits, error) {
				limits, err := limitsOf(p)
				limits.MaxUnavailable = limits.Replicas
				return limits, err
			}
		}},
		{"rollout-scales-to-zero", "Gives every set the size zero if a rollout is over its surge limit, as after scaling down.", func(c parts) {
			plan := c.Pools.Steps.Plan
			c.Pools.Steps.Floor = noFloor
			c.Pools.Steps.Plan = func(limits pool.Limits, current pool.Size, old []pool.Size) (int, []int) {
				total := current.Replicas
				for _, size := range old {
					total += size.Replicas
				}
				if current.Replicas > 0 && total > current.Replicas && total > limits.Replicas+limits.MaxSurge {
					return 0, make([]int, len(old))
				}
				return plan(limits, current, old)
			}
		}},
		{"pool-hides-failures", "Counts machines that could not be made as ready, and lists no failed ones.", func(c parts) {
			publish := c.Pools.Steps.Publish
			c.Pools.Steps.Publish = func(ctx context.Context, p *v1alpha1.MachineDeployment) error {
				for range p.Status.FailedMachines {
					p.Status.ReadyReplicas++
				}
				p.Status.FailedMachines = nil
				return publish(ctx, p)
			}
		}},
	}
}
