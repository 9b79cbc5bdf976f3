package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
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
	return bdd.Const(!d.taken)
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
	// variable proxyVar, for something that depends on the facts in behind.
	meaning func(*policy.Expr) policy.Cond
	behind  policy.Facts
}

func (d *decider) decide(gate func(*policy.Gate) policy.Cond) decisions {
	all := decisions{}
	for o := range words.Outputs {
		g := d.Output(policy.Output(o))
		key, open := policy.GateTable+"."+g.Name, gate(g)
		all[decision{key, "", true}], all[decision{key, "", false}] = open, open.Not()
	}
	for e, event := range words.Events {
		may, must := d.actions(lang.CodeOf(d.On(policy.Event(e))))
		for action, may := range may {
			key := policy.HandlerTable + "." + event.Name
			anywhere, anything := decision{"", action, true}, decision{key, anyAction, true}
			all[decision{key, action, true}], all[decision{key, action, false}] = may, must[action].Not()
			all[anywhere], all[anything] = all[anywhere].Or(may), all[anything].Or(may)
		}
	}
	return all
}

// actions says where each action of an event can run, and where it is sure to. A fact
// that an earlier step may have changed can have either value. No step is taken to fail.
func (d *decider) actions(code lang.Code[policy.Op]) (may, must map[string]policy.Cond) {
	may, must = map[string]policy.Cond{}, map[string]policy.Cond{}
	var stale policy.Facts
	reached := make([]policy.Cond, len(code)+1) // by the jumps so far
	reached[0] = bdd.Const(true)
	for i, in := range code {
		passes, fails := bdd.Const(true), bdd.Const(false)
		if in.When != nil {
			when := d.meaning(in.When)
			passes, fails = bdd.Exists(when, stale), bdd.Exists(when.Not(), stale)
		}
		runs := reached[i].And(passes)
		if !in.Steers() {
			skipped := fails
			for _, jumpedOver := range reached[i+1:] {
				if !jumpedOver.Never() {
					skipped = skipped.Or(jumpedOver)
				}
			}
			may[in.Action], must[in.Action] = may[in.Action].Or(runs), must[in.Action].Or(skipped.Not())
			d.markChanged(&stale, in.Step)
		}
		reached[in.Then] = reached[in.Then].Or(runs)
		reached[in.Else] = reached[in.Else].Or(reached[i].And(fails))
	}
	return may, must
}

// markChanged adds to stale the facts that a step can change.
func (d *decider) markChanged(stale *policy.Facts, step *policy.Step) {
	changes := step.Op.Changes()
	changed := slices.DeleteFunc(slices.Concat(written, d.latches), func(f policy.Fact) bool { return !changes.Has(f) })
	if step.Op == policy.Set || step.Op == policy.Clear {
		changed = append(changed, d.variable(step.Latch))
	}
	for _, fact := range changed {
		stale.Add(fact, true)
		stale.Add(proxyVar, d.behind.Has(fact))
	}
}

// written lists the facts, other than latches, that some step writes by itself.
var written = func() (facts []policy.Fact) {
	for _, f := range words.Facts {
		for op := range policy.Op(len(words.Steps)) {
			changes := op.Changes()
			if _, moves := op.Result(); !moves && changes.Has(f.Fact) {
				facts = append(facts, f.Fact)
				break
			}
		}
	}
	return facts
}()
