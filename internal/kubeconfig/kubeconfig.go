// Package kubeconfig reads the one kubeconfig that the user has named. It never falls back to $KUBECONFIG, the home
// folder or a pod's service account.
package kubeconfig

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/machinesim/machinesim/internal/redact"
)

// Load gives the file cut down to its current context, and the way to that context's cluster.
func Load(path string) (*clientcmdapi.Config, *rest.Config, error) {
	file, err := clientcmd.LoadFromFile(path)
	if err == nil && file.CurrentContext == "" {
		err = errors.New("it has no current-context")
	}
	if err == nil {
		err = errors.Join(clientcmd.ResolveLocalPaths(file), clientcmdapi.MinifyConfig(file))
	}
	var config *rest.Config
	if err == nil {
		config, err = clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	}
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("its current context names no cluster")
	}
	if err != nil {
		// A parser's error may quote the file.
		var secrets redact.Secrets
		return nil, nil, fmt.Errorf("the kubeconfig %s: %w", path, secrets.Error(err))
	}
	return file, config, nil
}
