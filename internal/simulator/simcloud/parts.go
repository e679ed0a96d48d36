package simcloud

import (
	"slices"

	"github.com/machinesim/machinesim/simulator/cloud"
)

func (call *driverCall) CreatePart(part cloud.Part) cloud.Part {
	part.VM, part.Foreign = "", false
	call.cloud.change(func() { part = call.cloud.addPart(part, true) })
	return part
}

func (call *driverCall) DeletePart(id string) (existed bool) {
	c := call.cloud
	c.change(func() {
		if i := slices.IndexFunc(c.parts, func(p *cloud.Part) bool { return p.ID == id }); i >= 0 {
			c.removePart(c.parts[i], true)
			existed = true
		}
	})
	return existed
}

func (call *driverCall) SetDeleteWithVM(id string, deleteWithVM bool) {
	call.cloud.change(func() {
		for _, part := range call.cloud.parts {
			if part.ID == id {
				part.DeleteWithVM = deleteWithVM
			}
		}
	})
}

func (call *driverCall) Parts(resource cloud.Resource) []cloud.Part {
	call.cloud.mu.Lock()
	defer call.cloud.mu.Unlock()
	var parts []cloud.Part
	for _, part := range call.cloud.parts {
		if part.Resource == resource {
			parts = append(parts, *part)
		}
	}
	return parts
}

func (c *Cloud) addPart(part cloud.Part, byDriver bool) cloud.Part {
	part.ID, _ = c.nextID(part.Resource)
	kept := part
	c.parts = append(c.parts, &kept)
	c.unsent = append(c.unsent, partEvent(part, Created, byDriver))
	return part
}

func (c *Cloud) removePart(part *cloud.Part, byDriver bool) {
	c.parts = slices.DeleteFunc(c.parts, func(other *cloud.Part) bool { return other == part })
	c.unsent = append(c.unsent, partEvent(*part, Deleted, byDriver))
}
