// Package shards describes the parts of a split run, and joins their reports. Of this module it imports reports and helpers for text.
package shards

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/reports"
)

// New describes part index of count, given the names of all the scenarios before they were split.
func New(index, count int, allNames []string) *reports.Shard {
	names := slices.Compact(slices.Sorted(slices.Values(allNames)))
	hash := sha256.Sum256([]byte(strings.Join(names, "\n")))
	return &reports.Shard{Index: index, Count: count, Scenarios: len(names), Selection: hex.EncodeToString(hash[:8])}
}
