package trial

import (
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/wireserver"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
)

const (
	bootstrapToken = "m4ch1n.e5s1mc0ntr4ct00k"
	userData       = "#!/bin/sh\njoin --token " + bootstrapToken + "\n"
)

// secretFor makes a Secret as MCM passes it, with only Data, and learns what in it must not be shown.
func (t *Trial) secretFor(credentials cloud.Credentials) *corev1.Secret {
	made := &corev1.Secret{Data: t.world.server.Secret(credentials)}
	made.Data[userDataKey] = []byte(userData)
	if t.setup.EditSecret != nil {
		t.setup.EditSecret(made)
	}
	t.secrets.add(credentials.Key, made)
	return made
}

// RotateCredentials makes the credentials in use expire, and returns a caller with new ones.
func (t *Trial) RotateCredentials() Caller {
	t.Inject(injection.Spec{Kind: fault.CredentialsExpired})
	rotated := t.MCM
	rotated.secret = t.secretFor(t.world.cloud.IssueCredentials(className))
	return rotated
}

// PlantHostCredentials puts a second key to the simulated cloud where the vendor's SDK looks for its host's.
// The function that it returns says whether the driver has used that key, or asked the metadata service for one.
func (t *Trial) PlantHostCredentials() (used func() bool) {
	decoy := t.world.cloud.IssueCredentials("host")
	variables, err := t.world.server.HostCredentials(decoy)
	if err != nil {
		t.Inconclusive("planting the host's credentials: " + err.Error())
	}
	if len(variables) == 0 {
		t.Skip("this API names no place where its SDK looks for the host's credentials")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		// The isolation's end removes it.
		if err := os.Setenv(name, value); err != nil {
			t.Inconclusive("planting the host's credentials: " + err.Error())
		}
	}
	return func() bool {
		return slices.ContainsFunc(t.world.session.Exchanges(), func(exchange wireserver.Exchange) bool {
			return exchange.KeyID == decoy.KeyID || strings.Contains(exchange.URL, "/instance/service-accounts/")
		})
	}
}
