package trial

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/internal/simulator/wireserver"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/fault"
)

// A report keeps the end of the exchanges and of the log.
const (
	keptExchanges = 200
	keptLogBytes  = 16 << 10
)

func (t *Trial) note(entry reports.Entry) {
	entry.Time = t.now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.entries = append(t.entries, entry)
	}
}

func (t *Trial) endRecord() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
}

func (t *Trial) noteCall(op fault.Op, machine string, began time.Time, answer Answer) {
	t.mu.Lock()
	if op == fault.Create {
		t.made = append(t.made, machine)
	}
	if answer.Err != nil {
		t.errors = append(t.errors, answer.Err.Error())
	}
	// MCM stores this in the Machine's status, beside the error.
	t.errors = append(t.errors, answer.LastKnownState)
	t.mu.Unlock()
	if answer.crash != "" {
		t.note(reports.Entry{Actor: reports.ActorSubject, Crash: &reports.Crash{Message: answer.Method + " " + answer.crash, Stack: answer.stack}})
		return
	}
	t.note(reports.Entry{Actor: reports.ActorSubject, Call: &reports.DriverCall{
		Op: string(op), Machine: machine, Began: began, ProviderID: answer.ProviderID, Code: answer.Code.String(), Message: answer.Message,
	}})
}

func (t *Trial) noteFault(f *injection.Fault, change injection.Change, site injection.Site) {
	if change == injection.Struck {
		return
	}
	t.note(reports.Entry{Actor: reports.ActorScenario, Fault: &reports.FaultChange{Kind: string(f.Kind), Change: string(change), Machine: site.Machine}})
}

func (t *Trial) noteCloud(event simcloud.Event) {
	actor := reports.ActorScenario
	if event.ByDriver {
		actor = reports.ActorSubject
	}
	t.note(reports.Entry{Actor: actor, Cloud: &reports.CloudChange{
		Action: string(event.Action), Resource: string(event.Resource), ID: event.ID, Machine: event.Machine,
		ProviderID: event.ProviderID, NodeName: event.NodeName, Zone: event.Zone, State: string(event.State),
	}})
}

func (t *Trial) noteExchange(exchange wireserver.Exchange) {
	kept := reports.Exchange{
		Method: exchange.Method, URL: exchange.URL, Request: exchange.RequestBody, Status: exchange.Status, Response: exchange.ReplyBody,
		Fault: t.world.interrupter.lastShaped(),
	}
	if exchange.Gap != "" {
		kept.Fault = "not modelled"
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if exchange.ProvesSteering() {
		t.requests++
	}
	if !t.ended {
		t.exchanges = append(t.exchanges[max(0, len(t.exchanges)-keptExchanges+1):], kept)
	}
}

func (t *Trial) requestCount() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.requests
}

// withEvidence adds what happened to an outcome that needs explaining, and redacts all of it.
func (t *Trial) withEvidence(outcome Outcome) Outcome {
	t.endRecord()
	if outcome.Verdict != reports.Pass && outcome.Verdict != reports.Skip {
		log, err := t.logs.text()
		if err != nil {
			log = fmt.Sprintf("(the driver's log could not be read: %v)", err)
		}
		outcome.Log = log + outcome.Log
		t.mu.Lock()
		defer t.mu.Unlock()
		outcome.Record = &reports.Record{Version: reports.FormatVersion, Entries: slices.Clone(t.entries)}
		outcome.Exchanges = slices.Clone(t.exchanges)
	}
	t.secrets.all.RemoveFromFields(&outcome)
	// The cut comes last, or it might leave half of a secret.
	outcome.Log = strings.ToValidUTF8(outcome.Log[max(0, len(outcome.Log)-keptLogBytes):], "")
	return outcome
}
