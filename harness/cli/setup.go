package cli

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/internal/controlplane"
	"github.com/machinesim/machinesim/internal/printable"
)

func newSetupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Find or install the control plane, and say what was found",
		Long: `Look for etcd and kube-apiserver in KUBEBUILDER_ASSETS, the cache and PATH, install them into the cache
if they are missing, and start them once. "run" finds or installs them too, so this step is optional.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := setUp(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr()); err != nil {
				return harnessFailed(err)
			}
			return nil
		},
	}
}

func setUp(ctx context.Context, out, progress io.Writer) error {
	binaries, err := controlplane.Find(ctx, progress)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "Found in %s:\n", binaries.Origin)
	for _, name := range []string{controlplane.APIServer, controlplane.Etcd} {
		version, err := binaries.Version(ctx, name)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", name, printable.Line(version), printable.Line(binaries.Paths[name]))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	began := time.Now()
	plane, err := controlplane.Start(ctx, controlplane.Options{Binaries: binaries})
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "The control plane works: it was ready in %.1fs.\n", time.Since(began).Seconds())
	return plane.Stop()
}
