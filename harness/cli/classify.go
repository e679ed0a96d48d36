package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/harness/internal/triage/paste"
)

func newClassifyCommand() *cobra.Command {
	format := findingFormat("text")
	var code string
	cmd := &cobra.Command{
		Use:     "classify [FILE|-]",
		Short:   "Give the Gardener error code for a status, a paste or a bare message",
		Example: "  kubectl get machine NAME -o yaml | machinesim classify\n  echo 'VcpuLimitExceeded' | machinesim classify -o json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if code != "" && codes.StringToCode(code).String() != code {
				return fmt.Errorf("--code %q is not an MCM code, such as Internal or ResourceExhausted", code)
			}
			if paths = stdinIfPiped(paths); len(paths) == 0 {
				return errors.New("name a file, or pipe the error in")
			}
			found, err := paste.Classify(cmd.Context(), paste.Source{Paths: paths, Stdin: cmd.InOrStdin()}, code)
			if errors.Is(err, paste.ErrNothingUsable) {
				err = fmt.Errorf("%w. Give it an error message, or the output of: kubectl get machine NAME -o yaml", err)
			}
			if err != nil {
				return sourceFailed(err)
			}
			printNotes(cmd, found.Notes)
			return format.print(cmd.OutOrStdout(), found, func() error {
				answer := map[bool]string{true: "yes", false: "no"}
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "category    %s\nuser error  %s\nretryable   %s\nevidence    %s\n",
					cmp.Or(found.Category, "none"), answer[found.UserError], answer[found.Retryable], found.Evidence)
				return err
			})
		},
	}
	cmd.Flags().VarP(&format, "output", "o", "output format")
	cmd.Flags().StringVar(&code, "code", "", "the MCM code that came with a bare message")
	return cmd
}
