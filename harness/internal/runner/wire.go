package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/machinesim/machinesim/harness/internal/provider"
	"github.com/machinesim/machinesim/harness/internal/runspec"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/simulator/apis"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/wire"
)

// Exec and a command name a provider's machine-controller as the subject.
const Exec = "exec:"

// chooseProgram returns nil unless the subject is a program. It also returns the API that the driver uses, if any.
func chooseProgram(options Options) (*runspec.Program, wire.API, error) {
	command, isProgram := strings.CutPrefix(options.Controller, Exec)
	switch {
	case !isProgram && options.API != "":
		return nil, nil, errors.New("--api needs --controller exec:COMMAND")
	case !isProgram || options.Own != nil:
		return nil, options.OwnAPI, nil
	case options.Defect != "" || options.MCMSource != "":
		return nil, nil, errors.New("--controller exec:COMMAND goes with no --defect or --mcm-source")
	case options.API == "":
		return nil, nil, errors.New("--controller exec:COMMAND needs --api: one of " + strings.Join(apis.Names(), ", "))
	}
	api, err := apis.Named(options.API)
	if err != nil {
		return nil, nil, err
	}
	program, err := provider.NewProgram(command, options.API, options.Env)
	if err != nil {
		return nil, nil, fmt.Errorf("--controller: %w", err)
	}
	return program, api, nil
}

func (r *Runner) whyNotOverWire(s *scenario.Scenario) (reason string) {
	if r.api != nil {
		reason = provider.WhyUnstageable(s, r.api.Describe())
	}
	if r.spec.Program != nil {
		reason = cmp.Or(reason, provider.WhyUnseen(s))
	}
	return reason
}

// probeProgram sees a read arrive at the simulator before the program gets a Machine to make.
func (r *Runner) probeProgram(ctx context.Context) error {
	if r.spec.Program == nil {
		return nil
	}
	result, err := r.pool.Run(ctx, runspec.Case{Spec: r.spec, File: "probe.yaml", Text: []byte(provider.ProbeScenario), Seed: 1})
	if err != nil || result.Verdict == reports.Pass {
		return err
	}
	result = r.redacted(result)
	return fmt.Errorf("%s did not list the simulated cloud's VMs at its start, so it was given no Machine: %s\n%s",
		r.spec.Tested.Name, printable.Line(result.Reason), printable.Lines(result.Log))
}
