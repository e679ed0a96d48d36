package explore

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/cloud"
)

// symptom is a breach without its names, numbers and times: the invariant, and the kind of event that broke it.
type symptom struct{ check, event string }

func symptomOf(breach reports.Failure, record *reports.Record) symptom {
	found := symptom{check: breach.Check}
	if record == nil || breach.Entry >= len(record.Entries) {
		return found
	}
	switch entry := record.Entries[breach.Entry]; {
	case entry.Write != nil:
		found.event = fmt.Sprint(entry.Write.Declaration())
	case entry.Request != nil:
		found.event = entry.Request.Verb + " " + entry.Request.Resource
	case entry.Call != nil:
		found.event = entry.Call.Op
	case entry.Cloud != nil && entry.Cloud.During != nil:
		found.event = entry.Cloud.During.Op
	case entry.Crash != nil:
		found.event = strings.Join(codeLine.FindAllString(entry.Crash.Stack, crashDepth), " ")
	case entry.Stage != "":
		found.event = strings.Join(kindsLeft(record.Entries[:breach.Entry]), " ")
	}
	return found
}

// A crash is told by the innermost lines of code in its stack, of which the first few are the runtime's and a handler's.
var codeLine = regexp.MustCompile(`\S+\.go:\d+`)

const crashDepth = 10

// kindsLeft lists the kinds of things that exist after these entries.
func kindsLeft(entries []reports.Entry) []string {
	type thing struct{ kind, name string }
	exists := map[thing]bool{}
	for _, entry := range entries {
		switch {
		case entry.Pool != nil:
			exists[thing{"pool", entry.Pool.Name}] = !entry.Pool.Gone
		case entry.Machine != nil:
			exists[thing{"machine", entry.Machine.Name}] = !entry.Machine.Gone
		case entry.Node != nil:
			exists[thing{"node", entry.Node.Name}] = !entry.Node.Gone
		case entry.Cloud != nil && entry.Cloud.Resource != string(cloud.ResourceVolume):
			action := simcloud.Action(entry.Cloud.Action)
			exists[thing{entry.Cloud.Resource, entry.Cloud.ID}] = action != simcloud.Deleted && action != simcloud.Vanished
		}
	}
	kinds := map[string]bool{}
	for one, left := range exists {
		if left {
			kinds[one.kind] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}
