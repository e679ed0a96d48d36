package scenario

import "strings"

// Delete deletes its target.
type Delete struct {
	Target
	Force           bool     `key:"force" doc:"First puts the label force-deletion on that object alone."`
	IgnoreBudgets   []string `key:"ignoreBudgets" doc:"First puts the annotation that overrides these budgets, each NAME or NAMESPACE/NAME."`
	StripFinalizers bool     `key:"stripFinalizers" doc:"Also removes its finalizers."`
}

func (deletion *Delete) check(c *checker) {
	c.target(deletion, "delete", &deletion.Target)
	if (deletion.Workload != "" || deletion.Budget != "") && (deletion.Force || len(deletion.IgnoreBudgets) > 0) {
		c.refuse(deletion, "force and ignoreBudgets mean nothing for a workload or a budget")
	}
	for i, budget := range deletion.IgnoreBudgets {
		c.referAt(&deletion.IgnoreBudgets[i], budget[strings.Index(budget, "/")+1:], budgetName)
	}
}

func (deletion *Delete) words() string { return deletion.String() + details(deletion, targetKeys()...) }

func (deletion *Delete) take(o Operator) error { return o.Delete(deletion) }
