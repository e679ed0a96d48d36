package scenario

// Restart kills something, and starts it again.
type Restart string

// Controller is the one thing to restart.
const Controller Restart = "controller"

func (*Restart) demand(l *demandList, line int) {
	l.add(demand{objectID: objectID{kind: restartKind}, line: line})
}

func (r *Restart) words() string { return string(*r) }

func (*Restart) take(o Operator) error {
	o.Restart()
	return nil
}
