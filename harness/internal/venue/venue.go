// Package venue opens and closes the clusters that have real controllers: full, kind and kubeconfig.
// It may import controlplane, isolation, scenario and the simulator.
package venue

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/machinesim/machinesim/internal/spelling"
)

// The clusters.
const (
	Envtest    = "envtest"
	Full       = "full"
	Kind       = "kind"
	Kubeconfig = "kubeconfig"
)

// The clocks.
const (
	Virtual = "virtual"
	Real    = "real"
)

const (
	// DefaultWallBudget outlasts kube-controller-manager's longest wait, which is six minutes.
	DefaultWallBudget = 10 * time.Minute
	defaultKindName   = "machinesim"
)

// Venue says where a scenario runs, and on which clock. The zero value is envtest on the virtual clock.
type Venue struct {
	Cluster string
	// Place is the kind cluster's name, or the kubeconfig's path.
	Place     string
	RealClock bool
	// WallBudget is the real time that one scenario may take.
	WallBudget time.Duration
	// Keep leaves a kind cluster that the run created.
	Keep bool
	// NodeImage replaces kind's own.
	NodeImage string
}

// Flags are the flags of `machinesim run` that choose a venue. Each may be left at its zero value.
type Flags struct {
	Cluster, Clock, NodeImage string
	WallBudget                time.Duration
	Keep                      bool
}

// Parse checks the flags.
func Parse(flags Flags) (Venue, error) {
	cluster, clock, budget := flags.Cluster, flags.Clock, flags.WallBudget
	v := Venue{WallBudget: cmp.Or(budget, DefaultWallBudget), Keep: flags.Keep, NodeImage: flags.NodeImage}
	v.Cluster, v.Place, _ = strings.Cut(cmp.Or(cluster, Envtest), ":")
	v.RealClock = clock == Real || v.HasControllers()
	switch {
	case clock != "" && clock != Virtual && clock != Real:
		return v, spelling.Unknown("clock", clock, []string{Virtual, Real})
	case v.Cluster != Kind && v.Cluster != Kubeconfig && cluster != "" && cluster != Envtest && cluster != Full:
		return v, spelling.Unknown("cluster", cluster, []string{Envtest, Full, Kind, Kubeconfig + ":PATH"})
	case clock == Virtual && v.RealClock:
		return v, fmt.Errorf("--cluster %s has real controllers, which cannot run on --clock virtual", v.Cluster)
	case v.Keep && v.Cluster != Kind:
		return v, errors.New("--keep needs --cluster kind")
	case v.NodeImage != "" && v.Cluster != Kind:
		return v, errors.New("--node-image needs --cluster kind")
	case budget < 0:
		return v, fmt.Errorf("--wall-budget %s: it must be positive", budget)
	case v.Cluster == Kind:
		v.Place = cmp.Or(v.Place, defaultKindName)
		return v, checkKindName(v.Place)
	case v.Cluster == Kubeconfig:
		var err error
		v.Place, err = checkKubeconfig(v.Place)
		return v, err
	}
	return v, nil
}

// HasControllers says whether a real kube-controller-manager and kube-scheduler run.
func (v Venue) HasControllers() bool { return v.Cluster == Full || v.Shared() }

// Shared says whether the cluster holds other people's Nodes and pods. It then takes one scenario at a time.
func (v Venue) Shared() bool { return v.Cluster == Kind || v.Cluster == Kubeconfig }

// ClusterName is the cluster as a report names it.
func (v Venue) ClusterName() string { return cmp.Or(v.Cluster, Envtest) }

// ClockName is the clock as a report names it.
func (v Venue) ClockName() string {
	if v.RealClock {
		return Real
	}
	return Virtual
}

// Flags are the arguments of `machinesim run` that choose this venue again.
func (v Venue) Flags() []string {
	var flags []string
	switch {
	case v.Cluster == Kubeconfig || v.Cluster == Kind && v.Place != defaultKindName:
		flags = []string{"--cluster", v.Cluster + ":" + v.Place}
	case v.HasControllers():
		flags = []string{"--cluster", v.Cluster}
	case v.RealClock:
		flags = []string{"--clock", Real}
	}
	if v.NodeImage != "" {
		flags = append(flags, "--node-image", v.NodeImage)
	}
	if v.WallBudget != 0 && v.WallBudget != DefaultWallBudget {
		flags = append(flags, "--wall-budget", v.WallBudget.String())
	}
	return flags
}
