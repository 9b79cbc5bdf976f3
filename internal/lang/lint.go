package lang

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// lint refuses a gate or handler that nothing uses and that seems meant to
// replace another. Left in, it would get the unchanged policy proved.
func (c *compiler[O]) lint() {
	standard := c.vocabulary.standardKeys()
	used := map[string]bool{}
	use := func(e *Expr) {
		if e.Gate != nil {
			used[GateTable+"."+e.Gate.Name] = true
		}
	}
	for _, gate := range slices.Concat(c.Gates, c.Invariants) {
		Inspect(gate.Expr, use)
	}
	for _, h := range c.Handlers {
		for _, step := range h.Steps {
			Inspect(step.When, use)
			if step.Target != nil {
				used[HandlerTable+"."+step.Target.Name] = true
			}
		}
	}
	for _, table := range []string{GateTable, HandlerTable} {
		known, unused := c.vocabulary.KeysOf(table), []Entry(nil)
		for _, e := range c.byTable[table] {
			if _, name := e.Split(); used[e.Key] || standard[e.Key] {
				known = append(known, name)
			} else {
				unused = append(unused, e)
			}
		}
		for _, e := range unused {
			switch _, name := e.Split(); {
			case slices.Contains(known, name) || c.errors.full():
			case table == HandlerTable && slices.Contains(c.vocabulary.Hooks, name):
				c.failf(e.At, "%s", c.needsFormat2(name))
			case table == HandlerTable:
				c.failf(e.At, "unknown handler %q: it is no event, and no step runs it; %s", name, suggest.HintOr(name, known, "`modelcheck list handlers` names those that the game calls"))
			case slices.ContainsFunc(known, func(other string) bool { return resembles(name, other) }):
				c.failf(e.At, "unknown gate %q: nothing reads it; %s", name, suggest.ListOr(name, known, "read it somewhere, or remove it"))
			}
		}
	}
}

// standardKeys returns the keys of the default policy, which are spelt as meant
// even where an edit leaves them unused.
func (v *Vocabulary) standardKeys() map[string]bool {
	keys := map[string]bool{}
	f, _ := v.parse(v.defaultPolicy().Source) // tests load it
	for _, e := range f.entries {
		keys[e.Key] = true
	}
	return keys
}

func resembles(name, other string) bool {
	name, other = strings.ToLower(name), strings.ToLower(other)
	return len(other) > 3 && levenshtein.ComputeDistance(name, other) <= 2
}
