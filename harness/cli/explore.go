package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/harness/internal/exploration"
)

func newExploreCommand() *cobra.Command {
	var options exploration.Options
	cmd := &cobra.Command{
		Use:   "explore [FILE|DIR ...]",
		Short: "Search for runs that break an invariant",
		Long: `Search for runs that break an invariant, among scenarios that nobody wrote.

It disturbs each API write and driver call of the base scenarios in turn (the files named, or else the
embedded suites), and draws other scenarios at random. Each finding is shrunk, confirmed, and written to
--out as a scenario file that "machinesim run" fails.

Exit codes: 0 nothing was found; 1 something was, or a base fails undisturbed; 2 bad input; 3 nothing was
found, but no case was judged, the search was interrupted or the harness failed.`,
		Example: `  machinesim explore --controller mcm --budget 30m --out findings
  machinesim explore --defect leaks-nic --budget 1m
  machinesim explore my-scenario.yaml --strategy sweep`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := completeOptions(cmd, paths, &options.Options); err != nil {
				return err
			}
			search, err := exploration.Load(options)
			if err != nil {
				return badInput(err)
			}
			switch result, err := search.Run(cmd.Context()); {
			case len(result.Findings)+len(result.FailedBases) > 0:
				return exitError{exitSubjectAtFault, err}
			case err != nil || result.Errors > 0:
				return harnessFailed(err)
			}
			return nil
		},
	}
	addSubjectFlags(cmd, &options.Options)
	flags := cmd.Flags()
	flags.StringVar(&options.Strategy, "strategy", "all", "take cases by the strategy of this `NAME`: sweep, random or all")
	flags.DurationVar(&options.Budget, "budget", time.Minute, "start new cases for this `DURATION`")
	flags.IntVar(&options.MaxCases, "cases", 0, "stop after `N` cases (default: no limit)")
	flags.IntVar(&options.MaxFindings, "findings", 0, "stop after `N` findings (default: no limit)")
	options.Seed = flags.Int64("seed", 1, "decide which cases are drawn by the number `N`")
	flags.StringVar(&options.KnownFailures, "known-failures", "", "do not find again what the scenarios listed in `FILE` break")
	flags.StringVar(&options.Out, "out", "findings", "write the findings into `DIR`")
	completeRunFlags(cmd)
	return cmd
}
