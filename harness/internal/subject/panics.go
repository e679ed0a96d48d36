package subject

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/machinesim/machinesim/reports"
)

// panicSink is the newest instance's. A process runs one at a time.
var panicSink atomic.Pointer[func(reports.Crash)]

func reportPanicsTo(life context.Context, record func(reports.Crash)) {
	panicSink.Store(&record)
	context.AfterFunc(life, func() { panicSink.CompareAndSwap(&record, nil) })
}

// notePanic is one of Kubernetes' panic handlers, which controller-runtime also calls when it recovers a reconciler's.
func notePanic(_ context.Context, cause any) {
	if record := panicSink.Load(); record != nil {
		(*record)(reports.Crash{Message: fmt.Sprint(cause), Stack: string(debug.Stack()), Recovered: true})
	}
}
