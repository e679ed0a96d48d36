package cli

import (
	"errors"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/harness/internal/starter"
	"github.com/machinesim/machinesim/internal/printable"
)

func newInitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a test to start from",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return badInput(errors.New("say what to write: machinesim init driver DIR"))
		},
	}
	command.AddCommand(newInitDriverCommand())
	return command
}

func newInitDriverCommand() *cobra.Command {
	var config starter.Config
	command := &cobra.Command{
		Use:   "driver DIR",
		Short: "Write a Go module that runs the driver contract",
		Long: "Write a Go module that runs the driver contract against a small example driver, for you to put your own in.\n" +
			"It is a module of its own, so your driver's go.mod does not move. Nothing is overwritten,\n" +
			"and a DIR that holds Go code is refused.",
		Example: "  machinesim init driver test/contract",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			config.Dir = args[0]
			module, err := starter.Write(config)
			if err != nil {
				return badInput(err)
			}
			origin, commands := "version "+module.Version+" (if your module proxy lacks it, write the module again with --source)", "go mod tidy && go test -v"
			if module.Source != "" {
				origin, commands = "the checkout in "+module.Source+", through a replace line", "go test -v"
			}
			dir := config.Dir
			if strings.HasPrefix(dir, "-") {
				dir = "./" + dir
			}
			_, err = fmt.Fprintf(command.OutOrStdout(),
				"Wrote %s.\nThe module takes machinesim from %s.\n\n  cd %s && %s\n\nThen put your own driver in contract_test.go.\n",
				strings.Join(module.Files, ", "), printable.Line(origin), printable.Line(shellescape.Quote(dir)), commands)
			return err
		},
	}
	command.Flags().StringVar(&config.Source, "source", "", "take machinesim from the checkout in `DIR` (default: what this program was built from)")
	return command
}
