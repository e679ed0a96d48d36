package defect

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/machine"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
)

func unlessSuspensionIsWaived(waived func(parts, *machine.Machine) bool) func(parts) {
	return func(c parts) {
		c.Machines.Steps.Suspensions = func(m *machine.Machine) []machine.Suspension {
			if waived(c, m) {
				return nil
			}
			return machine.Suspensions(m)
		}
	}
}

// deletionDefects concern what follows the drain.
func deletionDefects() []Defect {
	return []Defect{
		{"ignores-suspension", "Deletes a VM although its deletion is suspended.",
			unlessSuspensionIsWaived(func(parts, *machine.Machine) bool { return true })},
		{"force-overrides-suspension", "Deletes a suspended machine's VM if the deletion is forced.",
			unlessSuspensionIsWaived(func(_ parts, m *machine.Machine) bool { return kube.Forced(m) })},
		{"pool-deletion-skips-suspension", "Deletes a suspended machine's VM if its whole pool is being deleted.",
			unlessSuspensionIsWaived(func(c parts, m *machine.Machine) bool {
				pool := c.Objects.PoolOf(m)
				return pool != nil && pool.DeletionTimestamp != nil
			})},
		{"suspension-needs-owner", "Ignores a suspension that names no owner.", func(c parts) {
			c.Machines.Steps.Suspensions = func(m *machine.Machine) []machine.Suspension {
				return slices.DeleteFunc(machine.Suspensions(m), func(s machine.Suspension) bool { return s.Owner == "" })
			}
		}},
		{"leaks-nic", "Skips the driver's deletion if it finds no VM, which leaves a NIC or a disk behind.", func(c parts) {
			deleteVM := c.Machines.Steps.DeleteVM
			c.Machines.Steps.DeleteVM = func(ctx context.Context, a provider.Account, m *machine.Machine) *provider.Failure {
				if vm, failure := c.Cloud.Find(ctx, a, m); failure == nil && vm.ProviderID == "" {
					return nil
				}
				return deleteVM(ctx, a, m)
			}
		}},
		{"detaches-before-deleting", "Deletes no VM until its disks are detached, even if they cannot be.", func(c parts) {
			c.Drainer.Steps.Detach = func(context.Context, string) {}
			deleteVM := c.Machines.Steps.DeleteVM
			c.Machines.Steps.DeleteVM = func(ctx context.Context, a provider.Account, m *machine.Machine) *provider.Failure {
				if c.Objects.AttachmentsByNode.Count(m.Labels[kube.NodeLabel]) > 0 {
					return provider.Decode(errors.New("cannot detach the VM's data disks"))
				}
				return deleteVM(ctx, a, m)
			}
		}},
		{"leaves-node", "Deletes a machine's VM, but not its Node.", func(c parts) {
			c.Machines.Steps.DeleteNode = func(context.Context, *corev1.Node) error { return nil }
		}},
	}
}
