// Package recent remembers what a wire API has finished with, such as operations and terminated instances, in
// bounded memory. It imports only the standard library.
package recent

import (
	"iter"
	"maps"
)

// These leave room for some 10,000 entries with a few names and tags each.
const (
	mostBytes  = 8 << 20
	entryBytes = 512
)

// Map forgets its oldest entries once they take over 8 MiB. The zero value is ready.
type Map[V any] struct {
	values map[string]V
	order  []entry
	bytes  int
}

type entry struct {
	key   string
	bytes int
}

// Add takes a key that the map does not have, and the length of the texts in its value.
func (m *Map[V]) Add(key string, value V, bytes int) {
	if m.values == nil {
		m.values = map[string]V{}
	}
	added := entry{key, entryBytes + len(key) + bytes}
	m.values[key], m.order, m.bytes = value, append(m.order, added), m.bytes+added.bytes
	for m.bytes > mostBytes {
		delete(m.values, m.order[0].key)
		m.bytes -= m.order[0].bytes
		m.order[0], m.order = entry{}, m.order[1:]
	}
}

// Get gives the zero value for a key that it has forgotten, or never had.
func (m *Map[V]) Get(key string) V { return m.values[key] }

// Values come in no order.
func (m *Map[V]) Values() iter.Seq[V] { return maps.Values(m.values) }
