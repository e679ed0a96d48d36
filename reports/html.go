package reports

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strings"
)

//go:embed page/report.html.tmpl
var pageTemplate string

//go:embed page/report.css
var pageStyle string

// The page must stay small enough to attach to an issue, whatever the size of the run.
const (
	maxPageDetailBytes = 4 << 20
	maxFailureEvents   = 300
	maxPageFailures    = 40
	maxPassEvents      = 60
	maxPageExchanges   = 40
	maxPageBodyLength  = 4000
	maxPageStackLines  = 200
	maxPageEventLength = 600
)

type pageView struct {
	Subject, Outcome, Counts, Timing, Setting string
	Features                                  string
	Result                                    Conformance
	Caveats                                   []string
	Tables                                    []table
	Style                                     template.CSS
	// Index leads to the failures, by their ids, where there are several.
	Index []finding
}

type resultView struct {
	ID, Label, Name, Headline, Timing string
	// Heading opens a new section.
	Heading      string
	Open, Brief  bool
	Rule, Replay string
	Findings     []finding
	About        []finding
	SourceURL    string
	Chart        *chart
	Rows         []row
	Exchanges    []exchangeView
	// ExchangesLeftOut counts those before the ones shown.
	ExchangesLeftOut int
	Stack, Log       string
}

type exchangeView struct {
	Words, Request, Response string
	Trouble                  bool
}

// writeHTML writes one page that needs no network and no script.
func (r *Report) writeHTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := page.ExecuteTemplate(&out, "top", pageView{
		Subject: r.Subject.words(), Outcome: r.outcome(), Counts: r.total().words(), Timing: r.timing(), Setting: r.setting(),
		Features: Printable(strings.Join(r.Subject.Features, ", ")), Result: r.Result(),
		Caveats: r.caveats(), Tables: r.tables(), Index: r.failureIndex(),
		Style: template.CSS(pageStyle), //nolint:gosec // The style is embedded.
	}); err != nil {
		return err
	}

	const maxOpen = 10
	section := ""
	for i, result := range r.failuresFirst() {
		view := result.view(resultID(i), out.Len() > maxPageDetailBytes)
		view.Open = i < maxOpen && result.NeedsAttention()
		if next := r.section(result); next != section {
			section, view.Heading = next, next
		}
		if err := page.ExecuteTemplate(&out, "result", view); err != nil {
			return err
		}
	}
	if err := page.ExecuteTemplate(&out, "bottom", nil); err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}

func resultID(position int) string { return fmt.Sprintf("r%d", position+1) }

func (r *Report) failureIndex() []finding {
	var index []finding
	for i, result := range r.failuresFirst() {
		if !r.Accepts(result) && len(index) < maxPageFailures {
			index = append(index, finding{resultID(i), printableLine(result.Name, maxEventLength)})
		}
	}
	if len(index) < 2 {
		return nil
	}
	return index
}

func (r Result) view(id string, brief bool) resultView {
	view := resultView{
		ID: id, Label: strings.ToLower(r.label()), Name: Printable(r.Name), Brief: brief,
		Headline: printableLine(r.headline(), maxEventLength), Replay: Printable(r.Replay),
	}
	if r.Verdict != Skip {
		view.Timing = r.timing()
	}
	if brief {
		return view
	}
	view.Rule = printableLine(r.Rule, maxFieldLength)
	for _, f := range r.findings(maxPageFailures) {
		view.Findings = append(view.Findings, finding{f.Label, strings.Join(firstLines(f.Text, maxPageStackLines), "\n")})
	}
	source := r.Source
	if link, err := url.Parse(source); err == nil && (link.Scheme == "https" || link.Scheme == "http") {
		view.SourceURL, source = Printable(source), ""
	}
	for _, f := range []finding{
		{"file", r.place()}, {"profile", r.Profile}, {"severity", string(r.Severity)}, {"seed", fmt.Sprint(r.Seed)},
		{"trace", r.TraceHash}, {"record", r.RecordFile}, {"source", source},
	} {
		if f.Text != "" {
			view.About = append(view.About, finding{f.Label, printableLine(f.Text, maxEventLength)})
		}
	}
	view.Chart, view.Rows = r.picture(id)
	if r.Verdict == Pass {
		return view
	}
	view.Stack, view.Log = strings.Join(firstLines(fromThePanic(r.stack()), maxPageStackLines), "\n"), r.shownLog()
	shown := lastExchanges(r.Exchanges, maxPageExchanges)
	view.ExchangesLeftOut = len(r.Exchanges) - len(shown)
	for _, exchange := range shown {
		view.Exchanges = append(view.Exchanges, exchangeView{
			Words: exchange.words(), Trouble: exchange.Fault != "" || exchange.Status == 0 || exchange.Status >= 400,
			Request:  clip(PrintableLines(exchange.Request), maxPageBodyLength),
			Response: clip(PrintableLines(exchange.Response), maxPageBodyLength),
		})
	}
	return view
}
