package scenario

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// flowWidth is the most columns that a value may take and still be written on one line.
const flowWidth = 100

// Marshal writes a scenario as a person would. It checks nothing: Parse does that.
func Marshal(s *Scenario) ([]byte, error) {
	root := encode(reflect.ValueOf(document{Version, *s}))
	for _, value := range root.Content {
		if value.Kind == yaml.MappingNode || (value.Kind == yaml.SequenceNode && !holdsOnlyScalars(value)) {
			layOutBlock(value)
		} else {
			layOut(value)
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func encode(v reflect.Value) *yaml.Node {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		switch value := v.Interface().(type) {
		case alias:
			return encode(reflect.ValueOf(value.writtenAs()))
		case selfEncoding:
			if node := value.encode(); node != nil {
				return node
			}
		}
		v = v.Elem()
	}
	if !v.IsValid() {
		return plain("null")
	}
	switch value := v.Interface().(type) {
	case time.Duration:
		return plain(FormatDuration(value))
	case intstr.IntOrString:
		return plain(value.String())
	case Count:
		if value.isExact() {
			return plain(value.String())
		}
	case Texts:
		if len(value) == 1 {
			return textNode(value[0])
		}
	}
	return encodeByKind(v)
}

func encodeByKind(v reflect.Value) *yaml.Node {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		return encodeFields(fieldsOf(v))
	case kind == reflect.Map:
		values := map[string]reflect.Value{}
		for key, value := range v.Seq2() {
			values[key.String()] = value
		}
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			node.Content = append(node.Content, textNode(key), encode(values[key]))
		}
		return node
	case kind == reflect.Slice:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.Seq2() {
			node.Content = append(node.Content, encode(item))
		}
		return node
	case kind == reflect.String:
		return textNode(v.String())
	case v.CanFloat():
		return plain(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	}
	return plain(fmt.Sprint(v.Interface()))
}

func encodeFields(fields []field) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, field := range fields {
		if field.required || !field.value.IsZero() {
			node.Content = append(node.Content, plain(field.key), encode(field.value))
		}
	}
	return node
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// textNode is quoted by the encoder wherever YAML would read something else. Escapes keep the rest exact.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\ufffd")}
	if text == "<<" || strings.ContainsFunc(text, func(char rune) bool { return !unicode.IsPrint(char) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// layOut writes a value on one line if it fits.
func layOut(node *yaml.Node) {
	if width(node) > flowWidth {
		layOutBlock(node)
	} else if node.Kind != yaml.ScalarNode {
		node.Style = yaml.FlowStyle
	}
}

// layOutBlock gives each of a value's parts a line, and starts a step with its verb.
func layOutBlock(node *yaml.Node) {
	for _, part := range node.Content {
		if node.Kind == yaml.SequenceNode && part.Kind == yaml.MappingNode && len(part.Content) == 2 {
			layOutBlock(part)
		} else {
			layOut(part)
		}
	}
}

func width(node *yaml.Node) int {
	total := len(node.Value)
	for _, part := range node.Content {
		total += width(part) + len(", ")
	}
	return total
}

func holdsOnlyScalars(node *yaml.Node) bool {
	return !slices.ContainsFunc(node.Content, func(part *yaml.Node) bool { return part.Kind != yaml.ScalarNode })
}
