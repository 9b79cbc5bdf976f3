package diff

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/values/align"
	"github.com/latebrake-tools/modelcheck/policy"
)

// steps describes how the steps of an event differ, counting those of the
// handlers that it runs.
func (c *Comparison) steps(event policy.Event) []Edit {
	oldItems, newItems := flatten(c.old.On(event)), flatten(c.new.On(event))
	oldWhen, newWhen := c.old.conditions(oldItems), c.new.conditions(newItems)
	slots := align.Lists(len(oldItems), len(newItems), func(i, j int) (similar, same bool) {
		return oldItems[i].Action == newItems[j].Action || oldItems[i].Target != nil && oldItems[i].Op == newItems[j].Op && oldWhen[i].Equal(newWhen[j]),
			oldWhen[i].Equal(newWhen[j])
	})
	var edits []Edit
	note := func(step *policy.Step, format string, args ...any) *Edit {
		e := c.edit("step", policy.HandlerTable+"."+event.String(), "On %s, %s.", event, fmt.Sprintf(format, args...))
		if step != nil {
			e.At = new(step.Text.Span())
		}
		edits = append(edits, e)
		return &edits[len(edits)-1]
	}
	for _, s := range slots {
		switch {
		case s.New == align.Absent && s.Other == align.Absent:
			e := note(nil, "%q is dropped", oldItems[s.Old].Text)
			if owner := findHandler(c.new.Policy, c.old.ownerOf(oldItems[s.Old])); owner != nil {
				e.At = &owner.At
			}
		case s.Old == align.Absent && s.Other == align.Absent:
			note(newItems[s.New], "%q is added %s", newItems[s.New].Text, place(newItems, s.New))
		case s.Old == align.Absent:
			s.Old = slots[s.Other].Old
			note(newItems[s.New], "%q moves: it now comes %s", newItems[s.New].Text, place(newItems, s.New))
		}
		if s.Old == align.Absent || s.New == align.Absent || oldWhen[s.Old].Equal(newWhen[s.New]) {
			continue
		}
		old, new, change := oldItems[s.Old], newItems[s.New], deltaOf(oldWhen[s.Old], newWhen[s.New])
		verb := "runs"
		if new.Op == policy.Require {
			verb = "passes"
		}
		verb += change.words(" in more cases", " in fewer cases", " in other cases")
		if causes := c.edited(namesIn(new.When)); causes != nil && old.Text.String() == new.Text.String() {
			note(new, "%q %s, through %s", new.Text, verb, namesOf(causes)).At = &causes[0].At
		} else {
			note(new, "%q %s than %q did", new.Text, verb, old.Text).Details = c.explain(change)
		}
	}
	if edits == nil {
		note(nil, "the same steps are divided otherwise among handlers, so a step that ends its handler skips others than it did")
	}
	return edits
}

func (s *side) conditions(steps []*policy.Step) []policy.Cond {
	conds := make([]policy.Cond, len(steps))
	for i, step := range steps {
		conds[i] = s.when(step.When)
	}
	return conds
}

// ownerOf returns the name of the handler in which a step is written.
func (s *side) ownerOf(step *policy.Step) string {
	for _, h := range s.Handlers {
		if n := len(h.Steps); n > 0 && h.Steps[0].Index <= step.Index && step.Index <= h.Steps[n-1].Index {
			return h.Name
		}
	}
	return ""
}

// place says where step i stands among steps.
func place(steps []*policy.Step, i int) string {
	if i == 0 {
		return "first"
	}
	return fmt.Sprintf("after %q", steps[i-1].Text)
}
