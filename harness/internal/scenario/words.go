package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// named leaves out "machine", the kind that most steps are about.
func named(kind, name string) string {
	if kind == "machine" || kind == "object" {
		return name
	}
	return kind + " " + name
}

// details is what a struct states, in parentheses.
func details(of any, except ...string) string {
	if stated := phrases(of, except...); len(stated) > 0 {
		return " (" + strings.Join(stated, ", ") + ")"
	}
	return ""
}

func phrases(of any, except ...string) []string {
	var stated []string
	for _, field := range fieldsOf(reflect.Indirect(reflect.ValueOf(of))) {
		if !field.value.IsZero() && !slices.Contains(except, field.key) {
			stated = append(stated, phrase(field))
		}
	}
	return stated
}

func phrase(f field) string {
	switch value := reflect.Indirect(f.value).Interface().(type) {
	case bool:
		if !value {
			return "not " + f.key
		}
		return f.key
	case Texts:
		if f.words == "" {
			return fmt.Sprintf("%s %q", f.key, []string(value))
		}
		shown := make([]string, len(value))
		for i, text := range value {
			shown[i] = cmp.Or(text, "none")
		}
		return f.key + " " + strings.Join(shown, " or ")
	}
	return f.key + " " + inWords(reflect.Indirect(f.value))
}

func inWords(v reflect.Value) string {
	switch value := v.Interface().(type) {
	case time.Duration:
		return FormatDuration(value)
	case intstr.IntOrString:
		return value.String()
	case Count:
		return value.String()
	case []string:
		return strings.Join(value, ", ")
	case map[string]string:
		return pairs(value)
	case map[string]Count:
		return pairs(value)
	}
	if v.Kind() == reflect.Struct {
		return strings.Join(phrases(v.Interface()), ", ")
	}
	return strings.Join(strings.Fields(fmt.Sprint(v.Interface())), " ")
}

func pairs[T any](values map[string]T) string {
	var each []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		each = append(each, fmt.Sprint(key, "=", values[key]))
	}
	return strings.Join(each, " ")
}

// FormatDuration writes a duration as people do: 2h, not 2h0m0s.
func FormatDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
