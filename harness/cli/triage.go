package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/machinesim/machinesim/harness/internal/triage/paste"
	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/redact"
)

// sourceFlags are how import and validate are pointed at a live cluster.
type sourceFlags struct {
	kubeconfig, targetKubeconfig, namespace string
}

func (f *sourceFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "read the cluster of this file's current context; nothing is written to it")
	cmd.Flags().StringVar(&f.targetKubeconfig, "target-kubeconfig", "", "the cluster with the Nodes, if it is not the one with the Machines")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "only the Machines of this namespace (default all)")
}

func (f *sourceFlags) source(cmd *cobra.Command, paths []string) (paste.Source, error) {
	source := paste.Source{Paths: paths, Stdin: cmd.InOrStdin(), Namespace: f.namespace}
	var err error
	switch {
	case f.kubeconfig == "" && f.targetKubeconfig != "":
		return source, errors.New("--target-kubeconfig needs --kubeconfig, for the cluster with the Machines")
	case f.kubeconfig == "":
		return source, nil
	case len(paths) > 0:
		return source, errors.New("give files or --kubeconfig, not both")
	case f.targetKubeconfig != "":
		if source.Target, err = readNamedKubeconfig(f.targetKubeconfig); err != nil {
			return source, err
		}
	}
	source.Control, err = readNamedKubeconfig(f.kubeconfig)
	return source, err
}

// readNamedKubeconfig never falls back to $KUBECONFIG, the home folder or a pod's service account.
func readNamedKubeconfig(path string) (*rest.Config, error) {
	file, err := clientcmd.LoadFromFile(path)
	if err == nil {
		err = clientcmd.ResolveLocalPaths(file)
	}
	// A parser's error may quote the file.
	var secrets redact.Secrets
	if err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", path, secrets.Error(err))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("its current context names no cluster")
	}
	if err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", path, secrets.Error(err))
	}
	return config, nil
}

// stdinIfPiped stands in for a missing argument, unless the command would then wait for typing.
func stdinIfPiped(paths []string) []string {
	if len(paths) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		return []string{"-"}
	}
	return paths
}

// sourceFailed gives the exit code for an error from reading a source.
func sourceFailed(err error) error {
	printable := errors.New(printable.Lines(err.Error()))
	if errors.Is(err, paste.ErrCluster) || errors.Is(err, context.Canceled) {
		return harnessFailed(printable)
	}
	return badInput(printable)
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		cmd.PrintErrln(note)
	}
}

// findingFormat is the value of -o for classify and validate.
type findingFormat string

func (f *findingFormat) String() string { return string(*f) }
func (f *findingFormat) Type() string   { return "text|json" }

func (f *findingFormat) Set(value string) error {
	if value != "text" && value != "json" {
		return errors.New("must be text or json")
	}
	*f = findingFormat(value)
	return nil
}

func (f *findingFormat) print(out io.Writer, finding any, asText func() error) error {
	var err error
	if *f == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(finding)
	} else {
		err = asText()
	}
	if err != nil {
		return harnessFailed(err)
	}
	return nil
}
