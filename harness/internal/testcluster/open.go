// Package testcluster opens and closes the clusters that have real controllers: full, kind and kubeconfig.
// It may import controlplane, isolation, runspec, scenario and the simulator.
package testcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/machinesim/machinesim/harness/internal/dialect"
	"github.com/machinesim/machinesim/harness/internal/isolation"
	"github.com/machinesim/machinesim/harness/internal/runspec"
	"github.com/machinesim/machinesim/harness/internal/scenario"
)

// Options go with opening a cluster.
type Options struct {
	// CRDs are those of the MCM module by default.
	CRDs       []*apiextensionsv1.CustomResourceDefinition
	MachineAPI dialect.Resources
	// Progress hears about installing and creating.
	Progress io.Writer
}

// Opener opens the clusters of one run, which have controllers. It is safe for concurrent use.
type Opener struct {
	cluster runspec.Cluster
	options Options

	starting sync.Once
	kind     kindCluster
	kindErr  error
}

// NewOpener starts nothing yet. Close it.
func NewOpener(v runspec.Cluster, options Options) *Opener {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	return &Opener{cluster: v, options: options, kind: kindCluster{name: v.Place, image: v.NodeImage, keep: v.Keep, progress: options.Progress}}
}

// Open returns a cluster that is ready for a scenario.
func (o *Opener) Open(ctx context.Context) (*Cluster, error) {
	if o.cluster.Kind == runspec.Full {
		return openFull(ctx, o.options)
	}
	path, err := o.kubeconfig(ctx)
	if err != nil {
		return nil, err
	}
	cluster, err := openKubeconfig(ctx, path, o.options)
	return cluster, o.named(err)
}

// Preflight says why a scenario cannot be run safely in a shared cluster. It writes nothing there. An error means
// that no scenario can be run.
func (o *Opener) Preflight(ctx context.Context, s *scenario.Scenario) (refusal string, err error) {
	if !o.cluster.Shared() {
		return "", nil
	}
	path, err := o.kubeconfig(ctx)
	if err != nil {
		return "", err
	}
	_, config, err := loadKubeconfig(path)
	if err != nil {
		return "", err
	}
	tenant, err := isolation.Connect(ctx, config, true, o.options.MachineAPI)
	if err == nil {
		err = tenant.Preflight(ctx, s)
	}
	if errors.As(err, new(isolation.Refusal)) {
		return err.Error(), nil
	}
	return "", o.named(err)
}

// kubeconfig is the path of the file that leads to a shared cluster. A kind cluster is first made or found.
func (o *Opener) kubeconfig(ctx context.Context) (string, error) {
	if o.cluster.Kind == runspec.Kubeconfig {
		return o.cluster.Place, nil
	}
	o.starting.Do(func() {
		if o.kind.provider, o.kindErr = findKind(o.options.Progress); o.kindErr == nil {
			o.kindErr = o.named(o.kind.start(ctx))
		}
	})
	if o.kindErr != nil {
		return "", o.kindErr
	}
	return o.kind.kubeconfig(), nil
}

func (o *Opener) named(err error) error {
	if err != nil && o.cluster.Kind == runspec.Kind {
		return fmt.Errorf("the kind cluster %s: %w", o.cluster.Place, err)
	}
	return err
}

// Close follows the Stop of every cluster that was opened.
func (o *Opener) Close() error { return o.kind.stop() }
