// Package bench holds the benchmarks behind docs/performance.md, and nothing else. Each compares two things
// in one run, so that its figure depends little on the machine. They use the harness as a user's test would.
package bench
