// Package fault names the failures that can be staged, and the driver calls that they strike. It stages none itself.
// It imports only the standard library.
package fault

// Op is a driver call.
type Op string

// The driver calls.
const (
	Create     Op = "create"
	Initialize Op = "initialize"
	Delete     Op = "delete"
	Status     Op = "status"
	List       Op = "list"
	Volumes    Op = "volumes"
)

// Ops lists every driver call.
func Ops() []Op { return []Op{Create, Initialize, Delete, Status, List, Volumes} }
