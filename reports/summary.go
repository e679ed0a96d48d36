package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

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
	if r.whyUnproven() != "" {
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

// whyUnproven says what voids the run, whatever its verdicts.
func (r *Report) whyUnproven() string {
	switch {
	case r.Interrupted != "":
		return "The run is incomplete: " + printableLine(r.Interrupted, maxFieldLength)
	case !r.JudgedNothing():
		return ""
	case len(r.Results) == 0:
		return "The run proves nothing: it has no results."
	}
	return "The run proves nothing: everything was skipped."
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

// tally counts results by verdict. An unexpected pass counts as Fixed alone.
type tally struct {
	Name                                               string
	Total, Pass, Fail, Error, Fixed, Warn, Known, Skip int
}

func (t *tally) add(result Result) {
	t.Total++
	switch {
	case result.UnexpectedPass != "":
		t.Fixed++
	case result.Verdict == Pass:
		t.Pass++
	case result.Verdict == Fail:
		t.Fail++
	case result.Verdict == Warn:
		t.Warn++
	case result.Verdict == KnownFailure:
		t.Known++
	case result.Verdict == Skip:
		t.Skip++
	default:
		t.Error++
	}
}

func (t *tally) words() string {
	parts := []string{fmt.Sprintf("%d passed", t.Pass)}
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	add(t.Fail, fmt.Sprintf("%d failed", t.Fail))
	add(t.Error, counted(t.Error, "error"))
	add(t.Fixed, fmt.Sprintf("%d fixed but still listed as known", t.Fixed))
	add(t.Warn, counted(t.Warn, "warning"))
	add(t.Known, counted(t.Known, "known failure"))
	add(t.Skip, fmt.Sprintf("%d skipped", t.Skip))
	return strings.Join(parts, ", ")
}

func (r *Report) total() *tally {
	total := &tally{Name: "all"}
	for _, result := range r.Results {
		total.add(result)
	}
	return total
}

// tallies counts the results in groups, sorted by name. A result whose group is "" is not counted.
func (r *Report) tallies(group func(Result) string) []*tally {
	var sorted []*tally
	byName := map[string]*tally{}
	for _, result := range r.Results {
		name := group(result)
		if name == "" {
			continue
		}
		if byName[name] == nil {
			byName[name] = &tally{Name: name}
			sorted = append(sorted, byName[name])
		}
		byName[name].add(result)
	}
	slices.SortFunc(sorted, func(a, b *tally) int { return cmp.Compare(a.Name, b.Name) })
	return sorted
}

func (r Result) suite() string {
	if suite, _, ok := strings.Cut(r.Name, "/"); ok && suite != "" {
		return Printable(suite)
	}
	return "other"
}

func (r Result) profile() string { return Printable(r.Profile) }

// urgency sorts what failed the run first, and plain passes last.
func (r *Report) urgency(result Result) int {
	if !r.Accepts(result) {
		return slices.Index([]Verdict{Fail, Error, Pass, KnownFailure, Warn, Skip}, result.Verdict)
	}
	return 10 + slices.Index([]Verdict{Warn, KnownFailure, Skip, Pass}, result.Verdict)
}

// failuresFirst returns the results by urgency, under names that tell repeats apart.
func (r *Report) failuresFirst() []Result {
	results := r.distinctResults()
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(r.urgency(a), r.urgency(b)) })
	return results
}

// distinctResults returns copies of the results, with the run's number after a name that is repeated.
func (r *Report) distinctResults() []Result {
	runs, seen := map[string]int{}, map[string]int{}
	for _, result := range r.Results {
		runs[result.Name]++
	}
	results := slices.Clone(r.Results)
	for i, result := range r.Results {
		if seen[result.Name]++; runs[result.Name] > 1 {
			results[i].Name = fmt.Sprintf("%s (run %d)", result.Name, seen[result.Name])
		}
	}
	return results
}

func (s Subject) words() string {
	return Printable(joinWords(" with defect ", joinWords(" ", s.Name, s.Version), s.Defect))
}

// setting says where and how the run took place.
func (r *Report) setting() string {
	parts := []string{r.Cluster, "", fmt.Sprintf("seed %d", r.Seed)}
	if r.Clock != "" {
		parts[1] = r.Clock + " clock"
	}
	if r.Shard != nil {
		parts = append(parts, fmt.Sprintf("shard %d/%d", r.Shard.Index, r.Shard.Count))
	}
	return Printable(joinWords(", ", parts...))
}

func (r *Report) timing() string {
	var virtual float64
	for _, result := range r.Results {
		virtual += result.VirtualSeconds
	}
	return fmt.Sprintf("%s of scenario time in %s", seconds(virtual).Round(time.Second), clockText(seconds(r.WallSeconds)))
}

// caveats says what fails the run besides its verdicts.
func (r *Report) caveats() []string {
	var caveats []string
	if why := r.whyUnproven(); why != "" {
		caveats = append(caveats, why)
	}
	if r.FailOnSkip && r.total().Skip > 0 {
		caveats = append(caveats, "Skips fail this run (--fail-on-skip).")
	}
	return caveats
}

// Summary closes a run's output: the names of what failed it, each profile's result, and the counts. It ends in a line break.
func (r *Report) Summary() string {
	const maxNames = 20
	var b textBlock
	failed := slices.DeleteFunc(r.failuresFirst(), r.Accepts)
	for _, result := range failed[:min(len(failed), maxNames)] {
		b.line("  " + strings.ToLower(result.label()) + ": " + Printable(result.Name))
	}
	if len(failed) > maxNames {
		b.line(fmt.Sprintf("  and %d more", len(failed)-maxNames))
	}
	for _, caveat := range r.caveats() {
		b.line(caveat)
	}
	if line := r.resultLine(); line != "" {
		b.line(line)
	}
	b.line(fmt.Sprintf("%s: %s; %s (%s)", r.Subject.words(), r.total().words(), r.timing(), r.setting()))
	return b.String()
}
