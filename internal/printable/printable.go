// Package printable makes any text safe to show. It imports nothing of this module.
package printable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns text as one line that is safe to print on a terminal. Control characters, marks that
// reorder text, and bytes that are not UTF-8 become visible escapes such as \n and \x1b.
func Line(text string) string { return escapeControls(text, "") }

// Lines is Line for logs and stacks: it keeps line breaks and tabs.
func Lines(text string) string {
	return escapeControls(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t")
}

func escapeControls(text, kept string) string {
	var out strings.Builder
	copied := 0
	var size int
	for i := 0; i < len(text); i += size {
		var r rune
		r, size = utf8.DecodeRuneInString(text[i:])
		var escape string
		switch {
		case r == utf8.RuneError && size == 1:
			escape = fmt.Sprintf(`\x%02x`, text[i])
		case isControl(r) && !strings.ContainsRune(kept, r):
			escape = strings.Trim(strconv.QuoteRuneToASCII(r), "'")
		default:
			continue
		}
		out.WriteString(text[copied:i])
		out.WriteString(escape)
		copied = i + size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func isControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	// XML forbids U+FFFE and U+FFFF.
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// Clip shortens text to about limit characters. It cuts from the middle, because a wrapped error has
// its context at the start and its cause at the end.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	runes := []rune(text)
	tail := limit / 3
	return string(runes[:limit-tail]) + " ... " + string(runes[len(runes)-tail:])
}

// Short is Line for text of any length.
func Short(text string, limit int) string {
	return Clip(Line(strings.TrimSpace(text)), limit)
}
