package shape

import "strings"

// branch is one key or list item of an outline, with what is indented below it.
type branch struct {
	indent   int
	key      string
	item     bool
	lines    []string
	children []*branch
}

// parseLoosely goes by indentation alone, and never fails. It reads kubectl describe, and YAML that was
// broken by hand.
func parseLoosely(text string, described bool) any {
	root := &branch{indent: -1}
	path := []*branch{root}
	open := func(b *branch) {
		for {
			top := path[len(path)-1]
			// YAML lets a list stand at the indentation of its key.
			holdsList := b.item && !top.item && top.indent == b.indent && len(top.lines) == 0
			if (top.indent < b.indent || holdsList) && len(path) <= maxDepth {
				top.children = append(top.children, b)
				path = append(path, b)
				return
			}
			path = path[:len(path)-1]
		}
	}
	for line := range strings.Lines(text) {
		body, indent := strings.TrimSpace(line), indentOf(line)
		if body == "" || body[0] == '#' || isElision(body) {
			continue
		}
		if last := path[len(path)-1]; indent > last.indent && len(last.lines) > 0 && !last.endsQuoted() {
			last.lines = append(last.lines, body)
			continue
		}
		if rest, dashed := cutDash(body); dashed && !described {
			open(&branch{indent: indent, item: true})
			indent, body = indent+len(body)-len(rest), rest
		}
		key, value, ok := cutKey(body)
		if ok {
			if described {
				key = camelCase(key)
			}
			open(&branch{indent: indent, key: key})
			body = value
		}
		if last := path[len(path)-1]; body != "" && (ok || last.item || len(last.lines) > 0 || described) {
			last.lines = append(last.lines, body)
		}
	}
	return root.content(described)
}

func (b *branch) endsQuoted() bool {
	value := b.lines[0]
	return len(b.lines) == 1 && len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"'
}

func (b *branch) content(described bool) any {
	if len(b.children) == 0 {
		return scalar(b.lines, described)
	}
	var items []any
	fields := map[string]any{}
	for _, child := range b.children {
		if child.item {
			items = append(items, child.content(described))
			continue
		}
		_, repeated := fields[child.key]
		if repeated && described && b.indent >= 0 {
			// Nothing but a repeated key shows where describe starts the next item.
			items, fields, repeated = append(items, fields), map[string]any{}, false
		}
		// Where indentation is lost, the object's own name and kind come first, and lastOperation's type last.
		if !repeated || child.key == "type" {
			fields[child.key] = child.content(described)
		}
	}
	switch {
	case len(items) == 0, !described && len(fields) > 0 && b.indent < 0:
		return fields
	case len(fields) > 0:
		return append(items, fields)
	}
	return items
}

func scalar(lines []string, described bool) any {
	if len(lines) == 0 {
		return nil
	}
	if described {
		return strings.Join(lines, "\n")
	}
	text := strings.Join(lines, " ")
	switch text[0] {
	case '{', '[':
		return (&flowParser{text: text}).value(0)
	case '|', '>':
		return strings.Join(lines[1:], "\n")
	case '\'':
		return strings.ReplaceAll(strings.TrimSuffix(text[1:], "'"), "''", "'")
	case '"':
		return (&flowParser{text: text}).quoted()
	}
	if text, _, _ = strings.Cut(text, " #"); text == "null" {
		return nil
	}
	return text
}

// camelCase turns describe's "Provider ID" back into "providerID".
func camelCase(key string) string {
	if key == "ProviderID" {
		return "providerID"
	}
	if !isTitled(key) {
		return key
	}
	words := strings.Fields(key)
	if len(words) == 1 && strings.ToUpper(key) != key {
		return strings.ToLower(key[:1]) + key[1:]
	}
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.ToLower(words[0]) + strings.Join(words[1:], "")
}
