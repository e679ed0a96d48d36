package snapshot

import (
	"regexp"
	"strings"

	"github.com/machinesim/machinesim/harness/internal/triage/snapshot/shape"
)

const maxErrorText = 16 << 10

var (
	// A name after the word, as MCM, Cluster API and events write it, or one of Gardener's form anywhere.
	namedMachine = regexp.MustCompile(`(?i)\bmachine(?:name)?(?:\(s\) failed: \d+ errors? occurred:[\s*]*|\\?"?[=:/ ] ?)\\?["']?(?:[\w-]+/)?([a-z0-9][a-z0-9.]*(?:-+[a-z0-9.]*[a-z0-9])+)`)
	shootMachine = regexp.MustCompile(`\bshoot--[a-z0-9-]+-[a-z0-9]{5,10}-[a-z0-9]{5}\b`)
	// What sets an error that is quoted in prose apart from talk about one.
	errorSyntax = regexp.MustCompile(`code = \[|\b[A-Z][a-z]+(\.?[A-Z][A-Za-z]+)+\\?["':]|\b[A-Z]+(_[A-Z]+)+\b|\b[Ee]rror( \d+)?:|Code[=:]|Drain failed|failed to join|[Mm]achine "[^"]+" failed:`)
	deletion    = regexp.MustCompile(`(?i)delet(e|ion|ing)|drain|evict|terminat`)
	creation    = regexp.MustCompile(`(?i)creat(e|ion|ing)|RunInstances|launch|join`)

	failureWords = []string{
		"error", "fail", "unable", "cannot", "could not", "exceed", "denied", "insufficient", "invalid", "unauthorized",
		"forbidden", "exhausted", "misconfigured", "unhealthy", "not healthy", "not have", "throttl", "notallowed", "notavailable", "nostock", "no valid",
	}
)

// shorten cuts at a blank, so that no half of a credential is left, which Redact would not know.
func shorten(text string) string {
	if len(text) <= maxErrorText {
		return text
	}
	return text[:strings.LastIndexAny(text[:maxErrorText], " \n")+1]
}

func tellsOfFailure(text string) bool {
	text = strings.ToLower(text)
	for _, word := range failureWords {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// Entry takes machine names, times and errors from logs, events and prose.
func (r *reader) Entry(place shape.Place, entry shape.Entry) {
	failure := Failure{Origin: r.origin(place), Teller: Quotation, Time: entry.Time}
	text := shorten(entry.Text)
	// One value of a Secret, as -o jsonpath and base64 -d print it.
	if first, rest, _ := strings.Cut(text, "\n"); kindOfResource(place.Command.Resource) == "Secret" && !entry.Logged && !strings.Contains(first, " ") {
		r.secrets.Add("", first)
		text = rest
	}
	if entry.Logged {
		failure.Teller = Log
		r.count("read", string(Log), failure.Origin)
	}
	if (entry.Logged || entry.Fenced || errorSyntax.MatchString(text)) && r.addFailure(failure, text) && !entry.Logged {
		r.count("read", string(Quotation), failure.Origin)
	}
}

// addProviderFailures reads an AWSMachine or its like, where Cluster API keeps what the cloud said.
func (r *reader) addProviderFailures(o object) (found bool) {
	messages := []string{o.status.Text("failureMessage")}
	for _, condition := range r.readConditions(o.status) {
		messages = append(messages, condition.Message)
	}
	for _, message := range messages {
		found = r.addFailure(Failure{Origin: o.origin, Teller: ProviderStatus}, message) || found
	}
	return found
}

func (r *reader) addFailure(failure Failure, text string) bool {
	if text = shorten(text); !tellsOfFailure(text) || r.seenErrors[text] {
		return false
	}
	r.seenErrors[text] = true
	failure.Operation = Operation{State: "Failed", Description: text}
	if names := MachineNamesIn(text); len(names) > 0 {
		failure.Machine = names[0]
	}
	// The first mention is the controller's. A cloud's message may go on to speak of other things.
	deleting, creating := deletion.FindStringIndex(text), creation.FindStringIndex(text)
	switch {
	case deleting != nil && (creating == nil || deleting[0] < creating[0]):
		failure.Operation.Type = "Delete"
	case creating != nil:
		failure.Operation.Type = "Create"
	}
	r.Failures = append(r.Failures, failure)
	return true
}

// MachineNamesIn finds the machines that a message names.
func MachineNamesIn(text string) []string {
	var names []string
	for _, found := range namedMachine.FindAllStringSubmatch(text, -1) {
		names = append(names, found[1])
	}
	return append(names, shootMachine.FindAllString(text, -1)...)
}
