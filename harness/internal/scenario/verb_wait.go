package scenario

import "time"

// Wait lets time pass.
type Wait time.Duration

func (w *Wait) writtenAs() any { return (*time.Duration)(w) }

func (w *Wait) words() string { return FormatDuration(time.Duration(*w)) }

func (w *Wait) take(o Operator) error {
	o.Wait(time.Duration(*w))
	return nil
}
