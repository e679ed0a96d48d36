// Package redact takes secrets out of text that is written for others to read. It has three rules, and each
// method adds one: known values go in any encoding, a value goes whole if its label names a credential, and
// only plain words stay. It imports only the standard library.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Mark stands where something was removed.
const Mark = "REDACTED"

// Secrets holds the values that are known to be secret. The zero value knows none, and is safe for concurrent use.
type Secrets struct {
	mu    sync.RWMutex
	known index
}

// span is a part of a text, in bytes.
type span struct{ from, to int }

// RemoveKnown removes the known values, and nothing else.
func (s *Secrets) RemoveKnown(text string) string { return remove(text, s.find(text)) }

// Remove removes the known values and the labelled ones. It is for logs and reports, whose ids and addresses must stay.
func (s *Secrets) Remove(text string) string {
	return remove(text, append(s.find(text), labelled(text)...))
}

// KeepPlain is Remove for a message from outside, which may hold any secret: it also removes whatever is not a word,
// a code, a number or a name. isName, if set, knows names that do not look like one.
func (s *Secrets) KeepPlain(text string, isName func(string) bool) string {
	var repeated Secrets
	repeated.AddLabelled(text)
	unsafe := slices.DeleteFunc(opaque(text), func(at span) bool { return isName != nil && isName(text[at.from:at.to]) })
	return remove(text, slices.Concat(s.find(text), repeated.find(text), labelled(text), unsafe))
}

// Index gives the position of the first known value, or -1.
func (s *Secrets) Index(text string) int {
	found := s.find(text)
	if len(found) == 0 {
		return -1
	}
	return slices.MinFunc(found, byStart).from
}

// Error is Remove for an error's text. The result wraps err.
func (s *Secrets) Error(err error) error {
	if err == nil {
		return nil
	}
	return redactedError{s.Remove(err.Error()), err}
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

func (s *Secrets) find(text string) (found []span) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.known.values) == 0 {
		return nil
	}
	for v := range decodings(text, true) {
		found = append(found, s.known.search(v)...)
	}
	return found
}

func byStart(a, b span) int { return cmp.Compare(a.from, b.from) }

// remove gives spans that overlap or touch one Mark.
func remove(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, byStart)
	var out strings.Builder
	copied := 0
	for i, s := range spans {
		// A value that ends its line must not join the next line to it.
		if s.to < len(text) && text[s.to-1] == '\n' {
			s.to--
		}
		if i == 0 || s.from > copied {
			out.WriteString(text[copied:s.from])
			out.WriteString(Mark)
		}
		copied = max(copied, s.to)
	}
	return out.String() + text[copied:]
}
