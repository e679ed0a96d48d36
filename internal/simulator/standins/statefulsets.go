package standins

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// scaleStatefulSet keeps one pod of each ordinal. A terminating pod keeps its name, so it is replaced only when gone.
func (s *StandIns) scaleStatefulSet(key string) write {
	statefulSet := s.view.statefulSets[key]
	if statefulSet == nil || statefulSet.DeletionTimestamp != nil {
		return nil
	}
	ordered := statefulSet.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	first := 0
	if statefulSet.Spec.Ordinals != nil {
		first = int(statefulSet.Spec.Ordinals.Start)
	}
	end := first + replicas(statefulSet.Spec.Replicas)
	for ordinal := first; ordinal < end; ordinal++ {
		switch pod := s.view.pods[key+"-"+strconv.Itoa(ordinal)]; {
		case pod == nil:
			return s.createMember(statefulSet, ordinal)
		case podFinished(pod) && pod.DeletionTimestamp == nil:
			return s.remove(pod)
		case ordered && !podHealthy(pod):
			return nil
		}
	}
	var surplus *corev1.Pod
	for key := range s.view.podsOfController[string(statefulSet.UID)] {
		pod := s.view.pods[key]
		if ordinal := ordinalOf(pod); (ordinal < first || ordinal >= end) && (ordered || pod.DeletionTimestamp == nil) &&
			(surplus == nil || ordinal > ordinalOf(surplus)) {
			surplus = pod
		}
	}
	if surplus == nil || surplus.DeletionTimestamp != nil {
		return nil
	}
	return s.remove(surplus)
}

func ordinalOf(pod *corev1.Pod) int {
	ordinal, _ := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
	return ordinal
}

// createMember makes the next claim that a pod lacks, or else the pod.
func (s *StandIns) createMember(statefulSet *appsv1.StatefulSet, ordinal int) write {
	pod := newPod(fmt.Sprintf("%s-%d", statefulSet.Name, ordinal), statefulSet, "StatefulSet", &statefulSet.Spec.Template)
	pod.Labels = labels.Merge(pod.Labels, labels.Set{appsv1.StatefulSetPodNameLabel: pod.Name, appsv1.PodIndexLabel: strconv.Itoa(ordinal)})
	for _, template := range statefulSet.Spec.VolumeClaimTemplates {
		name := template.Name + "-" + pod.Name
		if s.view.claims[keyIn(pod.Namespace, name)] == nil {
			return s.create(&corev1.PersistentVolumeClaim{
				ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: pod.Namespace, Labels: labels.Merge(template.Labels, statefulSet.Spec.Selector.MatchLabels)},
				Spec:       template.Spec,
			})
		}
		pod.Spec.Volumes = append(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == template.Name }), corev1.Volume{
			Name:         template.Name,
			VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}},
		})
	}
	return s.create(pod)
}
