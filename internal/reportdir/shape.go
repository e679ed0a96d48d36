package reportdir

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

var (
	reportStart = regexp.MustCompile(`^\{\s*"version":\s*\d+,\s*"subject":\s*\{\s*"name":`)
	recordStart = regexp.MustCompile(`^\{\s*"version":\s*\d+,\s*"scenario":\s*("(?:[^"\\]|\\.)*"),\s*"seed":`)
	summaryHead = regexp.MustCompile("^## machinesim: .*(passed|failed|has no verdict)\n\n\\*\\*\\d+ passed")
	summaryLine = regexp.MustCompile("^(|## machinesim: .*|\\*\\*\\d+ passed.*\\)|(- )?`.*`|\\|.*\\||" +
		"### (Failures|Warnings|Known failures|Skipped)|\\d+ more are in report\\.html\\.)$")
)

// StartsLikeOutput says whether a file begins as a report.json or a record does, which no scenario can.
func StartsLikeOutput(start []byte) bool { return reportStart.Match(start) || recordStart.Match(start) }

// isUnsealedOwn knows the files of releases that wrote no seal by their shape. It notices an edit only if that
// breaks the shape.
func isUnsealedOwn(name string, content []byte) bool {
	between := func(start, end string) bool {
		return bytes.HasPrefix(content, []byte(start)) && bytes.HasSuffix(bytes.TrimSuffix(content, []byte("\n")), []byte(end))
	}
	switch name {
	case JSON:
		var keys struct {
			Version, Subject, Cluster, Clock, Seed, WallSeconds, Shard, FailOnSkip, Interrupted, Results json.RawMessage
		}
		return between("{\n  \"version\": 1,\n  \"subject\": {\n", "]\n}") && hasOnly(&keys, content)
	case JUnit:
		return between("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"machinesim ", "</testsuites>") &&
			!bytes.Contains(content, []byte("<!--"))
	case HTML:
		return between("<!doctype html>\n", "</footer>\n</main>\n</body>\n</html>") && !bytes.Contains(content, []byte("<!--")) &&
			bytes.Contains(content, []byte("<header>\n<p class=\"product\">machinesim report</p>\n"))
	case Markdown:
		return isUnsealedSummary(string(content))
	}
	var keys struct{ Version, Scenario, Seed, Features, Settings, Entries json.RawMessage }
	return between(`{"version":1,`, "\n]}") && isRecordAt(name, content) && hasOnly(&keys, content)
}

func hasOnly(keys any, content []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	return decoder.Decode(keys) == nil && !decoder.More()
}

// isRecordAt tells a record from a copy of it under another name. Repeats are STEM.2.json and so on.
func isRecordAt(name string, content []byte) bool {
	var scenario string
	start := recordStart.FindSubmatch(content)
	if start == nil || json.Unmarshal(start[1], &scenario) != nil {
		return false
	}
	rest, ok := strings.CutPrefix(name, RecordStem(scenario)+".")
	return ok && (rest == "json" || strings.TrimLeft(rest, "0123456789") == ".json")
}

func isUnsealedSummary(text string) bool {
	fence := ""
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case fence != "":
			if line == fence {
				fence = ""
			}
		case strings.HasPrefix(line, "```") && strings.TrimLeft(line, "`") == "text":
			fence = strings.TrimSuffix(line, "text")
		case !summaryLine.MatchString(line):
			return false
		}
	}
	return summaryHead.MatchString(text)
}
