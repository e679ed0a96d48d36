package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/machinenames"
	"github.com/machinesim/machinesim/internal/printable"
)

// named gives each machine in the text the name that scenarios call it by.
func (r account) named(text string) string { return machinenames.Aliases(r.Aliases).In(text) }

// generatedNames has a line for each machine that the text speaks of, with what the cluster and the cloud call it.
func (r account) generatedNames(text string, limit int) []string {
	generated := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(r.Aliases)) {
		generated[r.Aliases[name]] = append(generated[r.Aliases[name]], name)
	}
	machines, vms := map[string]bool{}, map[string][]string{}
	if r.Record != nil {
		for _, entry := range r.Record.Entries {
			if vm := entry.Cloud; vm != nil && vm.Resource == "vm" && vm.Action == "created" {
				vms[vm.Machine] = append(vms[vm.Machine], vm.Name())
			} else if entry.Machine != nil {
				machines[entry.Machine.Name] = true
			}
		}
	}
	var lines []string
	for _, alias := range wordsOf(text) {
		var parts []string
		for _, name := range generated[alias] {
			if machines[name] || r.Record == nil {
				parts = slices.Concat([]string{name}, parts, vms[name])
			} else {
				parts = append(parts, "Node "+name)
			}
		}
		if delete(generated, alias); parts != nil {
			lines = append(lines, printable.Short(alias+" is "+strings.Join(parts, ", "), maxEventLength))
		}
	}
	if len(lines) > limit {
		return append(slices.Sorted(slices.Values(lines[:limit])), fmt.Sprintf("%d more, in report.json", len(lines)-limit))
	}
	slices.Sort(lines)
	return lines
}
