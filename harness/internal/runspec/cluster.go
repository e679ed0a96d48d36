package runspec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/machinesim/machinesim/internal/spelling"
)

// The kinds of cluster.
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

const defaultKindName = "machinesim"

var kindName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,49}$`)

// Cluster says where scenarios run. The zero value is envtest.
type Cluster struct {
	Kind string
	// Place is the kind cluster's name, or the kubeconfig's path.
	Place string
	// Keep leaves a kind cluster that the run created, and NodeImage replaces kind's own.
	Keep      bool
	NodeImage string
}

// HasControllers says whether a real kube-controller-manager runs.
func (c Cluster) HasControllers() bool { return c.Kind == Full || c.Shared() }

// Shared says whether the cluster holds other people's Nodes and pods. It then takes one scenario at a time.
func (c Cluster) Shared() bool { return c.Kind == Kind || c.Kind == Kubeconfig }

// Name is the cluster as a report names it.
func (c Cluster) Name() string { return cmp.Or(c.Kind, Envtest) }

// Choose sets the values of --cluster and --clock, either of which may be empty, and checks what goes with them.
func (s *Spec) Choose(cluster, clock string) error {
	c := &s.Cluster
	c.Kind, c.Place, _ = strings.Cut(cmp.Or(cluster, Envtest), ":")
	if c.Kind == Kind {
		c.Place = cmp.Or(c.Place, defaultKindName)
	}
	s.RealClock = clock == Real || c.HasControllers()
	switch {
	case clock != "" && clock != Virtual && clock != Real:
		return spelling.Unknown("clock", clock, []string{Virtual, Real})
	case !c.Shared() && cluster != "" && cluster != Envtest && cluster != Full:
		return spelling.Unknown("cluster", cluster, []string{Envtest, Full, Kind, Kubeconfig + ":PATH"})
	case clock == Virtual && s.RealClock:
		return fmt.Errorf("--cluster %s has real controllers, which cannot run on --clock virtual", c.Kind)
	case c.Keep && c.Kind != Kind:
		return errors.New("--keep needs --cluster kind")
	case c.NodeImage != "" && c.Kind != Kind:
		return errors.New("--node-image needs --cluster kind")
	case s.WallBudget < 0:
		return fmt.Errorf("--wall-budget %s: it must be positive", s.WallBudget)
	case s.Verbosity() < 0 || s.Verbosity() > maxLogLevel:
		return fmt.Errorf("--log-level %d: it must be from 0 to %d", s.Verbosity(), maxLogLevel)
	case c.Kind == Kind && !kindName.MatchString(c.Place):
		return fmt.Errorf("--cluster kind:NAME: %q is not up to 50 lower-case letters, digits, dots and hyphens", c.Place)
	}
	return nil
}
