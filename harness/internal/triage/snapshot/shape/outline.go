package shape

import (
	"slices"
	"strings"
)

// An outline is a block of "key: value" lines: YAML, or the output of kubectl describe.

// cutKey splits "key: value". Only describe has spaces in its keys, which start in upper case.
func cutKey(body string) (key, value string, ok bool) {
	at := strings.IndexByte(body[:min(len(body), 320)], ':')
	if at < 1 || (at+1 < len(body) && body[at+1] != ' ' && body[at+1] != '\t') {
		return "", "", false
	}
	key = strings.Trim(body[:at], `"`)
	for i := range len(key) {
		c := key[i]
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !letter && (i == 0 || !strings.ContainsRune("._/- ", rune(c))) {
			return "", "", false
		}
	}
	if spaces := strings.Count(key, " "); key == "" || spaces > 5 || (spaces > 0 && !isTitled(key)) {
		return "", "", false
	}
	return key, strings.TrimSpace(body[at+1:]), true
}

func isTitled(key string) bool {
	for word := range strings.FieldsSeq(key) {
		if word[0] < 'A' || word[0] > 'Z' {
			return key == "Min available" || key == "Max unavailable" || key == "Allowed disruptions"
		}
	}
	return true
}

func cutDash(body string) (rest string, ok bool) {
	if body == "-" || strings.HasPrefix(body, "- ") {
		return strings.TrimLeft(body[1:], " "), true
	}
	return body, false
}

var describeOpenings = []string{"Name", "Namespace", "API Version", "Metadata", "Spec", "Status", "Current Status", "Last Operation"}

func startsOutline(body string) bool {
	body, dashed := cutDash(body)
	key, _, ok := cutKey(body)
	return ok && (!isTitled(key) || slices.Contains(describeOpenings, key)) || dashed && strings.HasPrefix(body, "{")
}

func (s *scanner) readOutline() {
	first, _ := cutLine(s.rest)
	body, _ := cutDash(strings.TrimLeft(first, " "))
	key, _, _ := cutKey(body)
	described := slices.Contains(describeOpenings, key)
	block := s.rest[:outlineLength(s.rest, described)]
	var understood bool
	if described {
		understood = s.reader.Document(s.place(), ValueOf(parseLoosely(block, true)))
	} else {
		understood = s.readYAML(block)
	}
	// The first line may be a caption, such as "output:".
	if !understood && s.line > s.secondTry {
		below := strings.TrimLeft(block[len(first):], "\n")
		s.secondTry = s.line + len(block) - len(first) - len(below)
		block = first
	}
	s.finishBlock(block, understood)
}

// outlineLength finds where the outline at the start of text ends.
func outlineLength(text string, described bool) int {
	first, rest := cutLine(text)
	base, length := indentOf(first), len(text)-len(rest)
	opened := openedSections{}
	opened.repeats(strings.TrimLeft(first, " "), false)
	nested, afterBlank, quoteLines := false, false, unclosedQuoteLines(first)
	for rest != "" {
		var line string
		line, rest = cutLine(rest)
		indent := indentOf(line)
		body := line[indent:]
		switch {
		case body == "":
			afterBlank = true
			continue
		case isFence(body) && indent <= base+3:
			return length
		case indent > base:
			nested = true
		case isSeparator(body) || isCommand(body) || isLogLine(body) || body[0] == '{' || strings.HasPrefix(body, "</"):
			return length
		case described && strings.HasPrefix(body, "Events:"):
			return length
		case isElision(body) || (body[0] == '#' && !afterBlank):
		case body[0] == '#':
			continue
		case continuesOutline(body, described):
			if indent < base {
				base, opened = indent, openedSections{}
			}
			if opened.repeats(body, nested) {
				return length
			}
			quoteLines = unclosedQuoteLines(body)
		case quoteLines > 0 && !nested:
			quoteLines--
		default:
			// A remark, or a folded line that lost its indentation, if the outline goes on right below.
			next, _ := cutLine(rest)
			if afterBlank || !continuesOutline(strings.TrimLeft(next, " "), described) {
				return length
			}
		}
		afterBlank, length = false, len(text)-len(rest)
	}
	return length
}

func continuesOutline(body string, described bool) bool {
	body, dashed := cutDash(body)
	key, _, ok := cutKey(body)
	return ok && isTitled(key) == described || dashed && (body == "" || body[0] == '{' || body[0] == '*' || !strings.Contains(body, " "))
}

// unclosedQuoteLines is how many more lines may belong to this line's value.
func unclosedQuoteLines(line string) int {
	_, value, _ := cutKey(strings.TrimLeft(line, " "))
	if value != "" && (value[0] == '\'' || value[0] == '"') && strings.Count(value, value[:1])%2 == 1 {
		return 20
	}
	return 0
}

// openedSections tells where one object ends and the next begins with nothing between them.
type openedSections map[string]bool

func (o openedSections) repeats(body string, nested bool) bool {
	key, value, _ := cutKey(body)
	switch key {
	case "apiVersion", "items", "Name":
	case "kind":
		// Where indentation is lost, the kinds of owners and classes are at the margin too.
		if !nested && len(o) > 0 {
			return false
		}
	case "metadata", "spec", "status", "currentStatus", "lastOperation", "Status":
		if !nested && value != "" && value[0] != '{' {
			return false
		}
	default:
		return false
	}
	seen := o[key]
	o[key] = true
	return seen
}
