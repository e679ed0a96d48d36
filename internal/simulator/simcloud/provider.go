package simcloud

import (
	"fmt"

	"github.com/machinesim/machinesim/simulator/cloud"
)

// UseNaming applies to the resources made from now on.
func (c *Cloud) UseNaming(naming cloud.Naming) {
	c.change(func() { c.naming = naming })
}

type plainNaming struct{}

func (plainNaming) ID(resource cloud.Resource, serial int) string {
	if resource == cloud.ResourceVolume {
		// MCM looks for a volume's id inside other text, so none may be the start of another.
		return fmt.Sprintf("vol-%06d", serial)
	}
	return fmt.Sprintf("%s-%d", resource, serial)
}

func (plainNaming) ProviderID(vm cloud.VM) string { return "sim:///" + vm.Zone + "/" + vm.ID }
func (plainNaming) NodeName(vm cloud.VM) string   { return vm.Machine }

func (plainNaming) Tags(cluster, _ string) map[string]string {
	return map[string]string{cloud.OwnerTagPrefix + cluster: "1"}
}
