package script_test

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/script"
	"github.com/machinesim/machinesim/reports"
)

func TestScript(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "script")
}

// stage is a run that writes down what happens.
type stage struct {
	*script.Player
	now    time.Time
	log    []string
	failed error
}

func (s *stage) Now() time.Time                      { return s.now }
func (s *stage) Began(step *reports.Step)            { s.log = append(s.log, step.Text) }
func (s *stage) Failed(_ *reports.Step, cause error) { s.failed = cause }
func (s *stage) Over() bool                          { return s.failed != nil }

func (s *stage) say(text string) func() { return func() { s.log = append(s.log, text) } }

func (s *stage) rest() {
	for !s.Over() && s.Act() {
	}
}

func step(text string) script.Task {
	return script.Task{Step: &reports.Step{Text: text}, Start: func() (*script.Wait, error) { return nil, nil }}
}

func (s *stage) wait(span time.Duration) script.Task {
	return script.Task{Start: func() (*script.Wait, error) { return s.AtMost(span, func() bool { return false }), nil }}
}

var _ = Describe("a player", func() {
	var s *stage
	BeforeEach(func() {
		s = &stage{now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
		s.Player = script.NewPlayer(s)
	})
	arm := func(when scenario.When, tasks ...script.Task) {
		Expect(s.Arm(&when, &reports.Step{}, tasks)).To(Succeed())
	}

	It("lets the world rest between tasks, but not before a prompt one", func() {
		prompt := step("b")
		prompt.Prompt = true
		s.Play([]script.Task{step("a"), prompt, step("c")}, s.say("end"))
		Expect(s.Act()).To(BeTrue())
		Expect(s.log).To(HaveExactElements("a", "b"))
		s.rest()
		Expect(s.log).To(HaveExactElements("a", "b", "c", "end"))
	})

	It("asks to be called at a deadline, and goes on then and no sooner", func() {
		s.Play([]script.Task{s.wait(time.Minute)}, s.say("end"))
		s.rest()
		deadline := s.NextLook(s.now.Add(time.Hour))
		Expect(deadline.Sub(s.now)).To(Equal(time.Minute))
		s.now = deadline.Add(-time.Nanosecond)
		Expect(s.Act()).To(BeFalse())
		s.now = deadline
		s.rest()
		Expect(s.log).To(HaveExactElements("end"))
	})

	It("stops at a task that fails", func() {
		s.Play([]script.Task{{Start: func() (*script.Wait, error) { return nil, errors.New("refused") }}, step("a")}, s.say("end"))
		s.rest()
		Expect(s.failed).To(MatchError("refused"))
		Expect(s.log).To(BeEmpty())
	})

	It("does what is deferred once, when it is due", func() {
		due := false
		s.Defer(func() bool { return due }, func() error { s.say("done")(); return nil })
		Expect(s.Act()).To(BeFalse())
		due = true
		s.rest()
		Expect(s.log).To(HaveExactElements("done"))
	})

	It("holds the nth matching call, and the end, until its trigger's tasks are over", func() {
		arm(scenario.When{Call: "create", Nth: 2}, step("fired"), s.wait(time.Minute))
		s.Play([]script.Task{s.Alone()}, s.say("end"))
		for _, name := range []string{"first", "second", "third"} {
			s.Hold(script.Event{Call: "create"}, s.say(name))
		}
		s.rest()
		Expect(s.log).To(HaveExactElements("first", "fired", "third"))
		s.now = s.now.Add(time.Minute)
		s.rest()
		Expect(s.log[3:]).To(HaveExactElements("second", "end"))
		Expect(s.Disarm()).To(BeEmpty())
	})

	DescribeTable("fires a trigger", func(when scenario.When, fires bool) {
		arm(when, step("fired"))
		s.Hold(script.Event{
			Write: "nodes", Verb: "patch", Machine: []string{"m", "pool/0"}, Object: func() map[string]any { return map[string]any{"a": true} },
		}, func() {})
		fired := 0
		if fires {
			fired = 1
		}
		Expect(s.log).To(HaveLen(fired))
		Expect(s.Disarm()).To(HaveLen(1 - fired))
	},
		Entry("that fits in all", scenario.When{Write: "nodes", Verb: "patch", Machine: "pool/0", Match: "object.a"}, true),
		Entry("not for another resource", scenario.When{Write: "pods"}, false),
		Entry("not for another verb", scenario.When{Write: "nodes", Verb: "update"}, false),
		Entry("not for another machine", scenario.When{Write: "nodes", Machine: "other"}, false),
		Entry("not at another moment", scenario.When{Write: "nodes", At: scenario.After}, false),
		Entry("not if its match is false", scenario.When{Write: "nodes", Match: "!object.a"}, false),
	)

	It("keeps why a match could not be evaluated", func() {
		arm(scenario.When{Write: "nodes", Match: "object.missing"}, step("fired"))
		s.Hold(script.Event{Write: "nodes", Object: func() map[string]any { return map[string]any{} }}, func() {})
		Expect(s.Disarm()).To(ConsistOf(HaveField("MatchError", MatchError(ContainSubstring("no such key")))))
	})
})
