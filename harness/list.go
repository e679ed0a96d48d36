package harness

import (
	"slices"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
	"github.com/machinesim/machinesim/harness/internal/invariant"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/internal/simulator/reference"
	"github.com/machinesim/machinesim/simulator/fault"
)

// Listing is a scenario, fault, defect or invariant.
type Listing struct {
	Name string `json:"name"`
	// Description is a scenario's or invariant's rule, or what a fault or defect does.
	Description string `json:"description"`

	// Profile, Needs and Source are a scenario's.
	Profile string   `json:"profile,omitempty"`
	Needs   []string `json:"needs,omitempty"`
	Source  string   `json:"source,omitempty"`

	// Fields are the keys that a fault takes besides times, for and optional; Required, those that it must have.
	Fields   []string `json:"fields,omitempty"`
	Required []string `json:"required,omitempty"`
}

// ListScenarios lists the built-in scenarios.
func ListScenarios() ([]Listing, error) {
	scenarios, err := mcm.Language.Embedded()
	return listEach(scenarios, func(s *scenario.Scenario) Listing {
		return Listing{Name: s.Name, Description: s.Rule, Profile: s.Profile(), Needs: s.Needs, Source: s.Source}
	}), err
}

// ListFaults lists what a scenario can inject.
func ListFaults() []Listing {
	return listEach(fault.Catalog(), func(d fault.Description) Listing {
		return Listing{Name: string(d.Kind), Description: d.Effect, Fields: slices.Concat(d.Required, d.Optional), Required: d.Required}
	})
}

// ListDefects lists the ways to break the reference controller on purpose.
func ListDefects() []Listing {
	return listEach(reference.Defects(), func(d reference.Defect) Listing { return Listing{Name: d.Name, Description: d.Description} })
}

// ListInvariants lists the rules that are checked in every scenario.
func ListInvariants() []Listing {
	return listEach(invariant.All(), func(i invariant.Invariant) Listing { return Listing{Name: i.Name, Description: i.Rule} })
}

func listEach[T any](things []T, describe func(T) Listing) []Listing {
	listings := make([]Listing, len(things))
	for i, thing := range things {
		listings[i] = describe(thing)
	}
	return listings
}
