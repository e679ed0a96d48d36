package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of machinesim and of the MCM built into it",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { _, _ = fmt.Fprintln(cmd.OutOrStdout(), version()) },
	}
}

// version needs no linker flags: the go command records the tag or commit that it builds from.
func version() string {
	own, mcm := "unknown", "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		own = cmp.Or(build.Main.Version, own)
		for _, module := range build.Deps {
			if module.Path == "github.com/gardener/machine-controller-manager" {
				mcm = cmp.Or(module.Replace, module).Version
			}
		}
	}
	return fmt.Sprintf("machinesim %s (machine-controller-manager %s, %s, %s/%s)", own, mcm, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
