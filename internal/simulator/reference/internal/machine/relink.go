package machine

import (
	"context"
	"fmt"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
)

// searchForNode deals with the reasons for which a machine may have no Node, other than that none has joined.
func (c *Controller) searchForNode(ctx context.Context, m *Machine) (acted bool, err error) {
	holder := c.objects.Nodes.Cached(m.Labels[kube.NodeLabel])
	switch {
	case m.Spec.ProviderID == "":
		return c.recoverVM(ctx, m)
	case holder != nil && holder.Spec.ProviderID != m.Spec.ProviderID && joining(m):
		return c.nameTaken(ctx, m, holder)
	default:
		return false, nil
	}
}

// recoverVM puts back a provider ID that somebody has erased. It never makes a second VM for the machine.
func (c *Controller) recoverVM(ctx context.Context, m *Machine) (bool, error) {
	if node := c.objects.NodesByMachine.First(m.Name); node != nil && node.Spec.ProviderID != "" {
		return true, c.link(ctx, m, provider.VM{ProviderID: node.Spec.ProviderID, NodeName: node.Name})
	}
	account, err := c.readAccount(ctx, m.Spec.Class.Name)
	if err != nil {
		return false, err
	}
	switch vm, failure := c.Steps.FindVM(ctx, account, m); {
	case failure != nil:
		return false, failure
	case vm.ProviderID == "":
		return false, nil
	default:
		return true, c.link(ctx, m, vm)
	}
}

// nameTaken handles a new VM that cannot register, because another VM's Node has its name.
func (c *Controller) nameTaken(ctx context.Context, m *Machine, holder *corev1.Node) (bool, error) {
	account, err := c.readAccount(ctx, m.Spec.Class.Name)
	if err != nil {
		return false, err
	}
	// The label alone is no reason to delete a VM: anyone can edit it.
	vm := c.memory(m).vm
	if vm.ProviderID != m.Spec.ProviderID || vm.NodeName == "" {
		var failure *provider.Failure
		if vm, failure = c.Steps.FindVM(ctx, account, m); failure != nil {
			return false, failure
		}
	}
	if vm.ProviderID == m.Spec.ProviderID && vm.NodeName != "" && vm.NodeName != holder.Name {
		return true, c.link(ctx, m, vm)
	}
	if holder, err = c.objects.Nodes.Read(ctx, holder.Name); err != nil || holder == nil || c.Steps.NodeOf(m) != nil {
		return true, err
	}
	if c.objects.MachinesByVM.Count(holder.Spec.ProviderID) == 0 {
		listed, failure := c.cloud.List(ctx, account)
		switch owner, alive := listed[holder.Spec.ProviderID]; {
		case failure != nil:
			return false, failure
		case owner == m.Name && c.orphans[holder.Spec.ProviderID] == nil:
			// The machine has two VMs, and the other one got there first.
			c.sweeps.AddAt(everything, c.loop.Now().Add(c.waits.Duplicates))
			return true, c.link(ctx, m, provider.VM{ProviderID: holder.Spec.ProviderID, NodeName: holder.Name})
		case !alive && holder.Labels[kube.MachineNameLabel] == m.Name:
			// An earlier machine of this name left it behind.
			return true, c.Steps.DeleteNode(ctx, holder)
		}
	}
	if vm.ProviderID != m.Spec.ProviderID && phase(m) != v1alpha1.MachineFailed {
		// The VM is not visible yet, or gone already. The creation timeout settles it.
		return false, nil
	}
	return true, c.yieldName(ctx, account, m, holder.Name)
}

// yieldName fails the machine, deletes its VM before the kubelet can take the other's Node over, and drops the link.
func (c *Controller) yieldName(ctx context.Context, account provider.Account, m *Machine, nodeName string) error {
	if phase(m) != v1alpha1.MachineFailed {
		return c.report(ctx, m, report{
			phase: v1alpha1.MachineFailed, operation: v1alpha1.MachineOperationCreate, state: v1alpha1.MachineStateFailed,
			description: fmt.Sprintf("The new VM cannot join: another VM's Node is named %s", nodeName),
		})
	}
	current, err := c.objects.Machines.Read(ctx, m.Name)
	if err != nil || current == nil || current.ResourceVersion != m.ResourceVersion {
		return err
	}
	if len(c.Steps.Suspensions(m)) == 0 {
		if failure := c.Steps.DeleteVM(ctx, account, m); failure != nil {
			return failure
		}
	}
	return c.link(ctx, m, provider.VM{ProviderID: m.Spec.ProviderID})
}
