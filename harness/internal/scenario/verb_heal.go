package scenario

import (
	"github.com/machinesim/machinesim/simulator/fault"
)

// Heal ends the faults of one kind.
type Heal string

// HealAll ends every fault.
const HealAll Heal = "all"

func (h *Heal) check(c *checker) {
	if *h != HealAll {
		c.referAt(h, string(*h), injectedKind)
	}
}

func (h *Heal) words() string { return string(*h) }

func (h *Heal) take(o Operator) error {
	if *h == HealAll {
		o.Heal()
	} else {
		o.Heal(fault.Kind(*h))
	}
	return nil
}
