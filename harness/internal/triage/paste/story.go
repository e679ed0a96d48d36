package paste

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/machinesim/machinesim/harness/internal/scenario"
)

// story is a draft before it is written out. Nothing of the paste gets into it except through the renamer,
// or after it was matched against a fixed set of words.
type story struct {
	*machineCase
	names *renamer

	name, rule, seen string
	assumptions      []string
	needs            string
	settings         []string
	given, steps     []string
}

func tell(c *machineCase) *story {
	s := &story{machineCase: c, names: newRenamer(c.world, &c.Machine)}
	if c.inferred {
		s.assume("the paste does not show the Machine itself, so it is taken to be an ordinary one")
	}
	if c.API != "" && c.API != "machine.sapcloud.io" {
		s.assume("the paste is about Cluster API; the draft stages the same situation for a Gardener Machine")
	}
	switch c.trouble {
	case creationRefused, unexplainedRefusal:
		s.tellRefusedCreation()
	case joinFailed:
		s.tellFailedJoin()
	case unhealthy:
		s.tellUnhealthy()
	case neverStarted, healthy, noTrouble:
		s.tellPlainCreation()
	case deletionRefused:
		s.tellRefusedDeletion()
	case deletionOfUninitialized:
		s.tellDeletionOfUninitialized()
	case drainWithoutNode:
		s.tellDrainWithoutNode()
	case deletionSuspended:
		s.tellSuspension()
	case drainOfDeadNode:
		s.tellDrainOfDeadNode()
	case drainBlocked:
		s.tellBlockedDrain()
	case evictionRefused:
		s.tellRefusedEviction()
	case volumeStuck, podStuck:
		s.tellStuckPod()
	case unexplainedDeletion:
		s.tellPlainDeletion()
	}
	if age := c.world.Age(c.Deleted); age >= time.Minute {
		s.seen += ", " + short(age.Truncate(time.Minute)) + " after it was deleted"
	}
	if c.teller != "" {
		s.seen += ", as told by " + string(c.teller)
	}
	return s
}

func (s *story) assume(format string, args ...any) {
	s.assumptions = append(s.assumptions, fmt.Sprintf(format, args...))
}

func (s *story) give(format string, args ...any) {
	s.given = append(s.given, fmt.Sprintf(format, args...))
}

func (s *story) step(format string, args ...any) {
	s.steps = append(s.steps, "- "+fmt.Sprintf(format, args...))
}

// shouldFollow separates the staging from the outcome.
func (s *story) shouldFollow() { s.steps = append(s.steps, "# What should have followed.") }

func (s *story) render() []byte {
	var out strings.Builder
	out.WriteString("# A draft from `machinesim import`. A paste shows where things ended and seldom why, so check the assumptions.\n")
	out.WriteString("# Names are replaced. Read any message below once more before you share this.\n#\n")
	fmt.Fprintf(&out, "# Seen: %s.\n", s.seen)
	for _, assumption := range s.assumptions {
		fmt.Fprintf(&out, "# Assumed: %s.\n", assumption)
	}
	fmt.Fprintf(&out, "version: 1\nname: imported/%s\nrule: %s\n", s.name, s.rule)
	if s.needs != "" {
		fmt.Fprintf(&out, "needs: [%s]\n", s.needs)
	}
	if len(s.settings) > 0 {
		fmt.Fprintf(&out, "settings: {%s}\n", strings.Join(s.settings, ", "))
	}
	if len(s.given) > 0 {
		fmt.Fprintf(&out, "given:\n  %s\n", strings.Join(s.given, "\n  "))
	}
	fmt.Fprintf(&out, "steps:\n  %s\n", strings.Join(s.steps, "\n  "))
	return []byte(out.String())
}

// quote writes any text as one YAML scalar, whose escapes include Go's.
func quote(text string) string { return strconv.Quote(text) }

func short(d time.Duration) string { return scenario.FormatDuration(d) }

// timeout takes over a Machine's own timeout as a setting, if it is one that a run can wait out.
func (s *story) timeout(setting string, stated, fallback time.Duration) time.Duration {
	switch {
	case stated == 0 || stated == fallback:
		s.assume("%s is the default, %s", setting, short(fallback))
		return fallback
	case stated < 5*time.Minute || stated > 12*time.Hour:
		s.assume("%s is %s and not the Machine's own, since a draft keeps it between 5m and 12h", setting, short(fallback))
		return fallback
	}
	stated = stated.Truncate(time.Second)
	s.settings = append(s.settings, setting+": "+short(stated))
	return stated
}
