package invariant

import (
	"fmt"
	"net/http"
	"time"

	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/reports"
)

const (
	failureLimit, failureWindow = 30, 10 * time.Second
	// Requests about one object are bounded whatever their outcome. Each change that others make, and each machine that
	// comes or goes, is a reason for a few more: a pool's status follows every one of its machines.
	requestLimit, requestWindow = 100, time.Minute
	requestsPerNews             = 10
)

// target tells calls apart. The object is part of it, since forty pods refused once each are no loop.
type target struct{ verb, resource, object string }

// pace holds the times of the latest calls and news.
type pace struct {
	failures, requests map[target]*window
	news               window
}

func newPace() pace { return pace{failures: map[target]*window{}, requests: map[target]*window{}} }

type window []time.Time

// within forgets what is older than the span, and counts the rest.
func (w *window) within(span time.Duration, now time.Time) int {
	for len(*w) > 0 && now.Sub((*w)[0]) > span {
		*w = (*w)[1:]
	}
	return len(*w)
}

func count(windows map[target]*window, of target, span time.Duration, now time.Time) (n int, since time.Duration) {
	if windows[of] == nil {
		windows[of] = &window{}
	}
	w := windows[of]
	*w = append(*w, now)
	return w.within(span, now), now.Sub((*w)[0]).Round(time.Millisecond)
}

func noHotLoop(j *Judge, entry reports.Entry) finding {
	if spin := entry.Spin; spin != nil {
		return broken(fmt.Sprintf("the subject made %d requests in one instant, and was stopped. The last was: %s", spin.Requests, spin.Last))
	}
	if j.isNews(entry) {
		j.pace.news = append(j.pace.news, entry.Time)
	}
	call, machine, failed := callIn(entry)
	if call == (target{}) {
		return unconcerned
	}
	if failed && machine != "" {
		if n, span := count(j.pace.failures, call, failureWindow, entry.Time); n > failureLimit {
			return broken(fmt.Sprintf("one call for machine %s failed %d times in %s: %s", machine, n, span, entry))
		}
	}
	if entry.Request != nil {
		call.verb = ""
	}
	limit := requestLimit + requestsPerNews*j.pace.news.within(requestWindow, entry.Time)
	if machine == "" {
		// What all machines share, such as a list or a class, is read for each of them.
		limit += requestsPerNews * j.Size()
	}
	if n, span := count(j.pace.requests, call, requestWindow, entry.Time); n > limit {
		return broken(fmt.Sprintf("the subject asked about one object %d times in %s, where what changed allows %d. The last was: %s", n, span, limit, entry))
	}
	return kept
}

func (j *Judge) isNews(entry reports.Entry) bool {
	if next := entry.Machine; next != nil && entry.Actor == reports.ActorSubject {
		known := j.Machines[next.Name]
		return known == nil || next.Gone || next.Deleting != known.Deleting
	}
	return entry.Actor != reports.ActorSubject && entry.Request != nil
}

// callIn returns the subject's driver call or request, or the zero value.
func callIn(entry reports.Entry) (call target, machine string, failed bool) {
	switch driver, request := entry.Call, entry.Request; {
	case entry.Actor != reports.ActorSubject:
	case driver != nil:
		return target{verb: driver.Op, object: driver.Machine}, driver.Machine, driver.Code != state.CodeOK && driver.Code != state.CodeNotFound
	case request != nil:
		return target{request.Verb, request.Resource, state.Key(request.Namespace, request.Name)}, request.Machine,
			!request.Succeeded() && request.Status != http.StatusNotFound && request.Status != http.StatusConflict
	}
	return target{}, "", false
}
