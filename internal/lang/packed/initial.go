package packed

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// initialStates also gives the effects their starts, so it comes before all other lowering.
func (l *lowerer) initialStates() []State {
	l.countInitial()
	states := []State{l.newState()}
	for _, v := range l.Machine.Variables {
		l.at = v.At
		b := l.variables[v]
		if v.Table != lang.EffectTable {
			states = l.start(states, v, v.Start, v.Type, b.first)
			continue
		}
		s := l.start([]State{l.newState()}, v, v.Start, v.Type, b.first)[0]
		for i := range b.n {
			c := &l.cells[b.first+i]
			c.flip = c.get(s)
		}
	}
	return states
}

// countInitial refuses too many initial states before any is made.
func (l *lowerer) countInitial() {
	var open []*lang.Type
	var add func(s lang.Start, t *lang.Type)
	add = func(s lang.Start, t *lang.Type) {
		if s.Any {
			open = append(open, slices.Repeat([]*lang.Type{t.Scalar()}, t.Cells())...)
		}
		for _, item := range s.Items {
			add(item, t.Elem)
		}
	}
	for _, v := range l.Machine.Variables {
		add(v.Start, v.Type)
		if _, fits := combinations(open, MaxInitial); !fits {
			refuse(v.At, "with the start of %s, the machine has more than %d initial states; start with one value, and let an event choose", v.Name, MaxInitial)
		}
	}
}

// start gives the cells of type t from first on their values in each state.
func (l *lowerer) start(states []State, v *lang.Variable, s lang.Start, t *lang.Type, first int) []State {
	for i, item := range s.Items {
		states = l.start(states, v, item, t.Elem, first+i*t.Elem.Cells())
	}
	for i := 0; s.Any && i < t.Cells(); i++ {
		states = withEachValue(states, &l.cells[first+i])
	}
	if s.Value == nil {
		return states
	}
	value, graph := l.expr(s.Value, env{}), accept
	if s.Value.Type.Kind == lang.Array {
		graph = l.copy(constant(int64(first)), value, t.Cells(), graph)
	} else {
		at := outOfRange(s.Value.Text, v.Name, t.Scalar())
		for i := range t.Cells() {
			graph = l.store(constant(int64(first+i)), value, l.codecOf(t.Scalar()), at, graph)
		}
	}
	for _, state := range states {
		f := frame{states: [2]State{state}, layout: l.layout}
		if f.run(graph); f.faultAt != nil {
			fault := f.faultAt.fault(f.found)
			refuse(fault.At, "at the start, %s", fault.Message)
		}
	}
	return states
}

func withEachValue(states []State, c *cell) (all []State) {
	if c.codec.size == 1 {
		return states
	}
	for _, s := range states {
		for ordinal := range c.codec.size {
			next := slices.Clone(s)
			c.put(next, ordinal)
			all = append(all, next)
		}
	}
	return all
}
