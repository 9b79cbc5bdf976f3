package policy

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// lint refuses a gate or handler that nothing uses and that seems meant to
// replace another. Left in, it would get the unchanged policy proved.
func (c *compiler) lint() {
	standard := standardNames()
	used := map[string]bool{}
	for _, gate := range slices.Concat(c.p.Gates, c.p.Invariants) {
		gate.Expr.eachGate(func(g *Gate) { used[GateTable+"."+g.Name] = true })
	}
	for _, h := range c.p.Handlers {
		for _, step := range h.Steps {
			step.When.eachGate(func(g *Gate) { used[GateTable+"."+g.Name] = true })
			if step.Target != nil {
				used[HandlerTable+"."+step.Target.Name] = true
			}
		}
	}
	for _, table := range []string{GateTable, HandlerTable} {
		known, unused := keysOf(table), []Entry(nil)
		for _, e := range c.byTable[table] {
			if _, name := e.Split(); used[e.Key] || standard[e.Key] {
				known = append(known, name)
			} else {
				unused = append(unused, e)
			}
		}
		for _, e := range unused {
			switch _, name := e.Split(); {
			case slices.Contains(known, name) || c.faults.full():
			case table == HandlerTable:
				c.failf(e.At, "unknown handler %q: it is no event, and no step runs it; %s", name, suggest.Hint(name, known))
			case resembles(name, suggest.Nearest(name, known)):
				c.failf(e.At, "unknown gate %q: nothing reads it; %s", name, suggest.Hint(name, known))
			}
		}
	}
}

// standardNames returns the keys of the default policy, which are spelt as meant
// even where an edit leaves them unused.
func standardNames() map[string]bool {
	keys := map[string]bool{}
	src, _ := builtin(Default)
	f, _ := parse(src) // tests load it
	for _, e := range f.entries {
		keys[e.Key] = true
	}
	return keys
}

func resembles(name, other string) bool {
	name, other = strings.ToLower(name), strings.ToLower(other)
	return len(other) > 3 && levenshtein.ComputeDistance(name, other) <= 2
}
