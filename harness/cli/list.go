package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

func newListCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:       "list [scenarios|faults|defects|invariants]",
		Short:     "Describe the built-in scenarios, faults, defects or invariants",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"scenarios", "faults", "defects", "invariants"},
		RunE: func(command *cobra.Command, args []string) error {
			write, known := map[string]func(io.Writer, []listing) error{"text": writeListings, "json": writeListingsAsJSON}[output]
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

func listingsOf(what string) ([]listing, error) {
	switch what {
	case "faults":
		return listFaults(), nil
	case "defects":
		return listDefects(), nil
	case "invariants":
		return listInvariants(), nil
	case "scenarios":
		listings, err := listScenarios()
		if err != nil {
			return nil, harnessFailed(err)
		}
		return listings, nil
	}
	return nil, badInput(fmt.Errorf("list takes scenarios, faults, defects or invariants, not %q", what))
}

func writeListingsAsJSON(out io.Writer, listings []listing) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(listings)
}

func writeListings(out io.Writer, listings []listing) error {
	width := 0
	for _, entry := range listings {
		width = max(width, len(entry.Name))
	}
	var table strings.Builder
	for _, entry := range listings {
		line := fmt.Sprintf("%-*s  %s", width, entry.Name, strings.Join(strings.Fields(entry.Description), " "))
		if len(entry.Needs) > 0 {
			line += " [needs " + strings.Join(entry.Needs, ", ") + "]"
		}
		if len(entry.Fields) > 0 {
			line += " [" + strings.Join(entry.Fields, ", ") + "]"
		}
		table.WriteString(line + "\n")
	}
	_, err := io.WriteString(out, table.String())
	return err
}
