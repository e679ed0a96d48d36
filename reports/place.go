package reports

import (
	"fmt"
	"slices"
)

// Place says in words how far a run had come at the end of its record: "at step 3 (line 9), wait 5m".
func (r *Record) Place() string {
	for _, entry := range slices.Backward(r.Entries) {
		switch {
		case entry.Step != nil:
			return fmt.Sprintf("at step %d (line %d), %s", entry.Step.Number, entry.Step.Line, entry.Step.Text)
		case entry.Stage == StageCleanup:
			return "in the clean-up"
		case entry.Stage == StageTeardown:
			return "in the teardown"
		}
	}
	return "in the given world"
}
