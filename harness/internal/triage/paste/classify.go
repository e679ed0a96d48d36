package paste

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

// Classification is the category of a paste's error.
type Classification struct {
	classify.Result
	// Notes name the other categories in the paste, and what was skipped if there is none.
	Notes []string `json:"-"`
}

// Classify finds the error in a status, a paste or a bare message. Of several it takes the first that has a
// category: statuses before logs, and in a log the newest. errorCode is an MCM code for an error that states none.
func Classify(ctx context.Context, source Source, errorCode string) (Classification, error) {
	world, err := snapshot.Read(ctx, source, "")
	if err != nil {
		return Classification{}, err
	}
	var failures []snapshot.Failure
	if world.Bare != "" && !slices.ContainsFunc(world.Failures, func(f snapshot.Failure) bool { return f.Teller == snapshot.Log }) {
		failures = append(failures, snapshot.Failure{Operation: snapshot.Operation{Description: world.Bare}})
	} else {
		for _, m := range world.Machines {
			if m.Operation.State != "Successful" && m.Operation.Code+m.Operation.Description != "" {
				failures = append(failures, snapshot.Failure{Origin: m.Origin, Operation: m.Operation})
			}
		}
		failures = append(failures, mostTellingFirst(world.Failures)...)
	}
	if len(failures) == 0 && world.Bare == "" && len(world.Notes) == 0 && errorCode == "" {
		return Classification{}, ErrNothingUsable
	}

	found := Classification{Result: classify.Classify(errorCode, "")}
	seen := map[string]bool{"": true}
	for _, failure := range failures {
		code := cmp.Or(failure.Operation.Code, errorCode)
		result := classify.Classify(code, failure.Operation.Description)
		switch {
		case len(seen) == 1:
			found.Result = world.Classify(code, failure.Operation.Description)
		case !seen[result.Category]:
			found.Notes = append(found.Notes, world.Printable(fmt.Sprintf("also: %s: %s", failure.Origin, result.Category)))
		}
		seen[result.Category] = true
	}
	if found.Category == "" && len(failures) == 0 {
		found.Evidence, found.Notes = "the input holds no error", world.Notes
	}
	return found, nil
}

// maxFailures bounds how many different errors of a log are weighed.
const maxFailures = 2000

func mostTellingFirst(failures []snapshot.Failure) []snapshot.Failure {
	order := []snapshot.Teller{snapshot.PoolStatus, snapshot.GardenerStatus, snapshot.ProviderStatus, snapshot.Log, snapshot.Quotation}
	failures = slices.Clone(failures)
	slices.SortStableFunc(failures, func(a, b snapshot.Failure) int {
		return cmp.Or(slices.Index(order, a.Teller)-slices.Index(order, b.Teller), b.Time.Compare(a.Time))
	})
	return failures[:min(len(failures), maxFailures)]
}
