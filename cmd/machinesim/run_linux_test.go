package main_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	machineclient "github.com/gardener/machine-controller-manager/pkg/client/clientset/versioned/typed/machine/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/machinesim/machinesim/reports"
)

// parentOf returns 0 for a process that has ended.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	if len(fields) < 2 || fields[0] == "Z" {
		return 0
	}
	parent, _ := strconv.Atoi(fields[1])
	return parent
}

// childrenOf maps each child's id to its command line.
func childrenOf(parent int) map[int]string {
	children := map[int]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && parentOf(pid) == parent {
			commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			children[pid] = string(commandLine)
		}
	}
	return children
}

// midRun is a run that has passed its first scenario, and is in its second, which never ends.
type midRun struct {
	*gexec.Session
	temp, out string
	children  map[int]string
}

// beginMidRun takes the start of a command line, if any, that is to start machinesim.
func beginMidRun(ctx context.Context, wrapper ...string) midRun {
	GinkgoHelper()
	run := midRun{temp: GinkgoT().TempDir(), out: GinkgoT().TempDir()}
	passInto(run.out)
	args := append(wrapper, binary, "run", inRepository("cmd/machinesim/testdata/run"), "--controller", "mcm", "--jobs", "1", "--out", run.out)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "TMPDIR="+run.temp)
	run.Session = begin(cmd)
	Eventually(run.Out, patience).Should(gbytes.Say("PASS test/1-quick"))

	kubeconfigs, _ := filepath.Glob(filepath.Join(run.tempAsItSeesIt(), "*", "kubeconfig"))
	Expect(kubeconfigs).To(HaveLen(1))
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfigs[0])
	Expect(err).NotTo(HaveOccurred())
	machines := machineclient.NewForConfigOrDie(config).Machines("default")
	Eventually(machines.Get, patience).WithArguments(ctx, "endless", metav1.GetOptions{}).Should(HaveField("DeletionTimestamp", Not(BeNil())))
	run.children = childrenOf(cmd.Process.Pid)
	Expect(run.children).To(ContainElements(ContainSubstring("etcd"), ContainSubstring("kube-apiserver"), ContainSubstring("machinesim.worker")))
	return run
}

func (r midRun) tempAsItSeesIt() string {
	return fmt.Sprintf("/proc/%d/root%s", r.Command.Process.Pid, r.temp)
}

func (r midRun) killChild(argument string) {
	for pid, commandLine := range r.children {
		if strings.Contains(commandLine, argument) {
			Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
		}
	}
}

func (r midRun) leftovers() (left []string) {
	for pid, commandLine := range r.children {
		if parentOf(pid) != 0 {
			left = append(left, commandLine)
		}
	}
	files, _ := filepath.Glob(filepath.Join(r.temp, "*"))
	return append(left, files...)
}

var _ = Describe("a run that is disturbed", func() {
	It("keeps its results after Ctrl-C, the running one as an error, and leaves nothing", func(ctx context.Context) {
		run := beginMidRun(ctx)
		Expect(run.Interrupt().Wait(patience)).To(gexec.Exit(3))
		Expect(run.leftovers()).To(BeEmpty())
		report := readReport(run.out)
		Expect(verdictsOf(report)).To(HaveExactElements(reports.Pass, reports.Error))
		Expect(report.Interrupted).To(HavePrefix("interrupted after 1 of 3 scenarios; test/2-endless was at step"))
	})

	It("has its folder to itself, and after kill -9 leaves nothing, not even an earlier pass", func(ctx context.Context) {
		run := beginMidRun(ctx)
		second := finish(machinesim("run", "--out", run.out))
		Expect(second).To(gexec.Exit(2))
		Expect(second.Err).To(gbytes.Say("in use by another run"))
		run.Kill().Wait(patience)
		Expect(os.ReadDir(run.out)).To(BeEmpty())
		Eventually(run.leftovers, time.Minute).Should(BeEmpty())
	})

	DescribeTable("gives that scenario an error, and goes on", func(ctx context.Context, argument, reason string) {
		run := beginMidRun(ctx)
		run.killChild(argument)
		Expect(run.Wait(patience)).To(gexec.Exit(3))
		Expect(run.leftovers()).To(BeEmpty())
		report := readReport(run.out)
		Expect(verdictsOf(report)).To(HaveExactElements(reports.Pass, reports.Error, reports.Pass))
		Expect(report.Results[1].Reason).To(ContainSubstring(reason))
	},
		Entry("when the worker is killed", "machinesim.worker", "worker was killed"),
		Entry("when the API server is killed", "--secure-port", "kube-apiserver ended (signal: killed)"),
	)

	It("leaves no green report when --out fills up", func() {
		// The reports fit, and the records do not.
		cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c",
			`mount -t tmpfs -o size=72k tmpfs "$1" || exit 99; "$0" run "$3" --repeat 4 --jobs 1 --out "$1"; code=$?; cp -R "$1/." "$2"; exit $code`,
			binary, GinkgoT().TempDir(), GinkgoT().TempDir(), inRepository(quick))
		session := finish(cmd)
		if session.ExitCode() == 99 || session.ExitCode() == 1 {
			Skip("this user cannot have a small file system of its own")
		}
		Expect(session).To(gexec.Exit(3))
		kept := cmd.Args[len(cmd.Args)-2]
		Expect(readReport(kept).Interrupted).To(ContainSubstring("no space left on device"))
		Expect(os.ReadFile(filepath.Join(kept, "junit.xml"))).To(ContainSubstring("<error"))
		Expect(os.ReadFile(filepath.Join(kept, "summary.md"))).To(ContainSubstring("has no verdict"))
	})

	It("gives an error that names a full disk, and keeps its finished results", func(ctx context.Context) {
		onSmallDisk := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=200m tmpfs "$TMPDIR" && exec "$@"`, "sh"}
		probe := exec.Command(onSmallDisk[0], append(onSmallDisk[1:], "true")...)
		probe.Env = append(os.Environ(), "TMPDIR="+GinkgoT().TempDir())
		if out, err := probe.CombinedOutput(); err != nil {
			Skip(fmt.Sprintf("this user cannot have a small file system of its own: %v: %s", err, out))
		}
		run := beginMidRun(ctx, onSmallDisk...)
		Expect(os.WriteFile(filepath.Join(run.tempAsItSeesIt(), "filler"), make([]byte, 200<<20), 0o600)).To(MatchError(syscall.ENOSPC))
		Expect(run.Wait(patience)).To(gexec.Exit(3))
		results := readReport(run.out).Results
		Expect(results[0].Verdict).To(Equal(reports.Pass))
		Expect(results[1]).To(And(HaveField("Verdict", reports.Error), HaveField("Reason", ContainSubstring("no space left on device"))))
	})
})
