package kube

import (
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Object is a pointer to an API type.
type Object interface {
	comparable
	metav1.Object
	runtime.Object
}

// Key is how an object is looked up: its name, after its namespace if the resource spans several.
func (r *Resource[T]) Key(obj T) string {
	if r.namespace == "" && obj.GetNamespace() != "" {
		return obj.GetNamespace() + "/" + obj.GetName()
	}
	return obj.GetName()
}

// cache is the controller's view of one resource. It takes in watch events and replies alike, and keeps
// whichever is newer, so a pass always sees what earlier passes wrote however far the watch is behind.
type cache[T Object] struct {
	objects  map[string]T
	indexes  []*Index[T]
	handlers []func(before, after T)
	// buried holds objects that are known to be gone, until the watch says so too.
	buried map[types.UID]bool
	// watched is the version that the watch has reached.
	watched uint64
	// unechoed are writes that the watch has yet to deliver.
	unechoed []write
	// completeAt is the latest time at which nothing can have been missing.
	completeAt time.Time
}

type write struct {
	version uint64
	sent    time.Time
}

func version(resourceVersion string) uint64 {
	v, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return v
}

// Cached returns the object, or nil. Like everything from the cache, it must be copied before it is changed.
func (r *Resource[T]) Cached(key string) T { return r.objects[key] }

// All returns every cached object, in order of key.
func (r *Resource[T]) All() []T {
	keys := make([]string, 0, len(r.objects))
	for key := range r.objects {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	all := make([]T, len(keys))
	for i, key := range keys {
		all[i] = r.objects[key]
	}
	return all
}

// OnChange adds a handler, which must not wait. Before is nil for a new object, and after for one that is gone.
func (r *Resource[T]) OnChange(handler func(before, after T)) {
	r.handlers = append(r.handlers, handler)
}

// CompleteAt returns the latest time for which the cache is known to have missed nothing: that of a full list,
// or of a write that has come back through the watch, behind everything that happened before it.
func (r *Resource[T]) CompleteAt() time.Time { return r.completeAt }

func (r *Resource[T]) expectEcho(obj T, sent time.Time) {
	r.unechoed = append(r.unechoed, write{version(obj.GetResourceVersion()), sent})
	r.advance(r.watched)
}

func (r *Resource[T]) advance(watched uint64) {
	r.watched = max(r.watched, watched)
	r.unechoed = slices.DeleteFunc(r.unechoed, func(w write) bool {
		if w.version <= r.watched {
			r.wasCompleteAt(w.sent)
		}
		return w.version <= r.watched
	})
}

func (r *Resource[T]) wasCompleteAt(t time.Time) {
	if t.After(r.completeAt) {
		r.completeAt = t
	}
}

// learn takes in a reply, unless the watch has passed it: the object may be gone by now.
func (r *Resource[T]) learn(obj T) {
	if version(obj.GetResourceVersion()) > r.watched {
		r.store(obj)
	}
}

func (r *Resource[T]) store(obj T) {
	var none T
	key := r.Key(obj)
	before := r.objects[key]
	if r.objects == nil || r.buried[obj.GetUID()] ||
		(before != none && version(before.GetResourceVersion()) >= version(obj.GetResourceVersion())) {
		return
	}
	if before != none && before.GetUID() != obj.GetUID() {
		r.bury(before)
		before = none
	}
	obj.SetManagedFields(nil)
	r.objects[key] = obj
	r.changed(before, obj)
}

// bury removes an object ahead of the watch.
func (r *Resource[T]) bury(obj T) {
	var none T
	if obj != none && r.remove(obj) {
		r.buried[obj.GetUID()] = true
	}
}

func (r *Resource[T]) remove(obj T) bool {
	var none T
	key := r.Key(obj)
	before := r.objects[key]
	if before == none || before.GetUID() != obj.GetUID() {
		return false
	}
	delete(r.objects, key)
	r.changed(before, none)
	return true
}

func (r *Resource[T]) changed(before, after T) {
	for _, index := range r.indexes {
		index.move(before, after)
	}
	for _, handler := range r.handlers {
		handler(before, after)
	}
}

// merge takes in a list. Of the cached objects that it should have held, those it lacks are gone.
func (r *Resource[T]) merge(listed list[T], covered []T) {
	present := make(map[types.UID]bool, len(listed.Items))
	for _, obj := range listed.Items {
		present[obj.GetUID()] = true
		r.learn(obj)
	}
	for _, obj := range covered {
		if !present[obj.GetUID()] && version(obj.GetResourceVersion()) <= version(listed.Metadata.ResourceVersion) {
			r.bury(obj)
		}
	}
}

// Index finds cached objects by one value each. The empty value is not indexed.
type Index[T Object] struct {
	valueOf func(T) string
	byValue map[string][]T
}

// Index adds an index. The cache must still be empty.
func (r *Resource[T]) Index(valueOf func(T) string) *Index[T] {
	index := &Index[T]{valueOf: valueOf, byValue: map[string][]T{}}
	r.indexes = append(r.indexes, index)
	return index
}

// Find returns the objects with that value, in order of name.
func (x *Index[T]) Find(value string) []T { return slices.Clone(x.byValue[value]) }

// Count is the length of Find's result.
func (x *Index[T]) Count(value string) int { return len(x.byValue[value]) }

// First is the first of Find's result, or nil.
func (x *Index[T]) First(value string) (first T) {
	if found := x.byValue[value]; len(found) > 0 {
		return found[0]
	}
	return first
}

func (x *Index[T]) move(before, after T) {
	var none T
	var from, to string
	if before != none {
		from = x.valueOf(before)
	}
	if after != none {
		to = x.valueOf(after)
	}
	if from != "" {
		at := x.position(from, before)
		if from == to {
			x.byValue[from][at] = after
			return
		}
		if x.byValue[from] = slices.Delete(x.byValue[from], at, at+1); len(x.byValue[from]) == 0 {
			delete(x.byValue, from)
		}
	}
	if to != "" {
		x.byValue[to] = slices.Insert(x.byValue[to], x.position(to, after), after)
	}
}

func (x *Index[T]) position(value string, obj T) int {
	at, _ := slices.BinarySearchFunc(x.byValue[value], obj, func(a, b T) int {
		if byName := strings.Compare(a.GetName(), b.GetName()); byName != 0 {
			return byName
		}
		return strings.Compare(a.GetNamespace(), b.GetNamespace())
	})
	return at
}
