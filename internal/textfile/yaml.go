package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// YAML gives the root of each document of a YAML or JSON file, but for empty ones. Whoever walks them may follow
// every alias: none loops, and none makes the tree much larger than the file.
func YAML(data []byte) ([]*yaml.Node, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	text = asYAML(text)
	survey := treeSurvey{sizes: map[*yaml.Node]int{}, maxSize: max(maxExpandedSize, 2*len(text))}
	for line := range strings.SplitSeq(text, "\n") {
		if !utf8.ValidString(line) {
			return nil, notUTF8(len(survey.lines) + 1)
		}
		survey.lines = append(survey.lines, []rune(line))
	}
	documents, err := readDocuments(text)
	if err != nil {
		return nil, locateSyntaxError(text, err)
	}
	if _, err := survey.total(documents, 0); err != nil {
		return nil, err
	}
	return documents, nil
}

var (
	jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)
	// codeFence is what a file keeps when it is copied out of a bug report's Markdown.
	codeFence = regexp.MustCompile("(?s)^(\\s*)```\\w* *(\n.*\n)```\\s*$")
)

// asYAML undoes what editors do to a file, and keeps its line numbers.
func asYAML(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(text, "\ufeff"))
	if !json.Valid([]byte(text)) {
		return codeFence.ReplaceAllString(text, "$1$2")
	}
	// JSON is YAML, but for tabs between values, escaped slashes, and characters escaped as surrogate pairs.
	return jsonEscape.ReplaceAllStringFunc(strings.ReplaceAll(text, "\t", " "), func(escape string) string {
		var char string
		if (len(escape) > 2 || escape == `\/`) && json.Unmarshal([]byte(`"`+escape+`"`), &char) == nil {
			return char
		}
		return escape
	})
}

func readDocuments(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && !IsNull(document.Content[0]) {
			documents = append(documents, document.Content[0])
		}
	}
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// locateSyntaxError finds the first line that brings the error about. The library's own number is often that
// of the enclosing block, one too low, or missing.
func locateSyntaxError(text string, cause error) *Error {
	lines := strings.SplitAfter(text, "\n")
	errorUpTo := func(count int) string {
		if _, err := readDocuments(strings.Join(lines[:count], "")); err != nil {
			return err.Error()
		}
		return ""
	}
	firstWith := func(message string, limit int) int {
		return 1 + sort.Search(limit-1, func(i int) bool { return errorUpTo(i+1) == message })
	}
	message := cause.Error()
	line := firstWith(message, len(lines))
	// A quote that is left open swallows lines until the next quote, and only fails there.
	const openQuote = "found unexpected end of stream"
	if before := errorUpTo(line - 1); strings.HasSuffix(before, openQuote) {
		message, line = before, firstWith(before, line-1)
	}
	message = yamlErrorPrefix.ReplaceAllString(message, "")
	indent := lines[line-1][:len(lines[line-1])-len(strings.TrimLeft(lines[line-1], " \t"))]
	noBreakSpace := slices.IndexFunc(lines[:line], func(text string) bool { return strings.ContainsRune(text, '\u00a0') })
	switch {
	case message == openQuote:
		message = "a quote is not closed"
	case strings.Contains(indent, "\t"):
		message += " (indent with spaces, not tabs)"
	case noBreakSpace >= 0:
		message += fmt.Sprintf(" (line %d has a no-break space)", noBreakSpace+1)
	case strings.HasPrefix(message, "mapping values"):
		message += ` (check the indentation, and quote text that holds ": ")`
	case message == "did not find expected key" || strings.Contains(message, "'-' indicator"):
		message += " (check the indentation)"
	}
	return &Error{line, "not valid YAML: " + message}
}

// IsNull says whether a value was left out, or is written as null.
func IsNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
