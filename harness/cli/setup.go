package cli

import (
	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/harness"
)

func newSetupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Find or install the control plane, and say what was found",
		Long: `Look for etcd and kube-apiserver in KUBEBUILDER_ASSETS, the cache and PATH, install them into the cache
if they are missing, and start them once. "run" finds or installs them too, so this step is optional.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := harness.Setup(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr()); err != nil {
				return harnessFailed(err)
			}
			return nil
		},
	}
}
