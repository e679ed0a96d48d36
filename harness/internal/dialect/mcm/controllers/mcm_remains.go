package controllers

import (
	"context"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/tools/cache"
)

// MCM expects its process to end with it. Told to stop, it waits for its workers before it shuts the queues on
// which they wait, so some 500 goroutines and all its caches would stay. Its start-up returns no handle, but each
// controller registers itself for metrics just before it starts the workers.

// undertaker is a prometheus.Registerer that frees each controller when its instance ends. It keeps no metrics,
// since each instance registers the same ones, and the second would panic.
type undertaker struct {
	// life is that of the newest instance. A process runs one at a time.
	life atomic.Pointer[context.Context]
}

func (u *undertaker) Register(collector prometheus.Collector) error {
	context.AfterFunc(*u.life.Load(), func() { release(reflect.ValueOf(collector)) })
	return nil
}

func (u *undertaker) MustRegister(collectors ...prometheus.Collector) {
	for _, collector := range collectors {
		_ = u.Register(collector)
	}
}

func (*undertaker) Unregister(prometheus.Collector) bool { return true }

// release shuts a controller's queues, and empties its caches, which a worker that died in mid-request goes on
// holding. It goes by type, so that it fits every release of MCM.
func release(controller reflect.Value) {
	for _, field := range fieldsBehind(controller) {
		if field.Kind() != reflect.Interface {
			continue
		}
		if queue, ok := field.Interface().(interface{ ShutDown() }); ok {
			queue.ShutDown()
		} else if strings.HasSuffix(field.Type().Name(), "Lister") {
			emptyLister(field.Elem())
		}
	}
}

func emptyLister(lister reflect.Value) {
	for _, field := range fieldsBehind(lister) {
		if indexer, ok := field.Interface().(cache.Indexer); ok {
			_ = indexer.Replace(nil, "") // Only an item could fail.
		} else if field.Kind() == reflect.Struct {
			emptyLister(field.Addr())
		}
	}
}

// fieldsBehind gives the fields of the struct that a pointer leads to, the unexported ones too.
func fieldsBehind(pointer reflect.Value) []reflect.Value {
	if pointer.Kind() != reflect.Pointer || pointer.Elem().Kind() != reflect.Struct {
		return nil
	}
	var fields []reflect.Value
	for _, field := range pointer.Elem().Fields() {
		fields = append(fields, reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
	}
	return fields
}
