package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A world is a state with no abstraction: calls and tags are counted, and every late
// result stays in a list. The pending set is only a way to look at it: see [world.key].
type world struct {
	variables   names // effects too, as the last step left them
	calls, tags map[*Call]int
	late        []result
}

// A result is the answer to one call.
type result struct {
	call    *Call
	args    []Value
	outcome Symbol
	// serial and tag are the counts of the call and of its tags when it was made.
	serial, tag int
	delivered   bool
}

func (w world) clone() world {
	return world{maps.Clone(w.variables), maps.Clone(w.calls), maps.Clone(w.tags), slices.Clone(w.late)}
}

func (w world) isCurrent(r result) bool { return r.tag == w.tags[r.call] }
func (w world) isLatest(r result) bool  { return r.serial == w.calls[r.call] }

// owes reports whether fairness promises that r is delivered.
func (w world) owes(r result) bool { return r.call.Fair != "" && w.isLatest(r) && !r.delivered }

// describe returns all that the pending set keeps of r, in the words of an action's name.
func (w world) describe(m *Machine, r result, rename renaming) []string {
	words := append(each(r.args, func(v Value) string { return rename.of(v).String() }), r.outcome.String())
	if !w.isCurrent(r) {
		words = append(words, "stale")
	}
	readsLatest := func(s *Step) bool {
		return slices.ContainsFunc(s.expressions(), func(e *Expr) bool { return m.reads(e, "latest") })
	}
	switch fair := r.call.Fair != ""; {
	case !w.isLatest(r) && (fair || slices.ContainsFunc(r.call.Delivered, readsLatest)):
		words = append(words, "older")
	case fair && r.delivered:
		words = append(words, "again")
	}
	return words
}

// show returns the renamed variables of some tables as text.
func (w world) show(m *Machine, rename renaming, tables ...Table) string {
	var text strings.Builder
	for _, v := range m.Variables {
		if slices.Contains(tables, v.Table) {
			text.WriteString(v.Name + "=" + rename.of(w.variables[v.Name]).String() + " ")
		}
	}
	return text.String()
}

// key is the same for two worlds that are one state of the language, once this one is renamed.
func (w world) key(m *Machine, rename renaming) string {
	pending := each(w.late, func(r result) string { return action(r.call.result(), w.describe(m, r, rename)) })
	slices.Sort(pending)
	return w.show(m, rename, Latches, State, Truth) + strings.Join(slices.Compact(pending), " ")
}

// concreteKey tells apart any two worlds that differ in more than effects.
func (w world) concreteKey(m *Machine) string {
	key := w.show(m, nil, Latches, State, Truth)
	for _, c := range m.Calls {
		if c.Late {
			key += fmt.Sprintln(w.calls[c], w.tags[c])
		}
	}
	for _, r := range w.late {
		key += fmt.Sprintln(r.call.Name, r.args, r.outcome, r.serial, r.tag, r.delivered)
	}
	return key
}

func action(event string, words []string) string {
	if len(words) == 0 {
		return event
	}
	return event + "(" + strings.Join(words, ",") + ")"
}

// initial returns the worlds in which the machine can start.
func (m *Machine) initial() []world {
	states := []names{{}}
	for _, v := range m.Variables {
		var longer []names
		for _, state := range states {
			for _, value := range m.starts(v.Type, v.Start, state) {
				longer = append(longer, state.with(v.Name, value))
			}
		}
		states = longer
	}
	return each(states, func(state names) world {
		return world{variables: state, calls: map[*Call]int{}, tags: map[*Call]int{}}
	})
}

// starts returns the values that a variable, or a part of one, can start with.
func (m *Machine) starts(t *Type, s Start, earlier names) []Value {
	if s.Value != nil {
		ev := evaluator{Machine: m, now: earlier}
		if v := ev.eval(s.Value, nil); t.has(v) {
			return []Value{v}
		}
	}
	switch {
	case t.Kind == ArrayOf:
		elements := s.Elements
		if elements == nil {
			elements = slices.Repeat([]Start{s}, int(t.Index.size()))
		}
		choices := each(elements, func(s Start) []Value { return m.starts(t.Element, s, earlier) })
		return each(product(choices), func(items []Value) Value { return Array{t.Index, items} })
	case s.Any:
		return t.values()
	case s.Value != nil:
		panic("a start is out of range: " + s.Value.String())
	}
	return []Value{t.first()}
}
