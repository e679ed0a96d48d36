package standins

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/simulator/fault"
)

// mountVolumes is the kubelet's report of the volumes that its pods use. Until one leaves it, it is not detached.
func (s *StandIns) mountVolumes(name string) write {
	node, kubelet := s.view.nodes[name], s.kubeletOf(name)
	if node == nil || kubelet == nil {
		return nil
	}
	var inUse []corev1.UniqueVolumeName
	for _, pod := range s.view.podsIn(s.view.podsOnNode[name]) {
		volumes, _ := s.volumesOf(pod)
		for _, volume := range volumes {
			if volume.Spec.CSI != nil && !podFinished(pod) {
				inUse = append(inUse, uniqueName(volume))
			}
		}
	}
	for _, unique := range node.Status.VolumesInUse {
		if !slices.Contains(inUse, unique) && s.view.nodesListing[string(unique)].has(name) && s.detachStuck(kubelet, unique) {
			inUse = append(inUse, unique)
		}
	}
	slices.Sort(inUse)
	if inUse = slices.Compact(inUse); slices.Equal(inUse, node.Status.VolumesInUse) {
		return nil
	}
	node = node.DeepCopy()
	node.Status.VolumesInUse = inUse
	return s.updateStatus(node)
}

// detachStuck is asked when a volume should leave a VM. Once struck, the volume stays until that fault ends.
func (s *StandIns) detachStuck(h *host, unique corev1.UniqueVolumeName) bool {
	key := h.key + " " + string(unique)
	if !standing(s.stuck[key]) {
		s.stuck[key] = s.config.Faults.Fire(h.site(), fault.DetachStuck)
	}
	return s.stuck[key] != nil
}

func (s *StandIns) volumesPresent(pod *corev1.Pod, node *corev1.Node) bool {
	volumes, bound := s.volumesOf(pod)
	return bound && !slices.ContainsFunc(volumes, func(volume *corev1.PersistentVolume) bool {
		return volume.Spec.CSI != nil && !s.view.nodesListing[string(uniqueName(volume))].has(node.Name)
	})
}
