package cloud

import (
	"cmp"
	"maps"
	"slices"

	"github.com/machinesim/machinesim/simulator/fault"
)

type vmRecord struct {
	VM
	stillborn bool
	// marks are the faults that have struck it.
	marks []*fault.Fault
}

// VMSpec describes a VM to make.
type VMSpec struct {
	Machine, Zone string
	Tags          map[string]string
	UserData      string
	// Attach holds the ids of existing Parts. Make lists those that are made with the VM.
	Attach []string
	Make   []Part
	// Stillborn makes a VM that found no room: it is Failed from the start, and takes up no capacity.
	Stillborn bool
}

// CreateVM makes a VM, even if its name is taken. The result is the VM as it was made: a fault may have
// stopped or removed it since.
func (call *Call) CreateVM(spec VMSpec) VM {
	return call.cloud.createVM(spec, VM{}, true)
}

// AddStrayVM makes a VM of the cluster, with its NIC and disk, that no driver asked for.
func (c *Cloud) AddStrayVM(machine, zone string) VM {
	return c.addUnasked(ClusterName, machine, zone)
}

// AddForeignVM makes a VM that belongs to another cluster in the same account.
func (c *Cloud) AddForeignVM(machine, zone string) VM {
	return c.addUnasked("neighbour", machine, zone)
}

func (c *Cloud) addUnasked(cluster, machine, zone string) VM {
	spec := VMSpec{Machine: machine, Zone: zone, Make: []Part{
		{Resource: ResourceNIC, DeleteWithVM: true},
		{Resource: ResourceDisk, DeleteWithVM: true},
	}}
	c.change(func() { spec.Tags = c.naming.Tags(cluster, machine) })
	return c.createVM(spec, VM{Stray: true, Foreign: cluster != ClusterName}, false)
}

func (c *Cloud) createVM(spec VMSpec, vm VM, byDriver bool) VM {
	vm.Machine, vm.Zone, vm.Tags, vm.UserData = spec.Machine, spec.Zone, maps.Clone(spec.Tags), spec.UserData
	if c.config.Forgetful {
		vm.UserData = ""
	}
	vm.State, vm.Created = Running, c.Now()
	record := &vmRecord{VM: vm, stillborn: spec.Stillborn}
	if spec.Stillborn {
		record.State = Failed
	} else if !vm.Foreign {
		c.markAtBirth(record)
	}
	c.change(func() {
		record.ID, record.Serial = c.nextID(ResourceVM)
		record.NodeName = cmp.Or(record.NodeName, c.nodeNames[vm.Machine], c.naming.NodeName(record.VM))
		record.ProviderID = c.naming.ProviderID(record.VM)
		for _, part := range c.parts {
			if slices.Contains(spec.Attach, part.ID) {
				part.VM = record.ID
			}
		}
		for _, part := range spec.Make {
			part.Machine, part.Zone, part.VM, part.Foreign = vm.Machine, vm.Zone, record.ID, vm.Foreign
			c.addPart(part, byDriver)
		}
		c.vms = append(c.vms, record)
		c.unsent = append(c.unsent, record.event(Created, byDriver))
		vm = record.snapshot()
	})
	c.FaultsChanged()
	return vm
}

// VMs lists the VMs that a read shows: all but those that read-lag still hides.
func (call *Call) VMs() []VM {
	c := call.cloud
	now := c.Now()
	var shown []VM
	for _, vm := range c.records() {
		hidden := slices.ContainsFunc(vm.marks, func(f *fault.Fault) bool {
			return f.Kind == fault.ReadLag && now.Before(vm.Created.Add(f.Delay)) && !f.Ended()
		})
		if !hidden {
			shown = append(shown, vm.VM)
		}
	}
	return shown
}

// records copies the VMs, for work that must ask the fault board and so cannot hold the lock.
func (c *Cloud) records() []vmRecord {
	c.mu.Lock()
	defer c.mu.Unlock()
	copies := make([]vmRecord, len(c.vms))
	for i, vm := range c.vms {
		copies[i] = vmRecord{vm.snapshot(), vm.stillborn, slices.Clone(vm.marks)}
	}
	return copies
}

// SetInitialized records how an attempt to initialize a VM ended.
func (call *Call) SetInitialized(id string, initialized bool) {
	call.cloud.change(func() {
		if vm := call.cloud.findVM(id); vm != nil {
			vm.Uninitialized = !initialized
		}
	})
}

// Retag replaces a VM's tags, and the machine's name that they give it.
func (call *Call) Retag(id, machine string, tags map[string]string) {
	call.cloud.change(func() {
		if vm := call.cloud.findVM(id); vm != nil {
			vm.Tags = maps.Clone(tags)
			if vm.Machine != machine {
				vm.Machine = machine
				call.cloud.unsent = append(call.cloud.unsent, vm.event(Changed, true))
			}
		}
	})
}

// DeleteVM removes a VM and the Parts that go with it, and frees its others. It says whether the VM existed.
func (call *Call) DeleteVM(id string) (existed bool) {
	call.cloud.change(func() { existed = call.cloud.removeVM(id, Deleted) })
	return existed
}

func (c *Cloud) removeVM(id string, how Action) bool {
	vm := c.findVM(id)
	if vm == nil {
		return false
	}
	byDriver := how == Deleted
	c.vms = slices.DeleteFunc(c.vms, func(other *vmRecord) bool { return other == vm })
	c.unsent = append(c.unsent, vm.event(how, byDriver))
	for _, part := range slices.Clone(c.parts) {
		if part.VM == id {
			part.VM = ""
			if part.DeleteWithVM {
				c.removePart(part, byDriver)
			}
		}
	}
	return true
}
