package packed

// This file judges a step on the word of a program that stands in for the design.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

// Claims are values that take the place of a design's own. An array is a list.
type Claims struct {
	Variables map[*lang.Variable]model.Value
	Gates     map[*lang.Gate]model.Value
}

// State returns a copy of the words at this moment.
func (v View) State() State { return slices.Clone(v.f.states[now]) }

// scalar undoes [symbols.show]. A boolean can also be 0 or 1.
func (s *symbols) scalar(t *lang.Type, v model.Value) (value int64, ok bool) {
	switch kind := t.Plain().Kind; {
	case v.Kind == model.TextValue && v.Text == "none":
		value, ok = none, true
	case kind == lang.Enumeration:
		value, ok = s.numbers[v.Text]
	case kind == lang.Boolean && v.Kind == model.BoolValue:
		value, ok = bit(v.Bool), true
	default:
		value, ok = v.Int, v.Kind == model.IntValue
	}
	_, fits := s.codec(t).encode(value)
	return value, ok && fits
}

// claimed returns s with the variables of c. A value that its type lacks is left out.
func (p *Program) claimed(s State, c Claims) State {
	s = slices.Clone(s)
	var put func(t *lang.Type, first int, v model.Value)
	put = func(t *lang.Type, first int, v model.Value) {
		if t.Kind == lang.Array {
			for i, item := range v.Items[:min(len(v.Items), int(t.Index.Size()))] {
				put(t.Elem, first+i*t.Elem.Cells(), item)
			}
		} else if value, ok := p.scalar(t, v); ok {
			ordinal, _ := p.cells[first].codec.encode(value)
			p.cells[first].put(s, ordinal)
		}
	}
	for variable, v := range c.Variables {
		put(variable.Type, p.variables[variable].first, v)
	}
	return s
}

// Broken runs the watches on a step that has come as far as after, and returns the invariants
// that it breaks. One that has a fault is not among them.
func (p *Program) Broken(before, after State, was, is Claims) (broken []string) {
	defer refused(new(error)) // the same has been compiled before
	l := p.lowerer()
	for when, claims := range map[uint8]Claims{earlier: was, now: is} {
		for gate, v := range claims.Gates {
			if t := gate.Expr.Type; t.Kind != lang.Array {
				if value, ok := p.scalar(t, v); ok {
					l.gates[gateRead{gate, when}] = constant(value)
				}
			}
		}
	}
	f := frame{states: [2]State{p.claimed(after, is), p.claimed(before, was)}, layout: p.layout, temps: new([maxTemps]int64)}
	if f.run(l.watches(accept)); f.faultAt != nil {
		return nil
	}
	for _, property := range p.Properties {
		if l.spent = 0; property.Promise.Table != lang.InvariantTable {
			continue
		}
		if judge := f; judge.value(l.plain(property.Promise.Holds, property.in)) == 0 && judge.faultAt == nil {
			broken = append(broken, property.Name)
		}
	}
	return broken
}

// Redraft returns a draft with the variables of c.
func (g *Guest) Redraft(d Draft, c Claims) Draft {
	old := g.drafts.At(uint32(d))
	made := draft{g.claimed(old.words, c), old.log}
	return Draft(g.drafts.Of(appendLogs(made.words.Append(nil), made.log), func() draft { return made }))
}
