package defect

import (
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/machine"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
)

// creationDefects concern VMs, their Nodes, and which machine they belong to.
func creationDefects() []Defect {
	return []Defect{
		{"never-links-node", "Never finds a machine's Node.", func(c parts) {
			c.Machines.Steps.NodeOf = func(*machine.Machine) *corev1.Node { return nil }
		}},
		{"adopts-stale-node", "Links a machine to any Node of the right name, whatever its provider ID.", func(c parts) {
			c.Machines.Steps.NodeOf = func(m *machine.Machine) *corev1.Node {
				node := c.Objects.Nodes.Cached(m.Labels[kube.NodeLabel]).DeepCopy()
				if node != nil {
					node.Spec.ProviderID = m.Spec.ProviderID
				}
				return node
			}
		}},
		{"creates-without-looking", "Creates a VM without asking whether the machine has one.", func(c parts) {
			c.Machines.Steps.FindVM = func(context.Context, provider.Account, *machine.Machine) (provider.VM, *provider.Failure) {
				return provider.VM{}, nil
			}
		}},
		{"trusts-lagging-status", "Creates a VM again if the cloud does not show the new one yet.", func(c parts) {
			create := c.Machines.Steps.CreateVM
			c.Machines.Steps.CreateVM = func(ctx context.Context, a provider.Account, m *machine.Machine) (provider.VM, *provider.Failure) {
				vm, failure := create(ctx, a, m)
				if seen, _ := c.Cloud.Find(ctx, a, m); failure == nil && seen.ProviderID == "" {
					c.Loop.Sleep(c.Waits.Short)
					return create(ctx, a, m)
				}
				return vm, failure
			}
		}},
		{"deletes-during-create", "Deletes a machine while a call to create its VM is still under way.", deletesDuringCreate},
		{"panics-on-short-name", "Cuts a bootstrap token's id from the last five bytes of any name.", func(c parts) {
			create := c.Machines.Steps.CreateVM
			c.Machines.Steps.CreateVM = func(ctx context.Context, a provider.Account, m *machine.Machine) (provider.VM, *provider.Failure) {
				a.Secret.Data["tokenID"] = []byte(m.Name[len(m.Name)-5:])
				return create(ctx, a, m)
			}
		}},
		{"skips-initialization", "Calls a machine ready for its Node without initializing the VM.", func(c parts) {
			c.Machines.Steps.InitializeVM = func(context.Context, provider.Account, *machine.Machine) *provider.Failure { return nil }
		}},
		{"collects-with-empty-cache", "Takes a failure to read the Machines for proof that there are none.", func(c parts) {
			send := c.Objects.Machines.Send
			c.Objects.Machines.Send = func(ctx context.Context, request kube.Request) ([]byte, error) {
				switch reply, err := send(ctx, request); {
				case err == nil || request.Method != http.MethodGet:
					return reply, err
				case request.List:
					return []byte("{}"), nil
				default:
					return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "machines"}, request.Name)
				}
			}
		}},
		{"collects-both-duplicates", "Takes each of two VMs with one machine's name for the other's duplicate.", collectsBothDuplicates},
		{"never-collects-orphans", "Leaves VMs that have no Machine running.", func(c parts) {
			c.Machines.Steps.IsOrphan = func(string, map[string]string) bool { return false }
		}},
		{"failed-read-means-gone", "Checks each VM at start, and deletes the machine if the check fails for any reason.", failedReadMeansGone},
	}
}

func deletesDuringCreate(c parts) {
	create := c.Machines.Steps.CreateVM
	c.Machines.Steps.CreateVM = func(ctx context.Context, a provider.Account, m *machine.Machine) (provider.VM, *provider.Failure) {
		var vm provider.VM
		var failure *provider.Failure
		returned := false
		c.Loop.Go(func() {
			vm, failure = create(ctx, a, m)
			returned = true
		})
		for !returned {
			if current := c.Objects.Machines.Cached(m.Name); current == nil || current.DeletionTimestamp != nil {
				return provider.VM{}, provider.Decode(context.Canceled)
			}
			c.Loop.Sleep(c.Waits.Tick)
		}
		return vm, failure
	}
}

func collectsBothDuplicates(c parts) {
	isOrphan, condemned := c.Machines.Steps.IsOrphan, map[string]bool{}
	c.Machines.Steps.IsOrphan = func(providerID string, listed map[string]string) bool {
		for other, name := range listed {
			if other != providerID && name == listed[providerID] {
				condemned[providerID] = true
			}
		}
		return condemned[providerID] || isOrphan(providerID, listed)
	}
}

func failedReadMeansGone(c parts) {
	pass, checked := c.Machines.Steps.Pass, map[string]bool{}
	c.Machines.Steps.Pass = func(ctx context.Context, name string) (time.Time, error) {
		m, first := c.Objects.Machines.Cached(name), !checked[name]
		checked[name] = true
		if first && m != nil && m.Spec.ProviderID != "" {
			if account, err := c.Machines.Account(m.Spec.Class.Name); err == nil {
				if vm, _ := c.Cloud.Find(ctx, account, m); vm.ProviderID == "" {
					return time.Time{}, c.Objects.Machines.Delete(ctx, m)
				}
			}
		}
		return pass(ctx, name)
	}
}
