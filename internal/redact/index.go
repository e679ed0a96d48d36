package redact

import "strings"

const (
	// Shorter values, such as "1" or "eu", are all over any text.
	shortest = 4
	// An anchor is the part of a value that it is looked up by.
	anchorSize = 8
	// shortestPart is how much of a value counts where the rest was cut off.
	shortestPart = 12
	maxAnchors   = 256
)

// ignored holds what formats add, drop or swap at will: a line is folded, a blank becomes a plus, a quote is doubled.
const ignored = " \t\r\n\v\f+\"'\\"

// extent says how much of a value must be there to be removed.
type extent int

const (
	whole extent = iota
	anyBeginning
	anyPart
)

type value struct {
	// core is the value without what is ignored. lead and trail are what that takes off its ends.
	core, lead, trail string
	extent            extent
	// word says that it is short enough to be a part of another word or number.
	word bool
}

type anchor struct {
	*value
	offset int
}

// index finds any number of values in one pass over a text.
type index struct {
	values  map[string]*value
	anchors map[string][]anchor
	// openings has a bit for the first bytes of each anchor. It spares most places of a text the map.
	openings [1 << 10]uint64
}

var isIgnored = setOf(ignored)

func (x *index) add(text string, needed extent) {
	core, _ := coreOf(text)
	if earlier := x.values[core]; len(core) < shortest || earlier != nil && earlier.extent >= needed {
		return
	}
	if x.values == nil {
		x.values, x.anchors = map[string]*value{}, map[string][]anchor{}
	}
	v := &value{
		core: core, extent: needed, word: len(core) < anchorSize && (all(core, isLetter) || all(core, isDigit)),
		lead: text[:len(text)-len(strings.TrimLeft(text, ignored))], trail: text[len(strings.TrimRight(text, ignored)):],
	}
	x.values[core] = v
	size, last := anchorSize, 0
	if len(core) < anchorSize {
		size = shortest
	} else if needed == anyPart {
		last = len(core) - anchorSize
	}
	for offset := 0; offset <= last; offset += max(shortestPart-anchorSize, len(core)/maxAnchors) {
		key := core[offset : offset+size]
		x.openings[opening(key)/64] |= 1 << (opening(key) % 64)
		x.anchors[key] = append(x.anchors[key], anchor{v, offset})
	}
}

// opening hashes the first four bytes.
func opening(text string) uint16 {
	return uint16((uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24) * 0x9e3779b1 >> 16)
}

// coreOf drops what is ignored, and says where each of the other bytes stood.
func coreOf(text string) (core string, places []int32) {
	kept, places := make([]byte, 0, len(text)), make([]int32, 0, len(text))
	for i := range len(text) {
		if !isIgnored(text[i]) {
			kept, places = append(kept, text[i]), append(places, int32(i))
		}
	}
	return string(kept), places
}

// search gives places in the view's original.
func (x *index) search(v view) (found []span) {
	if len(v.text) < shortest {
		return nil
	}
	core, places := coreOf(v.text)
	foundUpTo := map[*value]int{}
	for i := range len(core) - shortest + 1 {
		if bit := opening(core[i:]); x.openings[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		for _, size := range [...]int{shortest, anchorSize} {
			if i+size > len(core) {
				break
			}
			for _, a := range x.anchors[core[i:i+size]] {
				if foundUpTo[a.value] >= i+size {
					continue
				}
				if from, to := a.match(core, i); to > from {
					foundUpTo[a.value] = to
					if from, to = int(places[from]), int(places[to-1])+1; !a.word || v.amidNoise || standsAlone(v.text, from, to) {
						found = append(found, v.original(a.withEnds(v.text, from, to)))
					}
				}
			}
		}
	}
	return found
}

// match grows the anchor, which stands at a place in core, both ways. It gives nothing if too little matches.
func (a anchor) match(core string, at int) (from, to int) {
	if strings.HasPrefix(core[at:], a.core) {
		return at, at + len(a.core)
	}
	if a.extent == whole {
		return 0, 0
	}
	start := at - a.offset
	from, to = at, at
	for from > max(start, 0) && core[from-1] == a.core[from-1-start] {
		from--
	}
	for to < min(len(core), start+len(a.core)) && core[to] == a.core[to-start] {
		to++
	}
	if to-from < shortestPart {
		return 0, 0
	}
	return from, to
}

func (v *value) withEnds(text string, from, to int) (int, int) {
	if strings.HasSuffix(text[:from], v.lead) {
		from -= len(v.lead)
	}
	if strings.HasPrefix(text[to:], v.trail) {
		to += len(v.trail)
	}
	return from, to
}

func standsAlone(text string, from, to int) bool {
	alike := isLetter
	if isDigit(text[from]) {
		alike = isDigit
	}
	return (from == 0 || !alike(text[from-1])) && (to == len(text) || !alike(text[to]))
}
