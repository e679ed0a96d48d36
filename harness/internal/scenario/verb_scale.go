package scenario

import "fmt"

// Scale changes a pool's size.
type Scale struct {
	Pool     string `key:"pool,required" doc:"A pool's name."`
	Replicas int    `key:"replicas,required" limit:"machines" doc:"Its new size."`
	Force    bool   `key:"force" doc:"Labels the pool force-deletion until the scaling is done."`
}

func (s *Scale) check(c *checker) { c.refer(&s.Pool, poolName) }

func (s *Scale) demand(l *demandList, line int) {
	l.add(demand{objectID: inDefault(l.PoolKind, s.Pool), line: line, replicas: s.Replicas})
}

func (s *Scale) words() string {
	return fmt.Sprint(s.Pool, " to ", s.Replicas, details(s, "pool", "replicas"))
}

func (s *Scale) take(o Operator) error { return o.Scale(s.Pool, s.Replicas, s.Force) }
