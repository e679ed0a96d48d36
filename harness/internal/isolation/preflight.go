package isolation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/internal/simulator/standins"
)

// Preflight refuses a scenario whose file shows that it could reach what is not the run's. It only reads, and uses
// up the tenant. What shows only later, such as the outcome of a patch, is refused at that write.
func (t *Tenant) Preflight(ctx context.Context, s *scenario.Scenario) error {
	p := preflight{Tenant: t, kinds: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(t.typed.Discovery()))}
	machines := slices.Clone(s.Given.Machines)
	var targets []scenario.Target
	for _, given := range s.Given.Objects {
		p.add(given)
	}
	scenario.Walk(s.Steps, func(step *scenario.Step) {
		switch {
		case step.Apply != nil:
			p.add(*step.Apply)
		case step.Create != nil && step.Create.Machine != nil:
			machines = append(machines, *step.Create.Machine)
		}
		if target, has := step.Target(); has {
			targets = append(targets, target)
		}
	})
	refused := func(kind, name string, why error) error {
		return fmt.Errorf("%s: refusing %s %s in a shared cluster: %w", s.File, kind, name, why)
	}
	for _, m := range p.manifests {
		if err := p.admit(ctx, m); err != nil {
			return refused(m.GetKind(), m.GetName(), err)
		}
	}
	for _, machine := range machines {
		if err := t.refuseForeign(ctx, nodes, cmp.Or(machine.NodeName, machine.Name)); err != nil {
			return refused("the Node of the machine", machine.Name, err)
		}
	}
	for _, target := range targets {
		if kind, name := target.KindAndName(); kind != "" {
			if err := p.refuseForeignName(ctx, schema.GroupVersionResource{Resource: strings.ToLower(kind)}, name); err != nil {
				return refused(kind, name, err)
			}
		}
	}
	return nil
}

type preflight struct {
	*Tenant
	kinds meta.RESTMapper
	// manifests are confined, and defined holds the kinds of the CRDs among them.
	manifests []manifest
	defined   []schema.GroupKind
}

func (p *preflight) add(written scenario.Manifest) {
	m := manifest{(&unstructured.Unstructured{Object: written}).DeepCopy()}
	Confine(m.Unstructured, true)
	p.manifests = append(p.manifests, m)
	if m.GetKind() == "CustomResourceDefinition" {
		p.defined = append(p.defined, schema.GroupKind{Group: text(m.Object, "spec", "group"), Kind: text(m.Object, "spec", "names", "kind")})
	}
}

func (p *preflight) admit(ctx context.Context, m manifest) error {
	if slices.Contains(p.defined, m.kind()) {
		return nil
	}
	resource, _ := meta.UnsafeGuessKindToResource(m.GroupVersionKind())
	if inspect, err := p.MustInspect(resource.GroupResource()); !inspect {
		return err
	}
	for _, claim := range m.claims() {
		if class := storageClassOf(claim); class != nil && !p.hasVolumeFor(class) {
			return Refusal("only the cluster's own storage could serve its claim; without a storageClassName or volumeName it gets a simulated disk")
		}
	}
	p.privatize(resource, m.Object)
	return cmp.Or(p.refuseForeignName(ctx, resource, m.GetName()), p.Admit(ctx, m.Unstructured))
}

func (p *preflight) hasVolumeFor(class any) bool {
	return class == standins.StorageClassCloud || class == standins.StorageClassNFS ||
		slices.ContainsFunc(p.manifests, func(m manifest) bool { return m.kind() == volumeKind && storageClassOf(m.Object) == class })
}

// refuseForeignName has nothing to say of a namespaced object, which is in a twin, or of a kind that is yet to be defined.
func (p *preflight) refuseForeignName(ctx context.Context, partial schema.GroupVersionResource, name string) error {
	kind, err := p.kinds.KindFor(partial)
	if meta.IsNoMatchError(err) {
		return nil
	} else if err != nil {
		return err
	}
	mapping, err := p.kinds.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil || mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		return err
	}
	return p.refuseForeign(ctx, mapping.Resource, name)
}
