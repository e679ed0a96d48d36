//go:build !mcmsource

package controlplane

import (
	mcm "github.com/gardener/machine-controller-manager/kubernetes"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// PinnedCRDs are those of the MCM module.
func PinnedCRDs() []*apiextensionsv1.CustomResourceDefinition { return mcm.CRDs }
