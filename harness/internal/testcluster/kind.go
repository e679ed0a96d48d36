package testcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindnodes "sigs.k8s.io/kind/pkg/cluster/nodes"
	kindcmd "sigs.k8s.io/kind/pkg/cmd"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/machinesim/machinesim/internal/scratch"
	"github.com/machinesim/machinesim/internal/spelling"
)

// kindProvider is what is used of kind's own.
type kindProvider interface {
	List() ([]string, error)
	ListNodes(name string) ([]kindnodes.Node, error)
	Create(name string, options ...kind.CreateOption) error
	KubeConfig(name string, internal bool) (string, error)
	Delete(name, kubeconfig string) error
}

// findKind chooses the container engine as kind's command does. Progress hears of each stage of a creation.
func findKind(progress io.Writer) (kindProvider, error) {
	var engine kind.ProviderOption
	switch named := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); named {
	case "":
		var err error
		if engine, err = kind.DetectNodeProvider(); err != nil {
			return nil, errors.New("--cluster kind needs a container engine, and none of docker, podman and nerdctl is on PATH; --cluster full needs none")
		}
	case "docker":
		engine = kind.ProviderWithDocker()
	case "podman":
		engine = kind.ProviderWithPodman()
	case "nerdctl", "nerdctl.lima", "finch":
		engine = kind.ProviderWithNerdctl(named)
	default:
		return nil, fmt.Errorf("KIND_EXPERIMENTAL_PROVIDER: %w", spelling.Unknown("container engine", named, []string{"docker", "podman", "nerdctl", "nerdctl.lima", "finch"}))
	}
	logger := kindcmd.NewLogger()
	logger.(interface{ SetWriter(io.Writer) }).SetWriter(progress)
	return kind.NewProvider(engine, kind.ProviderWithLogger(logger)), nil
}

// kindCluster is made or found once for a run, however often that has to enter it.
type kindCluster struct {
	provider    kindProvider
	name, image string
	keep        bool
	progress    io.Writer

	dir *scratch.Dir
	// claim is held for as long as the run uses the cluster, and doomed says that it deletes the cluster then.
	claim  *kindClaim
	doomed bool
}

// kubeconfig is always named to kind, which would otherwise edit the user's own.
func (k *kindCluster) kubeconfig() string { return filepath.Join(k.dir.Path, "kubeconfig") }

func (k *kindCluster) say(format string) { _, _ = fmt.Fprintf(k.progress, format+"\n", k.name) }

func (k *kindCluster) start(ctx context.Context) (err error) {
	if k.dir, err = scratch.New(""); err != nil {
		return err
	}
	if k.claim, err = claimKind(k.name); err != nil {
		return err
	}
	existing, err := k.provider.List()
	if err != nil {
		return fmt.Errorf("the container engine does not answer: %w", withOutput(err))
	}
	exists := slices.Contains(existing, k.name)
	if exists && k.isAbandoned() {
		k.say("A killed run left the kind cluster %s")
		if err := k.delete(); err != nil {
			return err
		}
		exists = false
	}
	switch {
	case !exists:
		if err := k.create(ctx); err != nil {
			return err
		}
	case k.image != "":
		k.say("Using the kind cluster %s, which was there before, with its own image and not --node-image")
	default:
		k.say("Using the kind cluster %s, which was there before")
	}
	content, err := k.provider.KubeConfig(k.name, false)
	if err != nil {
		return fmt.Errorf("cannot read its kubeconfig: %w", withOutput(err))
	}
	return os.WriteFile(k.kubeconfig(), []byte(content), 0o600)
}

// isAbandoned asks the node itself, since the user may have made a cluster of the same name after the killed run's.
func (k *kindCluster) isAbandoned() bool {
	mark := k.claim.mark()
	if mark == "" {
		return false
	}
	nodes, err := k.provider.ListNodes(k.name)
	return err == nil && len(nodes) == 1 && nodes[0].Command("test", "-e", mark).Run() == nil
}

func (k *kindCluster) create(ctx context.Context) error {
	mark, err := k.claim.newMark()
	if err != nil {
		return err
	}
	config := &v1alpha4.Cluster{Nodes: []v1alpha4.Node{{
		Role: v1alpha4.ControlPlaneRole, ExtraMounts: []v1alpha4.Mount{{HostPath: os.DevNull, ContainerPath: mark, Readonly: true}},
	}}}
	k.say("Creating the kind cluster %s")
	created := make(chan error, 1)
	go func() {
		created <- k.provider.Create(k.name, kind.CreateWithV1Alpha4Config(config), kind.CreateWithNodeImage(k.image),
			kind.CreateWithKubeconfigPath(k.kubeconfig()), kind.CreateWithWaitForReady(5*time.Minute))
	}()
	select {
	case err := <-created:
		// Kind removes by itself what it fails to finish.
		if err != nil {
			return fmt.Errorf("cannot create it: %w", withOutput(err))
		}
	case <-ctx.Done():
		k.abort(created)
		return context.Cause(ctx)
	}
	if k.doomed = !k.keep; k.keep {
		return k.claim.disown()
	}
	return nil
}

// abort takes the node away from under a creation, which kind cannot interrupt. One that is still pulling its image
// goes on for as long as this process does, so the mark stays, for the next run to find.
func (k *kindCluster) abort(created <-chan error) {
	k.say("Interrupted: deleting the half-made kind cluster %s")
	_ = k.provider.Delete(k.name, k.kubeconfig())
	select {
	case <-created:
	case <-time.After(5 * time.Second):
	}
	// The node may have come only meanwhile.
	_ = k.provider.Delete(k.name, k.kubeconfig())
}

func (k *kindCluster) delete() error {
	k.say("Deleting the kind cluster %s")
	if err := k.provider.Delete(k.name, k.kubeconfig()); err != nil {
		return fmt.Errorf("cannot delete the kind cluster %s: %w", k.name, withOutput(err))
	}
	return k.claim.disown()
}

// stop deletes only a cluster that this run created.
func (k *kindCluster) stop() (err error) {
	if k.doomed {
		err = k.delete()
	}
	if k.claim != nil {
		err = errors.Join(err, k.claim.release())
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
