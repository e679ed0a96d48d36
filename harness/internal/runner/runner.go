// Package runner runs scenarios against one subject: it checks what was asked for, skips what the subject lacks
// a feature for, and hands the rest to a pool of workers. It may import any other package under harness/internal.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/machinesim/machinesim/harness/internal/engine"
	"github.com/machinesim/machinesim/harness/internal/mcmsource"
	"github.com/machinesim/machinesim/harness/internal/overwire"
	"github.com/machinesim/machinesim/harness/internal/pool"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/harness/internal/venue"
	"github.com/machinesim/machinesim/harness/internal/worker"
	"github.com/machinesim/machinesim/internal/redact"
	"github.com/machinesim/machinesim/internal/scratch"
	"github.com/machinesim/machinesim/internal/spelling"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/reference"
	"github.com/machinesim/machinesim/simulator/wire"
)

// The built-in subjects.
const (
	Reference = "reference"
	MCM       = "mcm"
)

// Options say what is tested, and where. Most are flags of `machinesim run`.
type Options struct {
	// Controller names a built-in subject, Reference by default.
	Controller string
	// Own is a subject that the workers serve, in place of a built-in one.
	Own *subject.Subject
	// OwnAPI is the API that the driver of Own uses, if any. API names the one that an Exec controller uses.
	OwnAPI    wire.API
	API       string
	Defect    string
	MCMSource string
	// Features are claimed on top of the subject's own.
	Features []string
	Venue    venue.Venue
	Jobs     int
	// Env holds NAME=value pairs for the workers.
	Env []string
	// Progress hears about installing and building. It may be nil.
	Progress io.Writer
}

// Runner is safe for concurrent use.
type Runner struct {
	options Options
	subject reports.Subject
	// secrets grows as the run goes on. shownController is the option with its secrets removed.
	secrets         *redact.Secrets
	shownController string
	// compressed says that the subject keeps to the clock it is given.
	compressed bool
	// api is set if the driver is the user's, and program if the whole controller is.
	api     wire.API
	program *overwire.Program
	// tree and build are the checkout of MCM, if one was named, and the folder of the worker built from it.
	tree  *mcmsource.Tree
	build *scratch.Dir

	starting sync.Once
	startErr error
	pool     *pool.Pool
	opener   *venue.Opener
}

// New checks the options and starts nothing, so any error is the user's mistake.
func New(options Options) (_ *Runner, err error) {
	secrets, shownController := learnOptions(options)
	defer func() { err = secrets.Error(err) }()
	options.Progress = redacting{secrets, cmp.Or(options.Progress, io.Discard)}
	program, api, err := chooseProgram(options)
	if err != nil {
		return nil, err
	}
	chosen, err := choose(options, program)
	if err != nil {
		return nil, err
	}
	features := slices.Concat(chosen.Features, options.Features)
	slices.Sort(features)
	r := &Runner{options: options, compressed: chosen.KeepsToClock, api: api, program: program, subject: reports.Subject{
		Name: chosen.Name, Version: chosen.Version, Defect: options.Defect, Features: slices.Compact(features),
	}}
	r.secrets, r.shownController = secrets, shownController
	if options.MCMSource != "" {
		if r.tree, err = mcmsource.Open(options.MCMSource); err != nil {
			return nil, err
		}
		r.subject.Version = r.tree.Version(context.Background())
	}
	return r, nil
}

func choose(options Options, program *overwire.Program) (subject.Subject, error) {
	controller := cmp.Or(options.Controller, Reference)
	switch {
	case options.Own != nil && (options.Controller != "" || options.Defect != "" || options.MCMSource != ""):
		return subject.Subject{}, errors.New("a Subject of your own goes with no Controller, Defect or MCMSource")
	case options.Own != nil:
		return *options.Own, nil
	case program != nil:
		return subject.Subject{Name: program.Name()}, nil
	case controller != Reference && controller != MCM:
		return subject.Subject{}, spelling.Unknown("controller", controller, []string{Reference, MCM, Exec + "COMMAND"})
	case options.Defect != "" && controller != Reference:
		return subject.Subject{}, errors.New("--defect breaks the reference controller, and goes with no other --controller")
	case options.MCMSource != "" && controller != MCM:
		return subject.Subject{}, errors.New("--mcm-source needs --controller mcm")
	case controller == MCM:
		return subject.MCM(), nil
	}
	var defects []string
	for _, defect := range reference.Defects() {
		defects = append(defects, defect.Name)
	}
	if options.Defect != "" && !slices.Contains(defects, options.Defect) {
		return subject.Subject{}, spelling.Unknown("defect", options.Defect, defects)
	}
	return subject.Reference(options.Defect), nil
}

// NewReport returns a report that says what is tested where, and has no results.
func (r *Runner) NewReport() *reports.Report {
	return &reports.Report{Version: reports.FormatVersion, Subject: r.subject, Cluster: r.options.Venue.ClusterName(), Clock: r.options.Venue.ClockName()}
}

// Start does what must come before any scenario. Only its first call counts, and Run makes that call if need be.
func (r *Runner) Start(ctx context.Context) error {
	r.starting.Do(func() { r.startErr = r.secrets.Error(r.start(ctx)) })
	return r.startErr
}

func (r *Runner) start(ctx context.Context) (err error) {
	workers := worker.Options{Env: r.options.Env, Secrets: r.secrets}
	var crds []*apiextensionsv1.CustomResourceDefinition
	if r.tree != nil {
		if r.build, err = scratch.New(""); err != nil {
			return err
		}
		if workers.Executable, err = r.tree.Build(ctx, r.build.Path, r.options.Progress); err != nil {
			return err
		}
		if crds, err = r.tree.CRDs(); err != nil {
			return err
		}
	}
	r.pool = pool.New(pool.Options{Jobs: r.options.Jobs, Open: r.clusters(crds), Worker: workers})
	return r.probeProgram(ctx)
}

func (r *Runner) clusters(crds []*apiextensionsv1.CustomResourceDefinition) pool.Opener {
	if !r.options.Venue.HasControllers() {
		return pool.Envtest(crds, r.options.Progress)
	}
	r.opener = venue.NewOpener(r.options.Venue, venue.Options{CRDs: crds, Progress: r.options.Progress})
	return func(ctx context.Context) (pool.Cluster, error) {
		cluster, err := r.opener.Open(ctx)
		if err != nil {
			return nil, err
		}
		return cluster, nil
	}
}

// Run runs one scenario once, when a job is free. One without Text is marshalled first. An error means that ctx
// has ended or that nothing can run here; the result then has the verdict Error, and a record if it had begun.
func (r *Runner) Run(ctx context.Context, s *scenario.Scenario, seed int64) (reports.Result, error) {
	learnScenario(r.secrets, s)
	result, err := r.run(ctx, s, seed)
	if err != nil && result.Record == nil {
		result = reports.Result{Verdict: reports.Error, Reason: err.Error()}
	}
	result.Name, result.File, result.Seed = s.Name, s.File, seed
	result.Rule, result.Source, result.Profile = s.Rule, s.Source, s.Profile()
	return r.redacted(result), r.secrets.Error(err)
}

func (r *Runner) run(ctx context.Context, s *scenario.Scenario, seed int64) (_ reports.Result, err error) {
	if err := r.Start(ctx); err != nil {
		return reports.Result{}, err
	}
	if reason := r.WhySkip(s); reason != "" {
		return reports.Result{Verdict: reports.Skip, Reason: reason}, nil
	}
	if r.opener != nil {
		if refusal, err := r.opener.Preflight(ctx, s); refusal != "" || err != nil {
			return reports.Result{Verdict: reports.Error, Reason: refusal}, err
		}
	}
	task := r.newTask(s.File, s.Text, seed)
	if task.Text == nil {
		if task.Text, err = scenario.Marshal(s); err != nil {
			return reports.Result{}, err
		}
	}
	result, err := r.pool.Run(ctx, task)
	if r.api != nil {
		result = overwire.SkipIfInapplicable(s, result)
	}
	return result, err
}

func (r *Runner) newTask(file string, text []byte, seed int64) worker.Task {
	task := worker.Task{File: file, Text: text, Seed: seed, Venue: r.options.Venue, Program: r.program}
	task.Subject, task.Own, task.Defect, task.Features = r.subject.Name, r.options.Own != nil, r.subject.Defect, r.subject.Features
	return task
}

// WhySkip says why the scenario cannot be run on this subject, or nothing if it can.
func (r *Runner) WhySkip(s *scenario.Scenario) string {
	missing := slices.DeleteFunc(slices.Clone(s.Needs), func(feature string) bool { return slices.Contains(r.subject.Features, feature) })
	switch len(missing) {
	case 0:
		return cmp.Or(r.whyNotOverWire(s), engine.WhySkip(s, r.options.Venue, r.compressed))
	case 1:
		return fmt.Sprintf("%s lacks the feature %s", r.subject.Name, missing[0])
	}
	return fmt.Sprintf("%s lacks the features %s", r.subject.Name, strings.Join(missing, ", "))
}

// Close stops every worker and cluster, once the running scenarios have ended.
func (r *Runner) Close() error {
	r.starting.Do(func() { r.startErr = errors.New("the run is closed") })
	var err error
	if r.pool != nil {
		err = r.pool.Close()
	}
	if r.opener != nil {
		err = errors.Join(err, r.opener.Close())
	}
	if r.build != nil {
		err = errors.Join(err, r.build.Remove())
	}
	return r.secrets.Error(err)
}
