package venue

import (
	"context"
	"io"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Options go with opening a cluster.
type Options struct {
	// CRDs are those of the MCM module by default.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Progress hears about installing and creating.
	Progress io.Writer
}

// Opener opens the clusters of one run, at a venue that has controllers. It is safe for concurrent use.
type Opener struct {
	venue   Venue
	options Options

	starting sync.Once
	kind     kindCluster
	kindErr  error
}

// NewOpener starts nothing yet. Close it.
func NewOpener(v Venue, options Options) *Opener {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	return &Opener{venue: v, options: options, kind: kindCluster{name: v.Place, image: v.NodeImage}}
}

// Open returns a cluster that is ready for a scenario.
func (o *Opener) Open(ctx context.Context) (*Cluster, error) {
	switch o.venue.Cluster {
	case Full:
		return openFull(ctx, o.options)
	case Kubeconfig:
		return openKubeconfig(ctx, o.venue.Place, o.options)
	}
	o.starting.Do(func() {
		if o.kind.provider, o.kindErr = findKind(); o.kindErr == nil {
			o.kindErr = o.kind.start(ctx, o.venue.Keep, o.options)
		}
	})
	if o.kindErr != nil {
		return nil, o.kindErr
	}
	return openKubeconfig(ctx, o.kind.kubeconfig(), o.options)
}

// Close follows the Stop of every cluster that was opened.
func (o *Opener) Close() error { return o.kind.stop() }
