package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/google/shlex"

	"github.com/machinesim/machinesim/harness/internal/clouddriver"
	"github.com/machinesim/machinesim/harness/internal/dialect/mcm/controllers"
	"github.com/machinesim/machinesim/harness/internal/runspec"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/internal/child"
	"github.com/machinesim/machinesim/internal/simulator/apis"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/internal/simulator/wireserver"
)

// NewProgram splits a command as a shell would, but expands nothing, and checks that it can be run.
func NewProgram(command, api string, env []string) (*runspec.Program, error) {
	words := []string{command}
	if _, err := os.Stat(command); err != nil {
		if words, err = shlex.Split(command); err != nil {
			return nil, fmt.Errorf("cannot split the command: %w", err)
		}
	}
	if len(words) == 0 {
		return nil, errors.New("exec: must be followed by the command of a machine-controller")
	}
	path, err := exec.LookPath(words[0])
	if err != nil {
		return nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if words[0] = path; !filepath.IsAbs(path) {
		words[0] = filepath.Join(dir, path)
	}
	return &runspec.Program{Command: words, Dir: dir, API: api, Env: env}, nil
}

// NameOf is the subject's, in reports. It leaves out the arguments, which may hold what should not be shared.
func NameOf(p *runspec.Program) string { return "exec:" + filepath.Base(p.Command[0]) + "+" + p.API }

// Attach prepares one run of a scenario: the program, with upstream's pool controllers beside it, and its cloud.
// conceal hears of each credential that is made for the program.
func Attach(p *runspec.Program, s *scenario.Scenario, log io.Writer, conceal func(string)) (subject.Subject, clouddriver.Backend) {
	run := &programRun{Program: p, scenario: s, log: log, conceal: conceal}
	return subject.Subject{Start: run.start}, run.backend
}

type programRun struct {
	*runspec.Program
	scenario *scenario.Scenario
	log      io.Writer
	conceal  func(string)
	server   *wireserver.Server
	// alive holds a token for as long as an instance has a process.
	alive chan struct{}
}

func (r *programRun) backend(c *simcloud.Cloud) (clouddriver.Attachment, error) {
	api, err := apis.Named(r.API)
	if err != nil {
		return clouddriver.Attachment{}, err
	}
	if r.server, err = wireserver.Start(api); err != nil {
		return clouddriver.Attachment{}, err
	}
	r.alive = make(chan struct{}, 1)
	keepNodeNames(r.scenario, c)
	calls := &callWatcher{}
	session := r.server.Serve(c, wireserver.Options{Observe: calls.observe})
	return clouddriver.Attachment{
		NewDriver: func() driver.Driver { return nil }, Provider: r.server, Gaps: session.Gaps, Calls: calls.sendTo,
		Close: func() {
			r.alive <- struct{}{}
			_ = r.server.Close() // What it leaves goes with the worker's folder.
		},
	}, nil
}

// start runs one instance. It waits for the one before to be gone, as a restarted container would.
func (r *programRun) start(ctx context.Context, env subject.Environment) error {
	select {
	case r.alive <- struct{}{}:
		defer func() { <-r.alive }()
	case <-ctx.Done():
		return nil
	}
	flags, stop, err := serveClusters(env, r.conceal)
	if err != nil {
		return subject.HarnessError{Cause: err}
	}
	defer stop()
	process, err := r.launch(append(flags, controllers.MachineControllerFlags(env.Namespace, env.Settings)...), env.Panicked)
	if err != nil {
		return subject.HarnessError{Cause: err}
	}
	defer process.Kill()
	failed := make(chan error, 1)
	go func() { failed <- controllers.RunPoolControllers(ctx, env) }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	case <-process.Exited():
		if err := process.Wait(); err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(r.Command[0]), err)
		}
		return fmt.Errorf("%s ended with status 0", filepath.Base(r.Command[0]))
	}
}

func (r *programRun) launch(flags []string, panicked func(string)) (*child.Process, error) {
	// MCM refuses port 0, so a free one must be found for it.
	listener, err := listenOnLoopback()
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if err := listener.Close(); err != nil {
		return nil, err
	}
	cmd := exec.Command(r.Command[0], r.Command[1:]...)
	cmd.Args = append(cmd.Args, "--address=127.0.0.1", "--port="+port, "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000")
	cmd.Args = append(cmd.Args, flags...)
	// Of two values for one name the later counts, so the user's cannot undo the isolation.
	cmd.Env = append(append([]string{}, r.Env...), r.server.Environment()...)
	log := io.MultiWriter(r.log, &panicWatcher{found: panicked})
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Dir, log, log
	return child.Start(cmd)
}

// ProbeScenario passes if a program reads from the simulated cloud. It makes no Machine, so the program has no
// cause to write. The restart brings on the sweep for orphans, which lists the VMs of each class.
const ProbeScenario = `version: 1
name: probe/reads-from-the-simulator
rule: A driver's requests arrive at the simulated cloud.
given:
  classes: [{name: probe}]
steps:
  - restart: controller
  - expect: {calls: list, atLeast: 1, within: 1m}
`
