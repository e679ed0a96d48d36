package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/internal/comparison"
	"github.com/machinesim/machinesim/internal/reportdir"
	"github.com/machinesim/machinesim/reports"
)

func newCompareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare DIR DIR",
		Short: "Show the verdicts that differ between two runs",
		Long: `Compare the --out folders of two runs of the same scenarios, such as on two clusters.

Exit codes: 0 no verdict differs; 1 some do; 2 bad input; 3 every scenario was skipped.`,
		Example:           "  machinesim report compare out/envtest out/full",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if reportdir.SameFile(dirs[0], dirs[1]) {
				return badInput(fmt.Errorf("%q and %q are one run, which can only agree with itself", dirs[0], dirs[1]))
			}
			first, firstErr := reports.Read(dirs[0])
			second, secondErr := reports.Read(dirs[1])
			if err := errors.Join(firstErr, secondErr); err != nil {
				return badInput(err)
			}
			compared, err := comparison.Of(first, second)
			if err != nil {
				return badInput(err)
			}
			_, _ = fmt.Fprint(cmd.OutOrStdout(), compared.Text())
			switch {
			case len(compared.Different) > 0:
				return exitError{code: exitSubjectAtFault}
			case compared.Same == 0:
				return harnessFailed(errors.New("no scenario ran both times"))
			}
			return nil
		},
	}
}
