package reports

import (
	"fmt"
	"slices"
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
	for _, tally := range r.tallies(Result.profile) {
		own := slices.DeleteFunc(slices.Clone(r.Results), func(result Result) bool { return result.profile() != tally.Name })
		profiles = append(profiles, Profile{tally.Name, r.resultOf(own)})
	}
	return profiles
}

func (r *Report) resultOf(results []Result) Conformance {
	switch {
	case r.whyUnproven() != "" || slices.ContainsFunc(results, func(result Result) bool { return !r.Accepts(result) }):
		return Failed
	case len(results) == 0 || slices.ContainsFunc(results, func(result Result) bool { return result.Verdict == Skip || result.Verdict == KnownFailure }):
		return Partial
	}
	return Success
}

// resultLine is empty where it would only repeat the counts.
func (r *Report) resultLine() string {
	profiles := ""
	for _, profile := range r.Profiles() {
		profiles = joinWords(", ", profiles, fmt.Sprintf("%s: %s", profile.Name, profile.Result))
	}
	switch {
	case profiles != "":
		return fmt.Sprintf("Result: %s (%s)", r.Result(), profiles)
	case r.Result() == Partial:
		return "Result: " + string(Partial)
	}
	return ""
}
