package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/harness/internal/exploration"
)

// residentMiB adds up this process and its workers. The control plane's programs are other executables.
func residentMiB() float64 {
	self, _ := os.Executable()
	processes := []string{"self"}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		processes = append(processes, strings.Fields(string(children))...)
	}
	var pages int
	for _, process := range processes {
		executable, _ := os.Readlink(filepath.Join("/proc", process, "exe"))
		statm, _ := os.ReadFile(filepath.Join("/proc", process, "statm"))
		if fields := strings.Fields(string(statm)); executable == self && len(fields) > 1 {
			resident, _ := strconv.Atoi(fields[1])
			pages += resident
		}
	}
	return float64(pages*os.Getpagesize()) / (1 << 20)
}

// peakMiB is the most that is resident while work runs.
func peakMiB(work func()) float64 {
	debug.FreeOSMemory()
	done, peak := make(chan struct{}), make(chan float64, 1)
	go func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for most := 0.0; ; most = max(most, residentMiB()) {
			select {
			case <-ticker.C:
			case <-done:
				peak <- most
				return
			}
		}
	}()
	func() {
		defer close(done)
		work()
	}()
	return <-peak
}

const poolLife = `
steps:
  - create: {pool: pool-a, replicas: %[1]d, maxSurge: %[2]s}
  - expect: {pool: pool-a, ready: %[1]d, within: 10m}
  - create: {workload: web, replicas: %[1]d, pool: pool-a}
  - expect: {workload: web, ready: %[1]d, within: 10m}
  - rollout: {pool: pool-a}
  - expect: {pool: pool-a, updated: %[1]d, ready: %[1]d, within: 24h}
  - expect: {object: Machine, count: %[1]d, within: 10m}
  - delete: {pool: pool-a}
  - expect: {pool: pool-a, gone: true, within: 1h}`

func BenchmarkScale(b *testing.B) {
	for _, maxSurge := range []string{"1", "10%"} {
		b.Run("maxSurge="+maxSurge, func(b *testing.B) {
			measure := func(machines int) (seconds, memory float64) {
				memory = peakMiB(func() {
					seconds = runAll(b, harness.Options{Paths: written(b, fmt.Sprintf(poolLife, machines, maxSurge))})[0].WallSeconds
				})
				return seconds, memory
			}
			// A machine's speed drifts over minutes, so the short run stands on both sides of the long one.
			secondsBefore, smallMemory := measure(100)
			largeSeconds, largeMemory := measure(1000)
			secondsAfter, _ := measure(100)
			b.ReportMetric(2*largeSeconds/(secondsBefore+secondsAfter), "time-ratio")
			b.ReportMetric(largeMemory/smallMemory, "memory-ratio")
			b.ReportMetric(largeSeconds, "1000-s")
			b.ReportMetric(largeMemory, "1000-MiB")
		})
	}
}

// BenchmarkExploreMemory has few bases, so that the short search gets past them too.
func BenchmarkExploreMemory(b *testing.B) {
	g := NewWithT(b)
	measure := func(cases int) float64 {
		return peakMiB(func() {
			search, err := exploration.Load(exploration.Options{
				Options: harness.Options{Out: b.TempDir(), Jobs: 2, Focus: []string{"lifecycle", "linkage"}}, Budget: time.Hour, MaxCases: cases,
			})
			g.Expect(err).NotTo(HaveOccurred())
			result, err := search.Run(b.Context())
			g.Expect(err).NotTo(HaveOccurred())
			for _, finding := range result.Findings {
				text, _ := os.ReadFile(finding)
				b.Errorf("found:\n%s", text)
			}
			g.Expect(result).To(And(HaveField("Cases", cases), HaveField("Errors", 0)))
		})
	}
	few, many := measure(200), measure(2000)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(many/few, "memory-ratio")
	b.ReportMetric(many, "2000-MiB")
}
