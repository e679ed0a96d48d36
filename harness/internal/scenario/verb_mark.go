package scenario

// Mark names a moment, for an expectation's Since.
type Mark string

func (m *Mark) declare(c *checker) { c.names.add(markName, string(*m)) }

func (m *Mark) check(c *checker) {
	if line := c.markLines[string(*m)]; line > 0 {
		c.refuse(m, "duplicate mark %s; the first is on line %d", quoted(string(*m)), line)
	}
	c.markLines[string(*m)] = c.lines[m]
}

func (m *Mark) words() string { return string(*m) }

// take has nothing to do: the record of the step is the mark.
func (*Mark) take(Operator) error { return nil }
