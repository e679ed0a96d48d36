package testcluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/machinesim/machinesim/internal/kubeconfig"
	"github.com/machinesim/machinesim/internal/scratch"
)

// CheckKubeconfig returns the file's absolute path, if it leads anywhere.
func CheckKubeconfig(path string) (string, error) {
	if path == "" {
		return "", errors.New("--cluster kubeconfig:PATH needs a path: the default kubeconfig is never used")
	}
	if _, _, err := loadKubeconfig(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func loadKubeconfig(path string) (*clientcmdapi.Config, *rest.Config, error) {
	file, config, err := kubeconfig.Load(path)
	if err != nil {
		return nil, nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return file, config, nil
}

// openKubeconfig gives the workers a copy of the one context. They have a HOME of their own and no proxy variables,
// so the copy names the proxy, and a credential plugin is told of both.
func openKubeconfig(ctx context.Context, path string, options Options) (*Cluster, error) {
	file, config, err := loadKubeconfig(path)
	if err != nil {
		return nil, err
	}
	proxy, err := proxyFor(config)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig %s: %w", path, err)
	}
	for _, cluster := range file.Clusters {
		if proxy != nil && cluster.ProxyURL == "" {
			cluster.ProxyURL = proxy.String()
		}
	}
	for _, user := range file.AuthInfos {
		for _, name := range []string{"HOME", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"} {
			if value := os.Getenv(name); user.Exec != nil && value != "" {
				user.Exec.Env = append([]clientcmdapi.ExecEnvVar{{Name: name, Value: value}}, user.Exec.Env...)
			}
		}
	}
	dir, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	copied := filepath.Join(dir.Path, "kubeconfig")
	if err := clientcmd.WriteToFile(*file, copied); err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	return enter(ctx, &Cluster{kubeconfig: copied, release: dir.Remove}, options)
}

// proxyFor is the proxy that client-go takes from the environment, or nil.
func proxyFor(config *rest.Config) (*url.URL, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	return http.ProxyFromEnvironment(&http.Request{URL: server})
}
