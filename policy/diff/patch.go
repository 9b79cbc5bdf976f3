package diff

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/values/align"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Patch is a change as it was written, cut into edits that can be made one
// without another: a number, a gate, an invariant, a check, or one step.
//
// A latch, helper gate or handler that only one of the policies has is no edit.
// It does nothing until an edit refers to it.
type Patch struct {
	Edits []Edit

	c       *Comparison
	all     policy.Document // the candidate, with the definitions that it dropped
	entries []entryPatch
	mixed   func(chosen []int) (*policy.Policy, error) // in the place of those two, with features
}

// An entryPatch is the edits of one key.
type entryPatch struct {
	old, new *policy.Entry // nil where a policy lacks the key
	// edits has the index of each slot's edit, or absent. Without slots, it has
	// that of the whole entry.
	edits []int
	slots []align.Slot
}

// Patch cuts the change into its edits.
func (c *Comparison) Patch() *Patch {
	if c.features != nil {
		return c.featurePatch()
	}
	p := &Patch{c: c, all: c.new.Document}
	for _, new := range c.new.Entries {
		switch old, both := c.old.Find(new.Key); {
		case tableOf(new.Key) == policy.WaiverTable, tableOf(new.Key) == policy.LatchTable, !both && isDefinition(new.Key):
		case !both:
			p.whole(nil, &new, c.edit(kindOf(new.Key), new.Key, "%s = %s is added.", new.Key, new.Written()))
		case old.Written() == new.Written():
		case new.Value.Kind == tomldoc.List && !c.refactored(new):
			p.list(&old, &new)
		default:
			p.whole(&old, &new, c.edit(kindOf(new.Key), new.Key, "%s is now %s.", new.Key, new.Written()))
			p.latest().Details = append([]string{"It was " + old.Written() + "."}, p.brings(new.Value.Text)...)
		}
	}
	for _, old := range c.old.Entries {
		switch _, both := c.new.Find(old.Key); {
		case both, tableOf(old.Key) == policy.WaiverTable, tableOf(old.Key) == policy.InvariantTable:
		case isDefinition(old.Key):
			p.all = p.all.With(old)
		default:
			p.whole(&old, nil, c.edit(kindOf(old.Key), old.Key, "%s = %s is removed.", old.Key, old.Written()))
		}
	}
	return p
}

func isDefinition(key string) bool {
	return slices.Contains([]string{policy.LatchTable, policy.GateTable, policy.HandlerTable}, tableOf(key))
}

func kindOf(key string) string {
	switch tableOf(key) {
	case policy.GateTable:
		return "gate"
	case policy.HandlerTable:
		return "step"
	case policy.InvariantTable:
		return "invariant"
	}
	return "number"
}

// refactored reports whether e is a handler that means what it did. Half of a
// refactoring can break anything, so it stays one edit.
func (c *Comparison) refactored(e policy.Entry) bool {
	table, name := e.Split()
	return table == policy.HandlerTable && c.sameHandler(findHandler(c.old.Policy, name), findHandler(c.new.Policy, name))
}

func (p *Patch) latest() *Edit { return &p.Edits[len(p.Edits)-1] }

func (p *Patch) whole(old, new *policy.Entry, e Edit) {
	p.entries = append(p.entries, entryPatch{old: old, new: new, edits: []int{len(p.Edits)}})
	p.Edits = append(p.Edits, e)
}

func (p *Patch) list(old, new *policy.Entry) {
	oldItems, oldActions := p.c.old.items(old)
	newItems, newActions := p.c.new.items(new)
	slots := align.Lists(len(oldItems), len(newItems), func(i, j int) (similar, same bool) { return oldActions[i] == newActions[j], oldItems[i] == newItems[j] })
	edits := slices.Repeat([]int{align.Absent}, len(slots))
	for i, s := range slots {
		var what string
		switch {
		case s.New == align.Absent && s.Other == align.Absent:
			what = "drops " + oldItems[s.Old]
		case s.New == align.Absent:
			continue // its other slot speaks for it
		case s.Old == align.Absent && s.Other == align.Absent:
			what = "adds " + newItems[s.New]
		case s.Old == align.Absent:
			what, edits[s.Other] = "moves "+newItems[s.New], len(p.Edits)
		case oldItems[s.Old] != newItems[s.New]:
			what = "has " + newItems[s.New] + " in place of " + oldItems[s.Old]
		default:
			continue
		}
		edits[i] = len(p.Edits)
		p.Edits = append(p.Edits, p.c.edit(kindOf(new.Key), new.Key, "%s %s.", new.Key, what))
		if s.New != align.Absent {
			text := new.Value.Items[s.New].Text
			at := text.Span()
			p.latest().At, p.latest().Details = &at, p.brings(text)
		}
	}
	p.entries = append(p.entries, entryPatch{old, new, edits, slots})
}

// items returns each item of a list in quotes, and without its condition.
func (s *side) items(e *policy.Entry) (texts, actions []string) {
	for _, item := range e.Value.Items {
		texts = append(texts, policy.Entry{Value: item}.Written())
	}
	table, name := e.Split()
	if table != policy.HandlerTable {
		return texts, texts
	}
	for _, step := range findHandler(s.Policy, name).Steps {
		actions = append(actions, step.Action)
	}
	return texts, actions
}

// brings names the new gates and handlers that text refers to, and those that
// they refer to.
func (p *Patch) brings(text policy.Text) []string {
	const most = 4
	var lines []string
	names := word.FindAllString(text.String(), -1)
	for i := 0; i < len(names) && len(lines) < most; i++ {
		for _, table := range []string{policy.GateTable, policy.HandlerTable} {
			e, defined := p.c.new.Find(table + "." + names[i])
			if _, known := p.c.old.Find(table + "." + names[i]); defined && !known && slices.Index(names, names[i]) == i {
				lines = append(lines, fmt.Sprintf("%s:%d has the new %s = %s.", e.At.File, e.At.Line, names[i], e.Written()))
				names = append(names, word.FindAllString(e.Written(), -1)...)
			}
		}
	}
	return lines
}

// Apply returns the base with only the chosen edits, given as indexes into
// p.Edits. The error is for a mixture that is no policy.
func (p *Patch) Apply(chosen []int) (*policy.Policy, error) {
	if len(chosen) == len(p.Edits) {
		return p.c.new.Policy, nil
	} else if p.mixed != nil {
		return p.mixed(chosen)
	}
	d := p.all
	for _, e := range p.entries {
		switch {
		case e.slots != nil:
			d = d.With(e.mix(chosen))
		case slices.Contains(chosen, e.edits[0]):
		case e.old == nil:
			d = d.Without(e.new.Key)
		default:
			d = d.With(*e.old)
		}
	}
	return policy.Compile(d)
}

func (e entryPatch) mix(chosen []int) policy.Entry {
	mixed := *e.new
	mixed.Value.Items = nil
	for i, s := range e.slots {
		from, at := e.old, s.Old
		if slices.Contains(chosen, e.edits[i]) {
			from, at = e.new, s.New
		}
		if at != align.Absent {
			mixed.Value.Items = append(mixed.Value.Items, from.Value.Items[at])
		}
	}
	return mixed
}
