package provider

import (
	"bytes"
	"strings"
)

// Kubernetes' libraries log this for a panic that they handle, as does controller-runtime for one that it recovers.
const observedPanic = "Observed a panic"

// panicWatcher reads a program's log, which is all that shows of a panic that does not end it.
type panicWatcher struct {
	found func(line string)
	line  []byte
}

func (w *panicWatcher) Write(text []byte) (int, error) {
	const longestLine = 64 << 10
	for piece := range bytes.Lines(text) {
		if len(w.line) < longestLine {
			w.line = append(w.line, piece...)
		}
		if !bytes.HasSuffix(piece, []byte("\n")) {
			break
		}
		if bytes.Contains(w.line, []byte(observedPanic)) {
			w.found(strings.TrimSpace(string(w.line)))
		}
		w.line = w.line[:0]
	}
	return len(text), nil
}
