package textfile

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	// maxExpandedSize bounds a small file's values and their bytes, counted with every alias written out.
	maxExpandedSize = 2 << 20
	maxDepth        = 100
)

// treeSurvey refuses what would make a tree costly or misleading to decode.
type treeSurvey struct {
	lines   [][]rune
	maxSize int
	// sizes has the expanded size of each anchor that has been left.
	sizes map[*yaml.Node]int
}

func (s *treeSurvey) total(nodes []*yaml.Node, depth int) (int, error) {
	total := 0
	for _, node := range nodes {
		size, err := s.size(node, depth)
		if err != nil {
			return 0, err
		}
		if total += size; total > s.maxSize {
			return 0, &Error{node.Line, "aliases make the file too large (an alias bomb?)"}
		}
	}
	return total, nil
}

func (s *treeSurvey) size(node *yaml.Node, depth int) (int, error) {
	switch {
	case node.Kind == yaml.AliasNode:
		if size, complete := s.sizes[node.Alias]; complete {
			return size, nil
		}
		return 0, &Error{node.Line, fmt.Sprintf("the alias *%s is inside its own anchor", node.Value)}
	case s.hasForeignTag(node):
		return 0, &Error{node.Line, `YAML reads the "!" here as a tag; quote text that starts with it`}
	case depth == maxDepth:
		return 0, &Error{node.Line, fmt.Sprintf("values are nested over %d deep", maxDepth)}
	}
	size, err := s.total(node.Content, depth+1)
	size += 1 + len(node.Value)
	if node.Anchor != "" {
		s.sizes[node] = size
	}
	return size, err
}

// hasForeignTag also finds a lone "!", which the library drops: `cel: ! broken` would come to mean its opposite.
func (s *treeSurvey) hasForeignTag(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}, node.Tag)
	}
	if node.Kind != yaml.ScalarNode || node.Line > len(s.lines) || node.Column > len(s.lines[node.Line-1]) {
		return false
	}
	return s.lines[node.Line-1][node.Column-1] == '!'
}
