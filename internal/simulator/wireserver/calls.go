package wireserver

import (
	"context"
	"net/http/httptrace"
	"slices"

	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
	"github.com/machinesim/machinesim/simulator/wire"
)

type driverCall struct {
	*cloud.Call
	op      fault.Op
	machine string
	// connections holds the client's address of each connection that the call has opened.
	connections []string
}

type retry struct {
	key  string
	call *driverCall
}

// Begin says that a driver call starts, so that faults narrowed by op or machine find its requests, and count
// one strike for them all. Give the driver the context that it returns, and call end when the driver returns.
// Driver does all that.
func (s *Session) Begin(ctx context.Context, op fault.Op, machine string) (_ context.Context, end func()) {
	call := &driverCall{Call: s.cloud.Begin(op, machine, ""), op: op, machine: machine}
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		s.mu.Lock()
		defer s.mu.Unlock()
		call.connections = append(call.connections, info.Conn.LocalAddr().String())
	}})
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls = slices.DeleteFunc(s.calls, func(other *driverCall) bool { return other == call })
	}
}

// callFor finds the driver call that sent a request. The connection tells, unless the driver dropped its
// context. Then the machine does; and a request that names none most likely opens the newest call.
func (s *Session) callFor(client string, operation wire.Operation) *driverCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, fits := range []func(*driverCall) bool{
		func(call *driverCall) bool { return slices.Contains(call.connections, client) },
		func(call *driverCall) bool { return call.machine != "" && call.machine == operation.Machine },
		func(*driverCall) bool { return true },
	} {
		for _, call := range slices.Backward(s.calls) {
			if fits(call) {
				return call
			}
		}
	}
	return s.guessCall(operation)
}

// guessCall serves a driver in another process: each request, with its retries, is a call of its own.
func (s *Session) guessCall(operation wire.Operation) *driverCall {
	const remembered = 256
	if i := slices.IndexFunc(s.retries, func(r retry) bool { return r.key == operation.RetryKey }); i >= 0 {
		return s.retries[i].call
	}
	call := &driverCall{Call: s.cloud.Begin(operation.Op, "", ""), op: operation.Op}
	if operation.RetryKey != "" {
		s.retries = append(s.retries[max(0, len(s.retries)-remembered):], retry{operation.RetryKey, call})
	}
	return call
}
