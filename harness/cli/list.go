package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/machinesim/machinesim/harness"
)

func newListCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:       "list [scenarios|faults|defects|invariants]",
		Short:     "Describe the built-in scenarios, faults, defects or invariants",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"scenarios", "faults", "defects", "invariants"},
		RunE: func(command *cobra.Command, args []string) error {
			write, known := map[string]func(io.Writer, []harness.Listing) error{"text": writeListings, "json": writeListingsAsJSON}[output]
			if !known {
				return badInput(fmt.Errorf("-o takes text or json, not %q", output))
			}
			listings, err := listingsOf(append(args, "scenarios")[0])
			if err != nil {
				return err
			}
			if err := write(command.OutOrStdout(), listings); err != nil {
				return harnessFailed(err)
			}
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "text", "text or json")
	return command
}

func listingsOf(what string) ([]harness.Listing, error) {
	switch what {
	case "faults":
		return harness.ListFaults(), nil
	case "defects":
		return harness.ListDefects(), nil
	case "invariants":
		return harness.ListInvariants(), nil
	case "scenarios":
		listings, err := harness.ListScenarios()
		if err != nil {
			return nil, harnessFailed(err)
		}
		return listings, nil
	}
	return nil, badInput(fmt.Errorf("list takes scenarios, faults, defects or invariants, not %q", what))
}

func writeListingsAsJSON(out io.Writer, listings []harness.Listing) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(listings)
}

func writeListings(out io.Writer, listings []harness.Listing) error {
	width := 0
	for _, listing := range listings {
		width = max(width, len(listing.Name))
	}
	var table strings.Builder
	for _, listing := range listings {
		line := fmt.Sprintf("%-*s  %s", width, listing.Name, strings.Join(strings.Fields(listing.Description), " "))
		if len(listing.Needs) > 0 {
			line += " [needs " + strings.Join(listing.Needs, ", ") + "]"
		}
		if len(listing.Fields) > 0 {
			line += " [" + strings.Join(listing.Fields, ", ") + "]"
		}
		table.WriteString(line + "\n")
	}
	_, err := io.WriteString(out, table.String())
	return err
}
