package explore

import (
	"fmt"
	"hash/fnv"
	"iter"

	"github.com/machinesim/machinesim/internal/mcmkeys"
	"github.com/machinesim/machinesim/reports"
)

// statesOf yields a number for each situation in a record: a thing that happened to a machine, together with
// the condition that the machine was in. Names and times are left out, so there are only so many.
func statesOf(record *reports.Record) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		conditions := map[string]string{}
		for _, entry := range record.Entries {
			machine, event := eventOf(entry)
			if event == "" {
				continue
			}
			if !yield(hashOf(conditions[machine], event)) {
				return
			}
			if entry.Machine != nil {
				conditions[machine] = event
			}
		}
	}
}

func eventOf(entry reports.Entry) (machine, event string) {
	switch {
	case entry.Machine != nil:
		m := entry.Machine
		return m.Name, fmt.Sprint(m.Phase, m.Operation, m.State, m.ErrorCode, m.Deleting, m.Gone,
			m.ProviderID != "", m.Labels["node"] != "", m.Labels[mcmkeys.ForceLabel] != "", m.Pool != "")
	case entry.Call != nil:
		return entry.Call.Machine, entry.Call.Op + entry.Call.Code
	case entry.Request != nil:
		r := entry.Request
		return r.Machine, fmt.Sprint(entry.Actor, r.Verb, r.Resource, r.Status)
	case entry.Cloud != nil:
		return entry.Cloud.Machine, entry.Cloud.Action + entry.Cloud.Resource
	case entry.Fault != nil:
		return entry.Fault.Machine, entry.Fault.Kind + entry.Fault.Change
	}
	return "", ""
}

func hashOf(parts ...any) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, parts...)
	// The low bits of FNV are poorly mixed, and shards are chosen by remainder.
	return hash.Sum64() >> 16
}
