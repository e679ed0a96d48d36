// Package render shows a report: as text for a terminal, and as JSON, JUnit, Markdown and HTML. Every rendering is a
// view of the report and its records alone. It imports nothing from harness or simulator.
package render

import (
	"github.com/machinesim/machinesim/reports"
)

// account is one result, as it is told.
type account struct{ reports.Result }

// overview is a report, with an account of each result.
type overview struct {
	*reports.Report
	accounts []account
}

func overviewOf(report *reports.Report) overview {
	r := overview{Report: report}
	for _, result := range report.Results {
		r.accounts = append(r.accounts, account{result})
	}
	return r
}

func (r overview) accepts(result account) bool { return r.Accepts(result.Result) }

// Line is the result on one line, without a line break.
func Line(result reports.Result) string { return account{result}.line() }

// Text explains the result in lines that are safe for a terminal: the rule, what was expected and seen, what
// led there, and how to run it again. For a pass or a skip it is the Line. It ends in a line break.
func Text(result reports.Result) string { return account{result}.text() }

// Story is Text, with the timeline of a pass too.
func Story(result reports.Result) string {
	if result.Verdict == reports.Skip {
		return Text(result)
	}
	return account{result}.fullText()
}
