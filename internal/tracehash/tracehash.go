// Package tracehash tells whether two runs were the same. Of this module it imports only reports.
package tracehash

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"time"

	"github.com/machinesim/machinesim/reports"
)

// drawnAtRandom matches what differs between two equal runs: UIDs, resource versions, loopback ports.
var drawnAtRandom = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}` +
	`|(?i:resource ?version[a-z ]{0,20}[:=]? ?\(?"?\d+(?:\)? \(\d+| does not match [a-z ]{0,40}\(\d+)?)` +
	`|(?:127\.0\.0\.1|localhost|\[::1\]):\d+`)

// Scrub masks what differs between two equal runs.
func Scrub(text string) string { return drawnAtRandom.ReplaceAllString(text, "*") }

// Of is equal for two records in which the same things happened, in the same order and at the same
// times from the start. It leaves out what the API server draws at random, stacks, and lines in the file.
func Of(r *reports.Record) string {
	if r == nil {
		return ""
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	// A loop repeats a few messages thousands of times.
	scrubbed := map[string]string{}
	scrub := func(message string) string {
		if _, ok := scrubbed[message]; !ok {
			scrubbed[message] = Scrub(message)
		}
		return scrubbed[message]
	}
	for _, entry := range r.Entries {
		// An Entry always encodes, and a hash takes every write.
		_ = encoder.Encode(repeatable(entry, r.Entries[0].Time, scrub))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// repeatable returns a copy that holds only what a second run would repeat.
func repeatable(e reports.Entry, start time.Time, scrub func(string) string) reports.Entry {
	relative := func(t time.Time) time.Time {
		if t.IsZero() {
			return t
		}
		return time.Unix(0, 0).UTC().Add(t.Sub(start))
	}
	e.Time = relative(e.Time)
	switch {
	case e.Step != nil:
		e.Step = new(*e.Step)
		e.Step.Line = 0
	case e.Call != nil:
		e.Call = new(*e.Call)
		e.Call.Began, e.Call.Message = relative(e.Call.Began), scrub(e.Call.Message)
	case e.Request != nil:
		e.Request = new(*e.Request)
		e.Request.Message = scrub(e.Request.Message)
	case e.Machine != nil:
		e.Machine = new(*e.Machine)
		e.Machine.Description = scrub(e.Machine.Description)
	case e.Cloud != nil && e.Cloud.During != nil:
		e.Cloud = new(*e.Cloud)
		e.Cloud.During = &reports.CallInProgress{Op: e.Cloud.During.Op, Began: relative(e.Cloud.During.Began)}
	case e.Pool != nil && len(e.Pool.Failures) > 0:
		e.Pool = new(*e.Pool)
		e.Pool.Failures = nil
	case e.Exit != nil:
		e.Exit = &reports.Exit{Message: scrub(e.Exit.Message)}
	case e.Crash != nil:
		e.Crash = &reports.Crash{Message: scrub(e.Crash.Message)}
	case e.Spin != nil:
		e.Spin = &reports.Spin{Requests: e.Spin.Requests, Last: scrub(e.Spin.Last)}
	}
	return e
}
