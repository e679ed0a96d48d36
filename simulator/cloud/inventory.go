package cloud

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Resource is a kind of thing in the inventory.
type Resource string

// The resources. A disk is a VM's boot disk; a volume is a pod's.
const (
	ResourceVM     Resource = "vm"
	ResourceNIC    Resource = "nic"
	ResourceDisk   Resource = "disk"
	ResourceVolume Resource = "volume"
)

// State is a VM's.
type State string

// The states.
const (
	Running State = "running"
	Stopped State = "stopped"
	Failed  State = "failed"
)

// VM is a virtual machine.
type VM struct {
	ID string
	// Serial counts the cloud's VMs from 1.
	Serial int
	// Machine is the name that it is tagged with.
	Machine              string
	ProviderID, NodeName string
	Zone                 string
	State                State
	Created              time.Time
	Tags                 map[string]string
	UserData             string
	// Uninitialized is set by the fault of that name, until an Initialize succeeds.
	Uninitialized bool
	// Stray is set if no driver made it, and Foreign if it also belongs to another cluster.
	Stray, Foreign bool
}

// Address is the VM's private IP address.
func (vm VM) Address() string {
	const hosts = 250
	return fmt.Sprintf("10.%d.%d.%d", 1+vm.Serial/hosts/hosts, vm.Serial/hosts%hosts, 4+vm.Serial%hosts)
}

// Part is a NIC or a disk that is made for a VM, and can outlive it.
type Part struct {
	Resource Resource
	ID, Name string
	// Machine is the one that it was made for.
	Machine, Zone string
	// VM is the id of the VM that it is attached to, if any.
	VM string
	// DeleteWithVM has the cloud remove it when that VM goes, however it goes.
	DeleteWithVM bool
	Foreign      bool
}

// Inventory is a copy of what exists, each list in order of creation.
type Inventory struct {
	VMs         []VM
	NICs, Disks []Part
	Volumes     []Volume
}

// Inventory shows everything, whatever the faults hide from drivers.
func (c *Cloud) Inventory() Inventory {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all Inventory
	for _, vm := range c.vms {
		all.VMs = append(all.VMs, vm.snapshot())
	}
	for _, part := range c.parts {
		if part.Resource == ResourceNIC {
			all.NICs = append(all.NICs, *part)
		} else {
			all.Disks = append(all.Disks, *part)
		}
	}
	for _, volume := range c.volumes {
		all.Volumes = append(all.Volumes, *volume)
	}
	return all
}

// ForgetGone deletes the entries of a map by id whose VM, NIC or disk no longer exists.
func ForgetGone[V any](c *Cloud, byID map[string]V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	exists := make(map[string]bool, len(c.vms)+len(c.parts))
	for _, vm := range c.vms {
		exists[vm.ID] = true
	}
	for _, part := range c.parts {
		exists[part.ID] = true
	}
	maps.DeleteFunc(byID, func(id string, _ V) bool { return !exists[id] })
}

// VMsWhere is a part of the Inventory's VMs, without the cost of copying the rest. The test must not keep or
// change a VM's tags, or call the cloud.
func (c *Cloud) VMsWhere(test func(VM) bool) []VM {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []VM
	for _, vm := range c.vms {
		if test(vm.VM) {
			found = append(found, vm.snapshot())
		}
	}
	return found
}

// VM looks one up by its id.
func (c *Cloud) VM(id string) (VM, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if vm := c.findVM(id); vm != nil {
		return vm.snapshot(), true
	}
	return VM{}, false
}

func (c *Cloud) findVM(id string) *vmRecord {
	if i := slices.IndexFunc(c.vms, func(vm *vmRecord) bool { return vm.ID == id }); i >= 0 {
		return c.vms[i]
	}
	return nil
}

func (vm *vmRecord) snapshot() VM {
	shown := vm.VM
	shown.Tags = maps.Clone(vm.Tags)
	return shown
}

// Action is what happened to a resource.
type Action string

// The actions. Only volumes report Attached and Detached.
const (
	Created  Action = "created"
	Deleted  Action = "deleted"
	Vanished Action = "vanished"
	Changed  Action = "changed"
	Attached Action = "attached"
	Detached Action = "detached"
)

// Event is a change in the inventory. For a volume, the fields after ID describe the VM concerned.
type Event struct {
	Action               Action
	Resource             Resource
	ID                   string
	Machine              string
	ProviderID, NodeName string
	Zone                 string
	State                State
	// ByDriver is set if a driver's call made the change, and not a fault, a stray VM or an attachment.
	ByDriver bool
}

func (vm VM) event(action Action, byDriver bool) Event {
	return Event{
		Action: action, Resource: ResourceVM, ID: vm.ID, Machine: vm.Machine, ProviderID: vm.ProviderID,
		NodeName: vm.NodeName, Zone: vm.Zone, State: vm.State, ByDriver: byDriver,
	}
}

func (p Part) event(action Action, byDriver bool) Event {
	return Event{Action: action, Resource: p.Resource, ID: p.ID, Machine: p.Machine, Zone: p.Zone, ByDriver: byDriver}
}
