package standins

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
)

// request sends a body to the collection of an object's kind, or to a path below it. Replies are not decoded,
// since ObjectChanged brings the same news.
func (s *StandIns) request(begin func(rest.Interface) *rest.Request, o object, body any, below ...string) write {
	return func(ctx context.Context) error {
		kind := o.GetObjectKind().GroupVersionKind()
		if kinds, _, err := scheme.Scheme.ObjectKinds(o); err == nil {
			kind = kinds[0]
		}
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		location := path.Join("/apis", resource.Group, resource.Version)
		if resource.Group == "" {
			location = path.Join("/api", resource.Version)
		}
		if o.GetNamespace() != "" {
			location = path.Join(location, "namespaces", o.GetNamespace())
		}
		data, err := json.Marshal(body)
		if err != nil {
			return err
		}
		location = path.Join(location, resource.Resource, path.Join(below...))
		return begin(s.config.Client.CoreV1().RESTClient()).AbsPath(location).Body(data).Do(ctx).Error()
	}
}

func withJSON(verb string) func(rest.Interface) *rest.Request {
	return func(client rest.Interface) *rest.Request {
		return client.Verb(verb).SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", runtime.ContentTypeJSON)
	}
}

func (s *StandIns) create(o object) write { return s.request(withJSON("POST"), o, o) }

// update and updateStatus take a copy that the caller has changed.
func (s *StandIns) update(o object) write {
	o.SetManagedFields(nil)
	return s.request(withJSON("PUT"), o, o, o.GetName())
}

func (s *StandIns) updateStatus(o object) write {
	o.SetManagedFields(nil)
	return s.request(withJSON("PUT"), o, o, o.GetName(), "status")
}

// remove deletes an object with its own grace period, and removeNow with none.
func (s *StandIns) remove(o object) write { return s.removeWith(o, metav1.DeleteOptions{}) }

func (s *StandIns) removeNow(o object) write {
	return s.removeWith(o, metav1.DeleteOptions{GracePeriodSeconds: ptr.To[int64](0)})
}

func (s *StandIns) removeWith(o object, options metav1.DeleteOptions) write {
	options.Preconditions = metav1.NewUIDPreconditions(string(o.GetUID()))
	return s.request(withJSON("DELETE"), o, options, o.GetName())
}

// setMetadata replaces one list in an object's metadata, provided that the object has not changed meanwhile.
func (s *StandIns) setMetadata(o object, field string, list any) write {
	patch := map[string]map[string]any{"metadata": {"resourceVersion": o.GetResourceVersion(), field: list}}
	return s.request(func(client rest.Interface) *rest.Request {
		return client.Patch(types.MergePatchType).SetHeader("Accept", runtime.ContentTypeJSON)
	}, o, patch, o.GetName())
}

// dropFinalizer is nil if the object does not have it.
func (s *StandIns) dropFinalizer(o object, finalizer string) write {
	i := slices.Index(o.GetFinalizers(), finalizer)
	if i < 0 {
		return nil
	}
	return s.setMetadata(o, "finalizers", slices.Delete(slices.Clone(o.GetFinalizers()), i, i+1))
}

func (s *StandIns) timestamp() metav1.Time { return metav1.NewTime(s.config.Now()) }
