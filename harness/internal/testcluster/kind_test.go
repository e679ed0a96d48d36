package testcluster

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindnodes "sigs.k8s.io/kind/pkg/cluster/nodes"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// pretendKind notes what it is asked. These specs show which clusters are created and deleted, not that kind works.
type pretendKind struct {
	mu              sync.Mutex
	existing, asked []string
	// marked says that the node has whichever path it is asked about.
	marked bool
	// creating is called within each creation.
	creating func() error
}

func (p *pretendKind) KubeConfig(string, bool) (string, error) { return "the way in", nil }
func (p *pretendKind) List() ([]string, error)                 { return p.existing, nil }

func (p *pretendKind) ListNodes(string) ([]kindnodes.Node, error) {
	return []kindnodes.Node{pretendNode{marked: p.marked}}, nil
}

func (p *pretendKind) note(request string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked = slices.Compact(append(p.asked, request))
}

func (p *pretendKind) Create(name string, _ ...kind.CreateOption) error {
	p.note("create " + name)
	p.existing, p.marked = append(p.existing, name), true
	if p.creating != nil {
		return p.creating()
	}
	return nil
}

func (p *pretendKind) Delete(name, kubeconfig string) error {
	Expect(kubeconfig).NotTo(BeEmpty(), "kind would edit the user's own")
	p.note("delete " + name)
	return nil
}

type pretendNode struct {
	kindnodes.Node
	marked bool
}

func (n pretendNode) Command(string, ...string) kindexec.Cmd {
	return kindexec.Command(map[bool]string{true: "true", false: "false"}[n.marked])
}

var _ = Describe("A kind cluster", func() {
	var provider *pretendKind
	var said *gbytes.Buffer
	newRun := func(keep bool) *kindCluster {
		return &kindCluster{provider: provider, name: "mine", keep: keep, progress: said}
	}
	BeforeEach(func() {
		provider, said = &pretendKind{}, gbytes.NewBuffer()
		GinkgoT().Setenv("MACHINESIM_CACHE", GinkgoT().TempDir())
	})

	DescribeTable("of a run that ends", func(ctx context.Context, existing []string, keep bool, asked []string, says string) {
		provider.existing = existing
		k := newRun(keep)
		Expect(k.start(ctx)).To(Succeed())
		Expect(os.ReadFile(k.kubeconfig())).To(BeEquivalentTo("the way in"))
		second := newRun(keep)
		Expect(errors.Join(second.start(ctx), second.stop())).To(MatchError("another run is using it"))
		Expect(k.stop()).To(Succeed())
		Expect(provider.asked).To(Equal(asked))
		Expect(k.kubeconfig()).NotTo(BeAnExistingFile())
		Expect(said).To(gbytes.Say(says))
	},
		Entry("is created and deleted", []string{"other"}, false, []string{"create mine", "delete mine"}, "Deleting the kind cluster mine"),
		Entry("stays if it is to be kept", nil, true, []string{"create mine"}, "Creating the kind cluster mine"),
		Entry("stays if it was there before", []string{"mine"}, false, nil, "Using the kind cluster mine"),
	)

	It("is deleted at once if its creation is interrupted", func(ctx context.Context) {
		running, interrupt := context.WithCancel(ctx)
		provider.creating = func() error {
			interrupt()
			<-said.Detect("Interrupted")
			return errors.New("the node is gone")
		}
		k := newRun(true)
		Expect(k.start(running)).To(MatchError(context.Canceled))
		Expect(k.stop()).To(Succeed())
		Expect(provider.asked).To(Equal([]string{"create mine", "delete mine"}))
	})

	DescribeTable("of a run that was killed", func(ctx context.Context, keep, sameCluster bool, asked []string) {
		killed := newRun(keep)
		Expect(killed.start(ctx)).To(Succeed())
		Expect(errors.Join(killed.claim.release(), killed.dir.Remove())).To(Succeed())
		provider.asked, provider.marked = nil, sameCluster
		next := newRun(false)
		Expect(errors.Join(next.start(ctx), next.stop())).To(Succeed())
		Expect(provider.asked).To(Equal(asked))
	},
		Entry("is deleted by the next", false, true, []string{"delete mine", "create mine", "delete mine"}),
		Entry("stays if it was finished, and to be kept", true, true, nil),
		Entry("is not confused with one that the user has made since", false, false, nil),
	)
})
