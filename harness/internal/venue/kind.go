package venue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/machinesim/machinesim/internal/scratch"
)

var kindName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,49}$`)

func checkKindName(name string) error {
	if !kindName.MatchString(name) {
		return fmt.Errorf("--cluster kind:NAME: %q is not up to 50 lower-case letters, digits, dots and hyphens", name)
	}
	return nil
}

// kindProvider is what is used of kind's own.
type kindProvider interface {
	List() ([]string, error)
	Create(name string, options ...kind.CreateOption) error
	KubeConfig(name string, internal bool) (string, error)
	Delete(name, kubeconfig string) error
}

func findKind() (kindProvider, error) {
	engine, err := kind.DetectNodeProvider()
	if err != nil {
		return nil, errors.New("--cluster kind needs a container engine, and none of docker, podman and nerdctl is on PATH; --cluster full needs none")
	}
	return kind.NewProvider(engine), nil
}

// kindCluster is made or found once for a run, however often that has to enter it.
type kindCluster struct {
	provider kindProvider
	name     string
	image    string
	dir      *scratch.Dir
	doomed   bool
}

// kubeconfig is always named to kind, which would otherwise edit the user's own.
func (k *kindCluster) kubeconfig() string { return filepath.Join(k.dir.Path, "kubeconfig") }

func (k *kindCluster) start(ctx context.Context, keep bool, options Options) (err error) {
	existing, err := k.provider.List()
	if err != nil {
		return fmt.Errorf("--cluster kind: the container engine does not answer: %w", withOutput(err))
	}
	if k.dir, err = scratch.New(""); err != nil {
		return err
	}
	if !slices.Contains(existing, k.name) {
		_, _ = fmt.Fprintf(options.Progress, "Creating the kind cluster %s\n", k.name)
		// Kind cannot be interrupted, and removes by itself what it fails to finish.
		if err := k.provider.Create(k.name, kind.CreateWithKubeconfigPath(k.kubeconfig()), kind.CreateWithNodeImage(k.image), kind.CreateWithWaitForReady(5*time.Minute)); err != nil {
			return fmt.Errorf("cannot create the kind cluster %s: %w", k.name, withOutput(err))
		}
		k.doomed = !keep
	}
	content, err := k.provider.KubeConfig(k.name, false)
	if err != nil {
		return fmt.Errorf("cannot reach the kind cluster %s: %w", k.name, withOutput(err))
	}
	return errors.Join(ctx.Err(), os.WriteFile(k.kubeconfig(), []byte(content), 0o600))
}

// stop deletes only a cluster that this run created.
func (k *kindCluster) stop() (err error) {
	if k.doomed {
		if err = k.provider.Delete(k.name, k.kubeconfig()); err != nil {
			err = fmt.Errorf("cannot delete the kind cluster %s: %w", k.name, withOutput(err))
		}
	}
	if k.dir != nil {
		err = errors.Join(err, k.dir.Remove())
	}
	return err
}

// withOutput adds what the container engine said, which kind leaves out of its message.
func withOutput(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(failed.Output)))
	}
	return err
}
