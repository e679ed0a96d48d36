package provider

import (
	"slices"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
)

// keepNodeNames gives Nodes their machines' names, as the language promises, in a scenario that may rely on
// that. In any other, they get the names that the cloud gives them.
func keepNodeNames(s *scenario.Scenario, c *simcloud.Cloud) {
	if spellsOutNodes(s) {
		for _, machine := range machinesOf(s) {
			c.SetNodeName(machine.Name, machine.Name)
		}
	}
}

// spellsOutNodes says whether a scenario can refer to a Node other than by its machine: in a manifest, a patch, an
// expression, or by its name.
func spellsOutNodes(s *scenario.Scenario) bool {
	found := len(s.Given.Objects) > 0 || slices.ContainsFunc(machinesOf(s), func(m scenario.Machine) bool { return m.NodeName != "" })
	scenario.Walk(s.Steps, func(step *scenario.Step) {
		target, _ := step.Target()
		found = found || step.Apply != nil || step.Patch != nil || target.IsKind("Node") || step.When != nil && step.When.Match != "" ||
			step.Expect != nil && (scenario.Target{Object: step.Expect.Object}.IsKind("Node") || celUses(step.Expect, "nodes", "pods"))
	})
	return found
}

func celUses(expect *scenario.Expect, variables ...string) bool {
	if expect.CEL == "" {
		return false
	}
	// The parser has refused one that does not compile.
	expression, err := scenario.CompileCEL(expect.CEL)
	return err == nil && slices.ContainsFunc(variables, expression.Uses)
}

func machinesOf(s *scenario.Scenario) []scenario.Machine {
	machines := slices.Clone(s.Given.Machines)
	scenario.Walk(s.Steps, func(step *scenario.Step) {
		if step.Create != nil && step.Create.Machine != nil {
			machines = append(machines, *step.Create.Machine)
		}
	})
	return machines
}
