package testcluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/machinesim/machinesim/harness/internal/isolation"
	"github.com/machinesim/machinesim/internal/controlplane"
)

// missingCRDs only reads. A CRD that is there is never changed, so one that would drop part of a subject's writes is refused.
func missingCRDs(ctx context.Context, config *rest.Config, tenant *isolation.Tenant, needed []*apiextensionsv1.CustomResourceDefinition) (missing []*apiextensionsv1.CustomResourceDefinition, err error) {
	if len(needed) == 0 {
		needed = controlplane.PinnedCRDs()
	}
	client, err := crdclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	var kinds []schema.GroupKind
	for _, crd := range needed {
		switch present, err := client.CustomResourceDefinitions().Get(ctx, crd.Name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err):
			missing, kinds = append(missing, crd), append(kinds, schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind})
		case err != nil:
			return nil, fmt.Errorf("reading the CRD %s: %w", crd.Name, err)
		case present.DeletionTimestamp != nil:
			return nil, isolation.Refusal(fmt.Sprintf("its CRD %s is being deleted", crd.Name))
		default:
			if lacks := lackOf(present, crd); lacks != "" {
				return nil, isolation.Refusal(fmt.Sprintf("its CRD %s lacks %s; update the CRD, or delete it so that the run installs its own", crd.Name, lacks))
			}
		}
	}
	if len(missing) == 0 {
		return nil, nil
	}
	return missing, tenant.AdmitKinds(ctx, kinds...)
}

// lackOf names the first thing that the needed CRD has and the present one has not.
func lackOf(present, needed *apiextensionsv1.CustomResourceDefinition) string {
	for _, want := range needed.Spec.Versions {
		i := slices.IndexFunc(present.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == want.Name && v.Served })
		if i < 0 {
			return "the version " + want.Name
		}
		have := present.Spec.Versions[i]
		var none apiextensionsv1.CustomResourceSubresources
		switch wanted, had := ptr.Deref(want.Subresources, none), ptr.Deref(have.Subresources, none); {
		case wanted.Status != nil && had.Status == nil:
			return "the subresource status"
		case wanted.Scale != nil && had.Scale == nil:
			return "the subresource scale"
		case want.Schema != nil && have.Schema != nil:
			if field := missingField(have.Schema.OpenAPIV3Schema, want.Schema.OpenAPIV3Schema, ""); field != "" {
				return "the field " + field
			}
		}
	}
	return ""
}

func missingField(have, want *apiextensionsv1.JSONSchemaProps, path string) string {
	keepsUnknown := ptr.Deref(have.XPreserveUnknownFields, false)
	if ptr.Deref(want.XPreserveUnknownFields, false) && !keepsUnknown && len(want.Properties) == 0 {
		return path + ".*"
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		had, known := have.Properties[name]
		switch wanted := want.Properties[name]; {
		case path == "" && slices.Contains([]string{"apiVersion", "kind", "metadata"}, name):
		case !known && !keepsUnknown:
			return path + "." + name
		case known:
			if field := missingField(&had, &wanted, path+"."+name); field != "" {
				return field
			}
		}
	}
	var inItems, inValues string
	if want.Items != nil && want.Items.Schema != nil && have.Items != nil && have.Items.Schema != nil {
		inItems = missingField(have.Items.Schema, want.Items.Schema, path+"[]")
	}
	if want.AdditionalProperties != nil && have.AdditionalProperties == nil && !keepsUnknown {
		inValues = path + ".*"
	}
	return cmp.Or(inItems, inValues)
}
