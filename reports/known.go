package reports

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// KnownFailures is the content of a known-failures file.
type KnownFailures []KnownEntry

// KnownEntry says where a scenario is known to fail, and why.
type KnownEntry struct {
	Name string
	// Check and Step must equal a Failure's.
	Check  string
	Step   int
	Reason string
	// Flaky says that it may also pass.
	Flaky bool
	// File and Line say where the entry stands.
	File string
	Line int
}

func (k KnownEntry) covers(failure Failure) bool {
	return k.Check == failure.Check && k.Step == failure.Step
}

func (k KnownEntry) place() string { return fmt.Sprintf("%s:%d", k.File, k.Line) }

// Lists says whether a scenario has an entry.
func (k KnownFailures) Lists(name string) bool {
	return slices.ContainsFunc(k, func(entry KnownEntry) bool { return entry.Name == name })
}

// Apply returns the result as the list judges it. A Fail or Warn becomes a KnownFailure if each of its broken
// checks is listed, with its step. If nothing else is wrong, an entry that is not flaky and did not fail sets
// UnexpectedPass. A Skip or an Error says nothing about the list, and is left as it is.
func (k KnownFailures) Apply(result Result) Result {
	entries := slices.DeleteFunc(slices.Clone(k), func(entry KnownEntry) bool { return entry.Name != result.Name })
	failures := result.failures()
	broke := (result.Verdict == Fail || result.Verdict == Warn) && len(failures) > 0
	if len(entries) == 0 || !broke && result.Verdict != Pass {
		return result
	}

	var reasons []string
	for _, failure := range failures {
		i := slices.IndexFunc(entries, func(entry KnownEntry) bool { return entry.covers(failure) })
		if i < 0 {
			result.KnownReason = fmt.Sprintf("%s lists %s at step %d, but no entry lists %s at step %d",
				entries[0].place(), entries[0].Check, entries[0].Step, failure.Check, failure.Step)
			return result
		}
		if !slices.Contains(reasons, entries[i].Reason) {
			reasons = append(reasons, entries[i].Reason)
		}
	}
	if broke {
		result.Verdict, result.KnownReason = KnownFailure, joinWords("; ", reasons...)
	}
	for _, entry := range entries {
		if !entry.Flaky && !slices.ContainsFunc(failures, entry.covers) {
			result.UnexpectedPass = fmt.Sprintf("%s lists %s at step %d as a known failure, but it did not fail: "+
				"remove the entry, or mark it flaky", entry.place(), entry.Check, entry.Step)
			break
		}
	}
	return result
}

// CheckNames refuses entries whose scenario or check does not exist, since those could never match.
// A nil list is not checked. CheckExpect is always valid.
func (k KnownFailures) CheckNames(scenarios, checks []string) error {
	var problems []error
	for _, entry := range k {
		if scenarios != nil && !slices.Contains(scenarios, entry.Name) {
			problems = append(problems, fmt.Errorf("%s: no scenario is named %q", Printable(entry.place()), entry.Name))
		}
		if checks != nil && entry.Check != CheckExpect && !slices.Contains(checks, entry.Check) {
			problems = append(problems, fmt.Errorf("%s: unknown check %q; it is %s or one of %s",
				Printable(entry.place()), entry.Check, CheckExpect, strings.Join(checks, ", ")))
		}
	}
	return errors.Join(problems...)
}
