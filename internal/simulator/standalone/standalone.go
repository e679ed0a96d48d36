// Package standalone serves a simulated cloud with no harness around it, for a driver that is run by hand.
// It imports internal/scratch, simulator/wire, and what those do.
package standalone

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"
	machinev1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/machinesim/machinesim/internal/scratch"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/internal/simulator/wireserver"
	"github.com/machinesim/machinesim/simulator/wire"
)

// Options say what to serve. Only API is required.
type Options struct {
	API wire.API
	// Port is on loopback. Zero picks a free one.
	Port int
	// Zone is the class's, zone-a by default.
	Zone string
	// Log gets a line for each request, unless it falls 1,000 lines behind.
	Log io.Writer
}

// Cloud is a cloud that is being served, with all that a driver needs to use it.
type Cloud struct {
	API string `json:"api"`
	URL string `json:"url"`
	// Environment holds NAME=value pairs. The driver should inherit little else.
	Environment []string                `json:"environment"`
	Class       *machinev1.MachineClass `json:"class"`
	Secret      *corev1.Secret          `json:"secret"`

	close func() error
}

// Start serves an empty cloud on the real clock, until Close.
func Start(options Options) (*Cloud, error) {
	dir, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	server, err := wireserver.StartAt(options.API, options.Port, dir.Path)
	if err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	log := startLog(cmp.Or(options.Log, io.Discard))
	simulated := simcloud.New(simcloud.Config{Forgetful: true})
	server.Serve(simulated, wireserver.Options{Forgetful: true, Observe: log.add})
	meta := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "machinesim"}
	provider, spec := server.Class(meta.Name, cmp.Or(options.Zone, "zone-a"))
	return &Cloud{
		API: server.Describe().Name, URL: server.URL(), Environment: server.Variables(),
		close: sync.OnceValue(func() error {
			defer log.flush()
			return errors.Join(server.Close(), dir.Remove())
		}),
		Class: &machinev1.MachineClass{
			TypeMeta:   metav1.TypeMeta{APIVersion: machinev1.SchemeGroupVersion.String(), Kind: "MachineClass"},
			ObjectMeta: meta, Provider: provider, ProviderSpec: runtime.RawExtension{Raw: spec},
			SecretRef: &corev1.SecretReference{Namespace: meta.Namespace, Name: meta.Name},
		},
		Secret: &corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: meta, Data: server.Secret(simulated.IssueCredentials(meta.Name)),
		},
	}, nil
}

// Close ends the cloud, and all that is in it.
func (c *Cloud) Close() error { return c.close() }

// WriteJSON prints the exported fields.
func (c *Cloud) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(c)
}

// WriteText prints a shell command that starts a driver, and then the manifests.
func (c *Cloud) WriteText(out io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# Serving %s at %s. Start your driver like this, so that it finds no real account:\n\n", c.API, c.URL)
	text.WriteString("env -i PATH=\"$PATH\" \\\n")
	for _, variable := range c.Environment {
		fmt.Fprintf(&text, "  %s \\\n", shellescape.Quote(variable))
	}
	text.WriteString("  YOUR-COMMAND\n\n# Give it this class and Secret:\n")
	for _, object := range []any{c.Class, c.Secret} {
		manifest, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "---\n%s", manifest)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
