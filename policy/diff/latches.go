package diff

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/policy"
)

// renameLatches returns base with the candidate's name for each latch that was
// only renamed: one that is gone, where a new one is written by the same events.
func renameLatches(base, candidate *policy.Policy) *policy.Policy {
	names := map[string]string{}
	added := slices.DeleteFunc(slices.Clone(candidate.Latches), func(name string) bool { return slices.Contains(base.Latches, name) })
	for _, placed := range []bool{true, false} {
		for _, name := range base.Latches {
			if names[name] != "" || slices.Contains(candidate.Latches, name) {
				continue
			}
			alike := func(other string) bool { return writes(base, name, placed) == writes(candidate, other, placed) }
			if i := slices.IndexFunc(added, alike); i >= 0 {
				names[name] = added[i]
				added = slices.Delete(added, i, i+1)
			}
		}
	}
	if len(names) == 0 {
		return base
	}
	d := base.Document
	d.Entries = slices.Clone(d.Entries)
	for i, e := range d.Entries {
		switch table, name := e.Split(); table {
		case policy.LatchTable:
			if names[name] != "" {
				d.Entries[i].Key = table + "." + names[name]
			}
		case policy.GateTable, policy.InvariantTable:
			d.Entries[i].Value.Text = renamed(e.Value.Text, names, 0)
		case policy.HandlerTable:
			items := slices.Clone(e.Value.Items)
			for j, step := range findHandler(base, name).Steps {
				fixed := 1 // the step's own name; a handler may be named like a latch too
				if step.Target != nil {
					fixed = 2
				}
				items[j].Text = renamed(items[j].Text, names, fixed)
			}
			d.Entries[i].Value.Items = items
		}
	}
	if p, err := policy.Compile(d); err == nil {
		return p
	}
	return base // a new name is that of one of the base's gates
}

var word = regexp.MustCompile(`\w+`)

// renamed replaces the names in text, after the given number of words.
func renamed(text policy.Text, names map[string]string, fixed int) policy.Text {
	return tomldoc.Placed(word.ReplaceAllStringFunc(text.String(), func(name string) string {
		fixed--
		if fixed < 0 && names[name] != "" {
			return names[name]
		}
		return name
	}), text.Span())
}

// writes lists the events that set and clear a latch, and, if placed, where.
func writes(p *policy.Policy, latch string, placed bool) string {
	var list []string
	for e := range words.Events {
		for i, step := range flatten(p.On(policy.Event(e))) {
			if step.Action == "set "+latch || step.Action == "clear "+latch {
				list = append(list, fmt.Sprint(e, step.Op))
				if placed {
					list = append(list, fmt.Sprint(i))
				}
			}
		}
	}
	return fmt.Sprint(list)
}

func findHandler(p *policy.Policy, name string) *policy.Handler {
	if i := slices.IndexFunc(p.Handlers, func(h *policy.Handler) bool { return h.Name == name }); i >= 0 {
		return p.Handlers[i]
	}
	return nil
}

// latchesIn returns the names of the side's latches among facts, now or before.
func (s *side) latchesIn(facts policy.Facts) []string {
	var names []string
	before := facts.Before()
	for i, v := range s.latches {
		if facts.Has(v) || before.Has(v) {
			names = append(names, s.Latches[i])
		}
	}
	return names
}

// rewritten returns an event that writes one of the latches otherwise than it
// did, and that latch. The latches that decide those writes count too.
func (c *Comparison) rewritten(latches []string) (event *policy.Handler, latch string) {
	for i := 0; i < len(latches); i++ {
		for e := range words.Events {
			before, facts := c.old.fingerprint(c.old.On(policy.Event(e)), c.old.writing(latches[i]))
			if h := c.new.On(policy.Event(e)); slices.Contains(c.events, policy.Event(e)) {
				if after, _ := c.new.fingerprint(h, c.new.writing(latches[i])); before != after {
					return h, latches[i]
				}
			}
			for _, name := range c.old.latchesIn(facts) {
				if !slices.Contains(latches, name) {
					latches = append(latches, name)
				}
			}
		}
	}
	return nil, ""
}

// writing returns a test for the steps that write a latch: its set and clear,
// and a move whose result does.
func (s *side) writing(latch string) func(*policy.Step) bool {
	var writes func(*policy.Step) bool
	writes = func(step *policy.Step) bool {
		if result, moves := step.Op.Result(); moves {
			return slices.ContainsFunc(flatten(s.On(result)), writes)
		}
		return (step.Op == policy.Set || step.Op == policy.Clear) && s.FactName(step.Latch) == latch
	}
	return writes
}
