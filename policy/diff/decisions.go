package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/logic"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A decision is one way in which the game can go: a gate is true or false, or an
// event does or skips an action.
type decision struct {
	key    string // of the gate or the event; empty for "some event"
	action string // empty for a gate
	taken  bool   // the gate is true, or the action is done
}

// anyAction stands for all of an event's actions together.
const anyAction = "~"

func (d decision) String() string {
	switch _, name := (policy.Entry{Key: d.key}).Split(); {
	case d.action == "":
		return fmt.Sprintf("the gate %s can be %t", name, d.taken)
	case d.action == anyAction:
		return name + " can run a step"
	case d.key == "":
		return fmt.Sprintf("%q can run", d.action)
	case d.taken:
		return fmt.Sprintf("%s can run %q", name, d.action)
	default:
		return fmt.Sprintf("%s can skip %q", name, d.action)
	}
}

// decisions holds the condition under which each decision can be made, in terms
// of the facts as they are when the event begins.
type decisions map[decision]policy.Cond

// when returns the condition of d. An action that no step has is always skipped.
func (all decisions) when(d decision) policy.Cond {
	if c, known := all[d]; known {
		return c
	}
	return logic.Const(!d.taken)
}

// sorted puts the gates first, and the decisions of no one event last.
func (all decisions) sorted() []decision {
	rank := func(d decision) string { return fmt.Sprint(d.key == "", d.key, d.action, !d.taken) }
	return slices.SortedFunc(maps.Keys(all), func(a, b decision) int { return strings.Compare(rank(a), rank(b)) })
}

// A decider works out a policy's decisions.
type decider struct {
	*side
	// meaning gives that of a gate or of a step's condition. It may use the
	// variable standIn, for something that depends on the facts in behind.
	meaning func(*policy.Expr) policy.Cond
	behind  policy.Facts

	// stale has the facts that the event's steps so far may have changed.
	stale policy.Facts
	// may and must say where each action of the event can run, and is sure to.
	may, must map[string]policy.Cond
}

func (d *decider) decide(gate func(*policy.Gate) policy.Cond) decisions {
	all := decisions{}
	for o := range words.Outputs {
		g := d.Output(policy.Output(o))
		key, open := policy.GateTable+"."+g.Name, gate(g)
		all[decision{key, "", true}], all[decision{key, "", false}] = open, open.Not()
	}
	for e, event := range words.Events {
		d.stale, d.may, d.must = policy.Facts{}, map[string]policy.Cond{}, map[string]policy.Cond{}
		d.handler(d.On(policy.Event(e)), logic.Const(true), logic.Const(true))
		for action, may := range d.may {
			key := policy.HandlerTable + "." + event.Name
			anywhere, anything := decision{"", action, true}, decision{key, anyAction, true}
			all[decision{key, action, true}], all[decision{key, action, false}] = may, d.must[action].Not()
			all[anywhere], all[anything] = all[anywhere].Or(may), all[anything].Or(may)
		}
	}
	return all
}

// handler goes through h, which may be reached under one condition and must be
// under another.
func (d *decider) handler(h *policy.Handler, may, must policy.Cond) {
	for i := range h.Steps {
		step := &h.Steps[i]
		passes, fails := logic.Const(true), logic.Const(false)
		if step.When != nil {
			when := d.meaning(step.When)
			passes, fails = logic.Exists(when, d.stale), logic.Exists(when.Not(), d.stale)
		}
		mayRun, mustRun := may.And(passes), must.And(fails.Not())
		switch step.Op {
		case policy.Require:
			may, must = mayRun, mustRun
		case policy.Run:
			d.handler(step.Target, mayRun, mustRun)
		case policy.SwitchTo:
			d.handler(step.Target, mayRun, mustRun)
			may, must = may.And(fails), must.And(passes.Not())
		default:
			d.may[step.Action], d.must[step.Action] = d.may[step.Action].Or(mayRun), d.must[step.Action].Or(mustRun)
			d.spoil(step)
		}
	}
}

// spoil marks the facts that a step can change.
func (d *decider) spoil(step *policy.Step) {
	changed, known := changes[step.Op]
	if step.Op == policy.Set || step.Op == policy.Clear {
		changed = []policy.Fact{d.variable(step.Latch)}
	} else if !known {
		changed = slices.Concat(written, d.latches)
	}
	for _, fact := range changed {
		d.stale.Add(fact, true)
		d.stale.Add(standIn, d.behind.Has(fact))
	}
}

// written lists the facts, other than latches, that a policy's steps write.
var written = slices.Concat(guardFacts, handleFacts, []policy.Fact{policy.WorldPaused, policy.MenuOpen, policy.Finished})
