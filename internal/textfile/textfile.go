// Package textfile reads what people save: bytes to text, and bytes to YAML nodes. It imports nothing of this module.
package textfile

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is the only error of this package. The caller knows the file's name, and adds it.
type Error struct {
	// Line counts from 1.
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Decode gives the text of a file in UTF-8, or in UTF-16 with a byte-order mark. It drops the mark and keeps line ends.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := string(decoded)
	if before, _, hasNUL := strings.Cut(text, "\x00"); hasNUL || err != nil {
		return "", notUTF8(1 + strings.Count(before, "\n"))
	}
	return text, nil
}

func notUTF8(line int) *Error {
	return &Error{line, "this line is not UTF-8 text; save the file as UTF-8"}
}
