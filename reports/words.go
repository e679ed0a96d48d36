package reports

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// Lane is a row of a timeline: the part of the world that an entry concerns.
type Lane string

// The lanes.
const (
	LaneStep    Lane = "step"
	LaneFault   Lane = "fault"
	LanePool    Lane = "pool"
	LaneMachine Lane = "machine"
	LaneCloud   Lane = "cloud"
	LaneNode    Lane = "node"
	LanePod     Lane = "pod"
	LaneBudget  Lane = "budget"
	LaneAPI     Lane = "api"
	// LaneSubject is for a crash, an exit or a spin.
	LaneSubject Lane = "subject"
)

// Lane says where the entry belongs on a timeline.
func (e Entry) Lane() Lane {
	switch {
	case e.Fault != nil:
		return LaneFault
	case e.Call != nil, e.Cloud != nil:
		return LaneCloud
	case e.Request != nil && e.Request.removesPod():
		return LanePod
	case e.Request != nil, e.Write != nil:
		return LaneAPI
	case e.Machine != nil:
		return LaneMachine
	case e.Pool != nil, e.Set != nil, e.Class != nil:
		return LanePool
	case e.Node != nil:
		return LaneNode
	case e.Pod != nil:
		return LanePod
	case e.Budget != nil:
		return LaneBudget
	case e.Crash != nil, e.Spin != nil, e.Exit != nil:
		return LaneSubject
	}
	return LaneStep
}

// String says the entry in words, on one line that is safe for a terminal.
func (e Entry) String() string { return Printable(e.words()) }

func (e Entry) words() string {
	if name, facts, ok := e.state(); ok {
		return name + " " + facts.changedFrom(nil)
	}
	switch {
	case e.Step != nil && e.Step.Triggered:
		return e.Step.Text + " (triggered)"
	case e.Step != nil:
		return e.Step.Text
	case e.Fault != nil && e.Fault.Machine != "":
		return e.Fault.Kind + " " + e.Fault.Change + " on " + e.Fault.Machine
	case e.Fault != nil:
		return e.Fault.Kind + " " + e.Fault.Change
	case e.Call != nil:
		return e.Call.question() + " -> " + e.Call.answer()
	case e.Request != nil:
		return e.Request.String()
	case e.Cloud != nil:
		return e.Cloud.words()
	case e.Set != nil:
		return fmt.Sprintf("set %s of %d", e.Set.Name, e.Set.Replicas)
	case e.Class != nil:
		return "class " + e.Class.Name
	case e.Write != nil:
		return "the subject " + e.Write.String()
	case e.Exit != nil:
		return "exited, and is started again: " + e.Exit.Message
	case e.Crash != nil:
		return "panic: " + strings.TrimPrefix(e.Crash.Message, "panic: ")
	case e.Spin != nil:
		return fmt.Sprintf("spins: %d requests in one instant, the last being %s", e.Spin.Requests, e.Spin.Last)
	}
	return e.Stage.words()
}

func (s Stage) words() string {
	switch s {
	case StageGiven:
		return "build the given world"
	case StageSteps:
		return "begin the steps"
	case StageCleanup:
		return "clean up: heal all faults, lift all holds"
	case StageTeardown:
		return "delete all pools and machines"
	}
	return string(s)
}

func (c *DriverCall) succeeded() bool { return c.Code == "OK" }

func (c *DriverCall) question() string { return strings.TrimSpace(c.Op + " " + c.Machine) }

func (c *DriverCall) answer() string {
	if !c.succeeded() {
		return joinWords(": ", c.Code, c.Message)
	}
	if c.Op == "create" || c.Op == "status" {
		return cmp.Or(c.ProviderID[strings.LastIndex(c.ProviderID, "/")+1:], c.Code)
	}
	return c.Code
}

// resource writes "vm-1" for a VM of that ID, and "vm i-0abc" where the ID does not tell the kind.
func (c *CloudChange) resource() string {
	if strings.HasPrefix(c.ID, c.Resource) {
		return c.ID
	}
	return c.Resource + " " + c.ID
}

func (c *CloudChange) words() string {
	text := joinWords(" of ", c.resource(), c.Machine)
	switch c.Action {
	case "changed":
		return text + " is " + cmp.Or(c.State, "changed")
	case "attached":
		return joinWords(" to ", text+" attached", c.NodeName)
	case "detached":
		return joinWords(" from ", text+" detached", c.NodeName)
	}
	return text + " " + c.Action
}

// Succeeded says whether the server took the request.
func (r APIRequest) Succeeded() bool {
	return r.Status >= http.StatusOK && r.Status < http.StatusMultipleChoices
}

func (r APIRequest) removesPod() bool {
	return r.Resource == "pods/eviction" || r.Resource == "pods" && strings.HasPrefix(r.Verb, "delete")
}

// String says the request and its answer in words, on one line that is safe for a terminal.
func (r APIRequest) String() string {
	answer := "OK"
	switch {
	case r.Succeeded():
	case r.Status == 0:
		answer = joinWords(": ", "no answer", r.Message)
	default:
		answer = joinWords(": ", fmt.Sprintf("refused (%d)", r.Status), r.Message)
	}
	if r.Fault != "" {
		answer += " (" + r.Fault + ")"
	}
	return Printable(r.question() + " -> " + answer)
}

func (r APIRequest) question() string {
	name := qualified(r.Namespace, r.Name)
	if r.Resource == "pods/eviction" {
		return "evict pod " + name
	}
	resource, subresource, _ := strings.Cut(r.Resource, "/")
	if r.Name == "" {
		switch r.Verb {
		case "list", "watch", "deletecollection":
			return r.Verb + " " + r.Resource
		case "create":
		default:
			name = `""`
		}
	}
	if strings.HasSuffix(resource, "sses") {
		resource = strings.TrimSuffix(resource, "es")
	} else {
		resource = strings.TrimSuffix(resource, "s")
	}
	return joinWords(" ", r.Verb, resource, name, subresource)
}

// qualified leaves out the namespace that scenarios live in.
func qualified(namespace, name string) string {
	if namespace == "" || namespace == "default" || name == "" {
		return name
	}
	return namespace + "/" + name
}

// joinWords joins the parts that are not empty.
func joinWords(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
