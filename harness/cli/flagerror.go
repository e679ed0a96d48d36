package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/machinesim/machinesim/internal/spelling"
)

// suggestFlag does for a misspelt flag what cobra does for a misspelt command.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return spelling.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
}
