package snapshot

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/machinesim/machinesim/harness/internal/triage/snapshot/shape"
)

// Row reads a row of kubectl get.
func (r *reader) Row(place shape.Place, row shape.Row) {
	for column, cell := range row {
		if cell == "<none>" || cell == "N/A" {
			row[column] = ""
		}
	}
	origin, resource, name := r.origin(place), place.Command.Resource, row["NAME"]
	if prefix, rest, found := strings.Cut(name, "/"); found {
		resource, name = prefix, rest
	}
	namespace := cmp.Or(row["NAMESPACE"], place.Command.Namespace)
	kind := kindByColumns(row)
	if kind == "Machine" && resource != "" && kindOfResource(resource) != kind {
		kind = ""
	}
	r.structured = true
	switch kind {
	case "Machine":
		m := &Machine{
			Origin: origin, API: MCM, Name: name, Namespace: namespace, Cluster: row["CLUSTER"], Age: parseAge(row["AGE"]),
			Phase: cmp.Or(row["PHASE"], row["STATUS"]), Node: cmp.Or(row["NODE"], row["NODENAME"]), ProviderID: row["PROVIDERID"],
		}
		if row.Has("PHASE") {
			m.API = ClusterAPI
		}
		r.keepMachine(m)
	case "Node":
		state, _, _ := strings.Cut(row["STATUS"], ",")
		ready := map[string]string{"Ready": "True", "NotReady": "False", "Unknown": "Unknown"}[state]
		r.keepNode(&Node{Origin: origin, Name: name, Conditions: []Condition{{Type: "Ready", Status: ready}}})
	case "Pod":
		if row["STATUS"] != "Completed" {
			r.keepPod(&Pod{Name: name, Namespace: namespace, Node: row["NODE"], Terminating: row["STATUS"] == "Terminating"})
		}
	case "PodDisruptionBudget":
		r.keepBudget(&Budget{
			Origin: origin, Name: name, Namespace: namespace,
			MinAvailable: row["MINAVAILABLE"], MaxUnavailable: row["MAXUNAVAILABLE"], Exhausted: row["ALLOWEDDISRUPTIONS"] == "0",
		})
	default:
		r.Names = append(r.Names, name, namespace)
		r.count("skipped", "a table row of no Machine, Node, pod or budget", origin)
		return
	}
	r.count("read", "a table row of a "+kind, origin)
}

func kindByColumns(row shape.Row) string {
	switch {
	case row.Has("ROLES"):
		return "Node"
	case row.Has("ALLOWEDDISRUPTIONS"):
		return "PodDisruptionBudget"
	case row.Has("RESTARTS"):
		return "Pod"
	case row.Has("REPLICAS", "DESIRED", "CAPACITY"):
		return ""
	case row.Has("PHASE") && row.Has("PROVIDERID", "NODENAME", "ZONE"):
		return "Machine"
	}
	for column := range row {
		if !strings.Contains(" NAMESPACE NAME STATUS AGE NODE PROVIDERID ", " "+column+" ") {
			return ""
		}
	}
	// Namespaces have the same columns.
	if row.Has("STATUS") && row["STATUS"] != "Active" {
		return "Machine"
	}
	return ""
}

var agePart = regexp.MustCompile(`(\d{1,4})([dhms])`)

func parseAge(age string) time.Duration {
	units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
	var total time.Duration
	for _, part := range agePart.FindAllStringSubmatch(age, 3) {
		count, _ := strconv.Atoi(part[1])
		total += time.Duration(count) * units[part[2]]
	}
	return total
}
