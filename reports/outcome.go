package reports

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/machinesim/machinesim/internal/printable"
)

// Conformance is the result of a profile or of a whole run, in the words of Gateway API's conformance reports.
type Conformance string

// The results.
const (
	// Success means that every scenario ran, and none failed.
	Success Conformance = "success"
	// Partial means that nothing failed but known failures, and that there are such, or skips.
	Partial Conformance = "partial"
	// Failed means that something makes the exit code other than 0.
	Failed Conformance = "failure"
)

// Profile sums up the results of one profile.
type Profile struct {
	Name   string      `json:"name"`
	Result Conformance `json:"result"`
}

// Result is that of the whole run. It is Failed exactly if the exit code is not 0.
func (r *Report) Result() Conformance { return r.resultOf(r.Results) }

// Profiles lists, by name, those that the run has results for. A run that is incomplete or judged nothing fails them all.
func (r *Report) Profiles() []Profile {
	profiles := []Profile{}
	byName := map[string][]Result{}
	for _, result := range r.Results {
		if result.Profile != "" {
			name := printable.Line(result.Profile)
			byName[name] = append(byName[name], result)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		profiles = append(profiles, Profile{name, r.resultOf(byName[name])})
	}
	return profiles
}

func (r *Report) resultOf(results []Result) Conformance {
	switch {
	case r.Interrupted != "" || r.JudgedNothing() || slices.ContainsFunc(results, func(result Result) bool { return !r.Accepts(result) }):
		return Failed
	case len(results) == 0 || slices.ContainsFunc(results, func(result Result) bool { return result.Verdict == Skip || result.Verdict == KnownFailure }):
		return Partial
	}
	return Success
}

// The exit codes of a run. 2 is for bad input, which leaves no report.
const (
	exitOK             = 0
	exitSubjectAtFault = 1
	exitProvesNothing  = 3
)

// ExitCode is 3 if the run was interrupted or judged nothing, or if any result is an Error; else 1 if any is a Fail,
// an unexpected pass or, with FailOnSkip, a Skip; else 0.
func (r *Report) ExitCode() int {
	code := exitOK
	if r.Interrupted != "" || r.JudgedNothing() {
		code = exitProvesNothing
	}
	for _, result := range r.Results {
		code = max(code, r.exitCodeOf(result))
	}
	return code
}

// Accepts says whether a result leaves the exit code as it is.
func (r *Report) Accepts(result Result) bool { return r.exitCodeOf(result) == exitOK }

// JudgedNothing says that the run is void, since it has no results or only skips. A known failure is a judgement: it
// shows that the subject breaks just what is listed. One shard of several is never void, but their merge may be.
func (r *Report) JudgedNothing() bool {
	return (r.Shard == nil || r.Shard.Count == 1) &&
		!slices.ContainsFunc(r.Results, func(result Result) bool { return result.Verdict != Skip || r.FailOnSkip })
}

func (r *Report) exitCodeOf(result Result) int {
	switch result.Verdict {
	case Pass, KnownFailure, Warn, Skip:
		if result.UnexpectedPass != "" || result.Verdict == Skip && r.FailOnSkip {
			return exitSubjectAtFault
		}
		return exitOK
	case Fail:
		return exitSubjectAtFault
	}
	// A verdict that is missing or unknown must not count as a pass.
	return exitProvesNothing
}

// NeedsAttention says whether the result deserves its whole story in a run's output, and not just a line.
func (r Result) NeedsAttention() bool {
	return r.UnexpectedPass != "" || r.Verdict != Pass && r.Verdict != Skip && r.Verdict != KnownFailure
}

// Failures lists every broken check, the first one first.
func (r Result) Failures() []Failure {
	if r.Failed == nil {
		return nil
	}
	return append([]Failure{*r.Failed}, r.AlsoFailed...)
}

// MarshalJSON adds the run's result and its profiles. They follow from the rest, so a report that was stored
// without them has them too.
func (r *Report) MarshalJSON() ([]byte, error) {
	type fields Report
	return json.Marshal(struct {
		fields
		Result   Conformance `json:"result"`
		Profiles []Profile   `json:"profiles"`
		Results  []Result    `json:"results"`
	}{fields(*r), r.Result(), r.Profiles(), r.Results})
}
