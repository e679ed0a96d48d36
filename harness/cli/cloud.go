package cli

import (
	"errors"
	"fmt"
	"math"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/internal/simulator/apis"
	"github.com/machinesim/machinesim/internal/simulator/standalone"
	"github.com/machinesim/machinesim/internal/spelling"
)

func newCloudCommand() *cobra.Command {
	var (
		options     standalone.Options
		api, output string
	)
	names, formats := strings.Join(apis.Names(), ", "), []string{"text", "json"}
	cmd := &cobra.Command{
		Use:   "cloud --api NAME",
		Short: "Serve a simulated cloud's API on loopback",
		Long: `Serve an empty simulated cloud on loopback until interrupted, and print the environment, class and Secret
that lead a driver to it. Each request is logged to standard error. No Node joins for its VMs.`,
		Example: "  machinesim cloud --api ec2",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case api == "":
				return badInput(errors.New("--api is required: one of " + names))
			case options.Port < 0 || options.Port > math.MaxUint16:
				return badInput(fmt.Errorf("--port %d: it must be from 0 to %d", options.Port, math.MaxUint16))
			case output != "text" && output != "json":
				return badInput(spelling.Unknown("output format", output, formats))
			}
			if options.API, err = apis.Named(api); err != nil {
				return badInput(err)
			}
			// Or Go would end the process at the first line of the log after its reader has gone.
			signal.Ignore(syscall.SIGPIPE)
			options.Log = cmd.ErrOrStderr()
			served, err := standalone.Start(options)
			if err != nil {
				return harnessFailed(err)
			}
			write := served.WriteText
			if output == "json" {
				write = served.WriteJSON
			}
			if err = write(cmd.OutOrStdout()); err == nil {
				<-cmd.Context().Done()
			}
			if err := errors.Join(err, served.Close()); err != nil {
				return harnessFailed(err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&api, "api", "", "serve the API of this `NAME`: "+names)
	cmd.Flags().IntVar(&options.Port, "port", 0, "listen on port `N` of 127.0.0.1 (default: any that is free)")
	cmd.Flags().StringVar(&options.Zone, "zone", "zone-a", "put the class in the zone of this `NAME`")
	cmd.Flags().StringVarP(&output, "output", "o", "text", "print in this `FORMAT`: text or json")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api", cobra.FixedCompletions(apis.Names(), cobra.ShellCompDirectiveNoFileComp)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}
