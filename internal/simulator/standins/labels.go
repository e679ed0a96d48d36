package standins

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// LabelSimulated is "true" on every Node that a simulated kubelet registers, and on what a real controller makes
	// for a scenario. It is also the key of the taint that Nodes have under Config.Shared.
	LabelSimulated = "machinesim.io/simulated"
	// LabelMachine and LabelPool name, on a Node, the Machine and the pool that its VM was made for.
	LabelMachine = "machinesim.io/machine"
	LabelPool    = "machinesim.io/pool"
	// LabelWorkload names, on a pod, its Workload.
	LabelWorkload = "machinesim.io/workload"

	// StorageClassCloud gives a claim a disk of the simulated cloud, and StorageClassNFS a share that needs
	// no attachment. Neither needs a StorageClass object.
	StorageClassCloud = "machinesim-cloud"
	StorageClassNFS   = "machinesim-nfs"

	// SchedulerName is the stand-in's under Config.Shared.
	SchedulerName = "machinesim"
)

// SharedNodeLabels keep a Node out of the cluster's load balancers, and out of the count by which Kubernetes decides
// whether to evict from the real Nodes that are not Ready.
func SharedNodeLabels() map[string]string {
	return map[string]string{"node.kubernetes.io/exclude-disruption": "true", corev1.LabelNodeExcludeBalancers: "true"}
}

// labelValue shortens a name that is too long for a label, keeping it distinct.
func labelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return fmt.Sprintf("%.52s-%.5x", name, sha256.Sum256([]byte(name)))
}
