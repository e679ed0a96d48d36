// Package machinenames gives a pool's machine one name for people to read: the one that a scenario calls it by.
// Of this module it imports only reports.
package machinenames

import (
	"regexp"

	"github.com/machinesim/machinesim/reports"
)

// word is as much text as could be one object's name.
var word = regexp.MustCompile(`[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?`)

// Aliases maps generated names, of machines and of their Nodes, to names such as "pool-a/1".
type Aliases map[string]string

// Of finds a record's. aliasOf gives nothing for a machine that no pool owns.
func Of(record *reports.Record, aliasOf func(machine string) string) Aliases {
	aliases, seen := Aliases{}, map[string]bool{}
	nodesOf, machinesOn := map[string]map[string]bool{}, map[string]map[string]bool{}
	link := func(links map[string]map[string]bool, from, to string) {
		if links[from] == nil {
			links[from] = map[string]bool{}
		}
		links[from][to] = true
	}
	for _, entry := range record.Entries {
		if m := entry.Machine; m != nil && !seen[m.Name] {
			// A machine that the scenario has named keeps that name, also once a pool adopts it.
			seen[m.Name] = true
			if alias := aliasOf(m.Name); alias != "" && entry.Actor != reports.ActorScenario {
				aliases[m.Name] = alias
			}
		} else if vm := entry.Cloud; vm != nil && vm.Resource == "vm" && vm.NodeName != "" {
			link(nodesOf, vm.Machine, vm.NodeName)
			link(machinesOn, vm.NodeName, vm.Machine)
		}
	}
	for machine, nodes := range nodesOf {
		for node := range nodes {
			// Two Nodes of one machine, or two machines of one Node, must stay apart.
			if alias := aliases[machine]; alias != "" && len(nodes) == 1 && len(machinesOn[node]) == 1 && !seen[node] {
				aliases[node] = alias
			}
		}
	}
	if len(aliases) == 0 {
		return nil
	}
	return aliases
}

// In replaces each generated name that stands in the text as a whole word.
func (a Aliases) In(text string) string {
	if len(a) == 0 {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(name string) string {
		if alias, ok := a[name]; ok {
			return alias
		}
		return name
	})
}
