package operator

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/script"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/fault"
)

// stepTasks numbers the steps from 1, or gives them all the number of the trigger that they belong to.
func (o *Operator) stepTasks(steps []scenario.Step, triggerNumber int) []script.Task {
	tasks := make([]script.Task, len(steps))
	for i := range steps {
		step := &steps[i]
		entry := &reports.Step{
			Number: cmp.Or(triggerNumber, i+1), Line: step.Line, Verb: step.Verb(), Text: step.String(), Triggered: triggerNumber > 0,
		}
		if step.Mark != nil {
			entry.Mark = *step.Mark
		}
		tasks[i] = script.Task{Step: entry, Prompt: step.Inject != nil || step.When != nil || step.Mark != nil, Start: func() (*script.Wait, error) {
			taking := &taking{Operator: o, entry: entry}
			err := taking.take(step)
			return taking.waiting, err
		}}
	}
	return tasks
}

// taking is the operator at one step.
type taking struct {
	*Operator
	entry   *reports.Step
	waiting *script.Wait
}

func (t *taking) take(step *scenario.Step) error {
	edit := func(field string, edit *scenario.Edit) error {
		changes := map[string]any{}
		for _, name := range edit.Remove {
			changes[name] = nil
		}
		for name, value := range edit.Set {
			changes[name] = value
		}
		return t.Patch(edit.Target, scenario.At(changes, "metadata", field), "")
	}
	switch create := step.Create; {
	case step.Expect != nil:
		return t.Expect(step.Expect)
	case step.Wait != nil:
		t.Wait(*step.Wait)
	case create != nil && create.Machine != nil:
		return t.CreateMachine(*create.Machine)
	case create != nil && create.Pool != nil:
		return t.CreatePool(*create.Pool)
	case create != nil && create.Workload != nil:
		return t.CreateWorkload(*create.Workload)
	case create != nil && create.Budget != nil:
		return t.CreateBudget(*create.Budget)
	case create != nil:
		return t.CreateVM(*create.VM)
	case step.Delete != nil:
		return t.Delete(step.Delete)
	case step.Scale != nil:
		return t.Scale(step.Scale.Pool, step.Scale.Replicas, step.Scale.Force)
	case step.Rollout != nil:
		return t.Rollout(step.Rollout.Pool, step.Rollout.Class)
	case step.Label != nil:
		return edit("labels", step.Label)
	case step.Annotate != nil:
		return edit("annotations", step.Annotate)
	case step.Apply != nil:
		return t.Apply(*step.Apply)
	case step.Patch != nil:
		return t.Patch(step.Patch.Target, step.Patch.Merge, step.Patch.Subresource)
	case step.Rotate != nil:
		return t.Rotate(step.Rotate.SecretName())
	case step.When != nil:
		return t.Arm(step.When)
	case step.Inject != nil:
		t.Inject(step.Inject)
	case step.Heal != nil && *step.Heal == scenario.HealAll:
		t.Heal()
	case step.Heal != nil:
		t.Heal(fault.Kind(*step.Heal))
	case step.Restart != nil:
		t.Restart()
	case step.Mark == nil:
		return errors.New("the step has no verb")
	}
	return nil
}

// Expect holds the next step back until the expectation is decided.
func (t *taking) Expect(e *scenario.Expect) (err error) {
	t.waiting, err = t.expect(e, t.entry)
	return err
}

// Wait holds the next step back for a time.
func (t *taking) Wait(span time.Duration) {
	t.waiting = t.Player.AtMost(span, func() bool { return false })
}

// Arm arms a trigger.
func (t *taking) Arm(when *scenario.When) error {
	return t.Player.Arm(when, t.entry, t.stepTasks(when.Do, t.entry.Number))
}

// Restart kills the subject, and starts it again.
func (t *taking) Restart() { t.Run.RestartSubject() }

// injection is a fault that a step put in force.
type injection struct {
	*fault.Fault
	inject *scenario.Inject
	step   *reports.Step
}

// Inject puts a fault in force.
func (t *taking) Inject(inject *scenario.Inject) {
	t.injections = append(t.injections, injection{t.Faults.Inject(inject.Spec()), inject, t.entry})
	t.Run.FaultsChanged()
}

// Heal ends the faults of these kinds, or all.
func (o *Operator) Heal(kinds ...fault.Kind) {
	o.Faults.Heal(kinds...)
	o.Run.FaultsChanged()
}

// Idle is a fault or a trigger that had no effect.
type Idle struct {
	File string
	Step *reports.Step
	// Inject is nil for a trigger, and MatchError may say why that never matched.
	Inject     *scenario.Inject
	MatchError error
}

func (i Idle) Error() string {
	text := fmt.Sprintf("%s:%d: %s never fired", i.File, i.Step.Line, i.Step.Text)
	if i.MatchError != nil {
		return fmt.Sprintf("%s (match could not be evaluated: %v)", text, i.MatchError)
	}
	return text
}

// disarm takes note of what never fired.
func (o *Operator) disarm() {
	for _, injected := range o.injections {
		if injected.Strikes() == 0 && !injected.inject.Optional {
			o.Idle = append(o.Idle, Idle{File: o.Scenario.File, Step: injected.step, Inject: injected.inject})
		}
	}
	for _, trigger := range o.Player.Disarm() {
		if !trigger.Optional {
			o.Idle = append(o.Idle, Idle{File: o.Scenario.File, Step: trigger.Step, MatchError: trigger.MatchError})
		}
	}
}
