// Package phrase puts together the words of messages. It imports nothing of this module.
package phrase

import (
	"fmt"
	"strings"
)

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Qualified leaves out the namespace that scenarios live in.
func Qualified(namespace, name string) string {
	if namespace == "" || namespace == "default" || name == "" {
		return name
	}
	return namespace + "/" + name
}

// Counted writes "1 pod" or "2 pods".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
