// Package paste makes sense of what people paste into bug reports: objects, fragments, tables and logs. Import
// turns it into a draft scenario, and Classify into an error category. It may import classify, redact, the
// snapshot reader and the scenario language.
package paste

import (
	"context"
	"errors"
	"fmt"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

// Source says what to read. Its fields are Paths (files, folders, and "-" for the reader Stdin), or else
// Control and Target (*rest.Config: the clusters with the Machines and, if it is another, the Nodes); and Namespace.
type Source = snapshot.Source

var (
	// ErrCluster is in the chain of an error that a live cluster caused.
	ErrCluster = snapshot.ErrCluster
	// ErrNothingUsable says that the source holds nothing to work from.
	ErrNothingUsable = errors.New("found nothing usable")
)

// Draft is a scenario made from a paste.
type Draft struct {
	// Scenario is the file, with comments. The paste's names are replaced in it.
	Scenario []byte
	// Notes say what was read, skipped and assumed, one line each.
	Notes []string
}

// Import drafts a scenario for the machine of that name or, with none, for the one that is worst off. The draft
// stages a fault that explains the state, and expects what should have followed. With ErrNothingUsable, it still has Notes.
func Import(ctx context.Context, source Source, machine string) (Draft, error) {
	world, err := snapshot.Read(ctx, source, machine)
	if err != nil {
		return Draft{}, err
	}
	draft := Draft{Notes: world.Notes}
	chosen, others := chooseCase(world, machine)
	if chosen == nil && machine != "" {
		return draft, fmt.Errorf("%w about a machine called %q", ErrNothingUsable, machine)
	}
	if chosen == nil {
		return draft, ErrNothingUsable
	}

	story := tell(chosen)
	draft.Notes = append(draft.Notes, world.Printable(fmt.Sprintf("chose: %s: %s", chosen.origin, story.seen)))
	if others > 0 {
		draft.Notes = append(draft.Notes, fmt.Sprintf("skipped: %d more in trouble; name a machine to draft its scenario", others))
	}
	for _, assumption := range story.assumptions {
		draft.Notes = append(draft.Notes, "assumed: "+assumption)
	}
	draft.Scenario = story.render()
	if _, err := mcm.Language.Parse("draft", draft.Scenario); err != nil {
		return draft, fmt.Errorf("the draft does not lint, which is a bug in machinesim: %w", err)
	}
	return draft, nil
}
