package scenario

// Rollout gives a pool another class.
type Rollout struct {
	Pool  string `key:"pool,required" doc:"A pool's name."`
	Class string `key:"class" doc:"A class that exists (a new copy of the pool's)."`
}

func (r *Rollout) check(c *checker) {
	c.refer(&r.Pool, poolName)
	c.refer(&r.Class, className)
}

func (r *Rollout) demand(l *demandList, line int) {
	l.add(demand{objectID: inDefault(l.PoolKind, r.Pool), line: line, template: true})
}

func (r *Rollout) words() string { return r.Pool + details(r, "pool") }

func (r *Rollout) take(o Operator) error { return o.Rollout(r.Pool, r.Class) }
