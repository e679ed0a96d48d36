// Package fieldpath compares the paths of fields, such as "metadata.labels[app]". It imports nothing of this module.
package fieldpath

import "strings"

// IsUnder says whether a field's path is another, or leads through it.
func IsUnder(field, other string) bool {
	rest, found := strings.CutPrefix(field, other)
	return found && other != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
