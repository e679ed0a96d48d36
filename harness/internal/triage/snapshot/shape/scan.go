// Package shape finds the documents, tables and log entries in a pasted text, however it was cut, indented or
// quoted. It knows their syntax and leaves their meaning to its Reader. It looks at each line a bounded number
// of times. It imports nothing of machinesim.
package shape

import (
	"regexp"
	"strings"
)

// Place says where something was found.
type Place struct {
	Line int
	// Command is the kubectl command that came before it, if any.
	Command Command
	// Mended says that it was cut off or not well formed, so parts may be missing.
	Mended bool
}

// Reader is given what Scan finds.
type Reader interface {
	// Document says whether it made sense of it. If not, its lines are looked at again as text.
	Document(Place, Value) bool
	Row(Place, Row)
	Entry(Place, Entry)
	// Skipped is told of what holds no objects, and Lost of what may have held some.
	Skipped(place Place, reason string)
	Lost(place Place, reason string)
}

type scanner struct {
	reader Reader
	// rest starts at the line whose number is line.
	rest    string
	line    int
	command Command
	fenced  bool
	// textUntil is the line up to which no document is looked for, since that was tried.
	textUntil int
	// secondTry is the line at which an outline is tried without its first line.
	secondTry int
}

var (
	markup     = regexp.MustCompile(`(?i)^(</?(details|summary|pre|code|p|br)\b[^>]*>(.*</summary>)?\s*)+`)
	screenshot = regexp.MustCompile(`!\[[^\]]*\]\(|<img\s|\]\(https://github\.com/[^)]*/files/`)
)

// Scan reads a text that Clean gave. command says what the text holds, where its path tells.
func Scan(text string, command Command, reader Reader) {
	s := scanner{reader: reader, rest: text, line: 1, command: command}
	for s.rest != "" {
		s.step()
	}
}

func (s *scanner) step() {
	// One line may hold any number of JSON objects, so its end is not looked for.
	if s.rest[0] == '{' && s.line >= s.textUntil {
		s.readJSON()
		return
	}
	line, _ := cutLine(s.rest)
	body := strings.TrimLeft(line, " ")
	switch {
	case body == "" || isSeparator(body) || isElision(body):
		s.skipLine()
	case isFence(body):
		if len(body) > 6 && strings.HasSuffix(body, "```") {
			s.readText()
			return
		}
		if s.fenced {
			s.command = Command{}
		}
		s.fenced = !s.fenced
		s.skipLine()
	case body[0] == '<' && markup.MatchString(body):
		s.skip(len(line) - len(body) + len(markup.FindString(body)))
	case s.line >= s.textUntil && startsJSON(body):
		s.readJSON()
	case isLogLine(body):
		s.readText()
	case isCommand(body):
		s.command = parseCommand(body)
		s.skipLine()
	case s.line >= s.textUntil && startsOutline(body):
		s.readOutline()
	case s.readTable():
	default:
		if screenshot.MatchString(body) {
			s.reader.Skipped(s.place(), "a screenshot or attachment, which cannot be read")
		}
		if _, code, found := strings.Cut(body, "`kubectl "); found {
			code, _, _ = strings.Cut(code, "`")
			s.command = parseCommand("kubectl " + code)
		}
		s.readText()
	}
}

func (s *scanner) place() Place { return Place{Line: s.line, Command: s.command} }

func (s *scanner) skip(bytes int) {
	s.line += strings.Count(s.rest[:bytes], "\n")
	s.rest = s.rest[bytes:]
}

func (s *scanner) skipLine() {
	_, s.rest = cutLine(s.rest)
	s.line++
}

// finishBlock moves past a block that was understood, and leaves any other to be read as text.
func (s *scanner) finishBlock(block string, understood bool) {
	if understood {
		s.skip(len(block))
		return
	}
	s.textUntil = s.line + strings.Count(strings.TrimRight(block, "\n"), "\n") + 1
}

func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(text, "\n")
	return line, rest
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isFence(body string) bool {
	return strings.HasPrefix(body, "```") || strings.HasPrefix(body, "~~~")
}

func isSeparator(body string) bool { return body == "---" || strings.HasPrefix(body, "--- ") }

// isElision recognises what people put where they cut something out.
func isElision(body string) bool {
	if len(body) > 24 {
		return false
	}
	switch strings.ToLower(strings.Trim(body, ".…[]()<>-, ")) {
	case "":
		return strings.Contains(body, "..") || strings.Contains(body, "…") || body == "."
	case "snip", "omitted", "truncated", "redacted":
		return body[0] != '-'
	}
	return false
}
