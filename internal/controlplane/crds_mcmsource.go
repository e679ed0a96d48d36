//go:build mcmsource

package controlplane

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// PinnedCRDs has none in a worker that is built against a checkout of MCM, since not every checkout has them as
// a Go package. The worker's parent reads them from the checkout's files, and installs them.
func PinnedCRDs() []*apiextensionsv1.CustomResourceDefinition { return nil }
