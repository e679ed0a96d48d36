package render

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/machinesim/machinesim/reports"
)

// JSON writes report.json.
func JSON(w io.Writer, r *reports.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// RecordJSON puts each entry on a line of its own, so that grep and diff work on records.
func RecordJSON(w io.Writer, r *reports.Record) error {
	head := *r
	head.Version, head.Entries = reports.FormatVersion, []reports.Entry{}
	data, err := json.Marshal(head)
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(string(data), `"entries":[]`)
	if _, err := io.WriteString(w, before+`"entries":[`); err != nil {
		return err
	}
	separator := "\n"
	for _, entry := range r.Entries {
		if data, err = json.Marshal(entry); err != nil {
			return err
		}
		if _, err := io.WriteString(w, separator+string(data)); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, err = io.WriteString(w, "\n]"+after+"\n")
	return err
}
