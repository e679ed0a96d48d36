package worker

import (
	"os"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/machinesim/machinesim/internal/redact"
)

// LearnKubeconfig adds the credentials in a kubeconfig, and in the files that it names. What cannot be read is
// reported by whoever tries to use it.
func LearnKubeconfig(secrets *redact.Secrets, path string) {
	file, err := clientcmd.LoadFromFile(path)
	if err != nil || clientcmd.ResolveLocalPaths(file) != nil {
		return
	}
	for _, cluster := range file.Clusters {
		secrets.AddLabelled(cluster.Server + " " + cluster.ProxyURL)
	}
	for _, user := range file.AuthInfos {
		token, _ := os.ReadFile(user.TokenFile)
		key, _ := os.ReadFile(user.ClientKey)
		for _, value := range []string{user.Token, string(token), user.Password, string(user.ClientKeyData), string(key)} {
			secrets.Add("credential", value)
		}
		if user.AuthProvider != nil {
			for name, value := range user.AuthProvider.Config {
				secrets.Add(name, value)
			}
		}
		if user.Exec != nil {
			secrets.AddArguments(user.Exec.Args)
			for _, variable := range user.Exec.Env {
				secrets.AddArguments([]string{variable.Name + "=" + variable.Value})
			}
		}
	}
}
