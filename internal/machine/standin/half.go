// Package standin describes the design half of a compiled machine to a program that stands in
// for it. [New] does so for a machine file. A host does it for its guest with the rest.
package standin

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Half is what passes between a machine's design and its world.
type Half struct {
	Outputs []design.Output

	program         *packed.Program
	inputs, bearing []*lang.Variable
	sources         []source // of each output
	// informs has the calls on which the world can write an input.
	informs map[*lang.Call]bool
}

// A source is a variable or a gate. It is zero for an output that cannot be compared, which is there so that
// a report names it, and a program may give it.
type source struct {
	variable *lang.Variable
	gate     *lang.Gate
	query    *packed.Query
}

// Divide returns the half of p. sees says which of a host's facts a design can read at any time.
// The error is for a machine in which the world makes a call, which no program would then make.
func Divide(p *packed.Program, sees func(*lang.Fact) bool) (*Half, error) {
	m, h := p.Machine, &Half{program: p, informs: map[*lang.Call]bool{}}
	for _, procedure := range m.SpecProcedures() {
		for _, step := range procedure.Steps {
			if step.Op == lang.MakeCall {
				return nil, tomldoc.ErrorAt(step.Text.Span(), "a program stands in for the steps under [on] alone, so it cannot make this call; move the call there")
			}
		}
	}
	for _, v := range m.Variables {
		switch {
		case v.Table == lang.StateTable && v.BySpec != nil:
			h.inputs = append(h.inputs, v)
		case v.Table == lang.StateTable:
			h.add(design.Output{Section: design.State, Name: v.Name}, source{variable: v})
		case v.Table == lang.EffectTable && v.BySpec == nil && !v.Builtin:
			h.add(design.Output{Section: design.Effects, Name: v.Name, Start: JSON(v.Type, p.Value(v, p.Initial()[0]))}, source{variable: v})
		case v.Table == lang.EffectTable && v.ByDesign != nil && !v.Builtin: // both halves write it
			h.add(design.Output{Section: design.Effects, Name: v.Name, Start: JSON(v.Type, p.Value(v, p.Initial()[0]))}, source{})
		}
	}
	for _, gate := range m.Gates {
		visible := !gate.Expr.OnStep()
		lang.InspectReads(func(read *lang.Expr) {
			v := read.Variable
			visible = visible && (v.Fact == nil && v.Table == lang.StateTable || v.Fact != nil && sees(v.Fact))
		}, gate.Expr)
		var from source
		if query, err := p.Query(gate.Name); err == nil && visible {
			from = source{gate: gate, query: query}
		}
		h.add(design.Output{Section: design.Gates, Name: gate.Name}, from)
	}
	for _, call := range m.Calls {
		lang.InspectSteps(func(step *lang.Statement) {
			h.informs[call] = h.informs[call] || step.Place != nil && slices.Contains(h.inputs, step.Place.Root())
		}, call.Do, call.Delivered)
	}
	influence := cone.Of(m, h.Roots())
	h.bearing = slices.DeleteFunc(slices.Clone(m.Variables), func(v *lang.Variable) bool { return v.Table == lang.EffectTable || !influence.HasVariable(v) })
	return h, nil
}

func (h *Half) add(output design.Output, from source) {
	h.Outputs, h.sources = append(h.Outputs, output), append(h.sources, from)
}

// Roots returns all that a program is told or is asked for.
func (h *Half) Roots() cone.Roots {
	m := h.program.Machine
	roots := cone.DesignRoots(m)
	for _, v := range m.Variables {
		if v.Table == lang.StateTable {
			roots.Reads = append(roots.Reads, &lang.Expr{Kind: lang.FactExpr, Name: v.Name, Variable: v})
		}
	}
	return roots
}

// Bearing returns text that two states share if they agree in each variable on which a request or an answer can depend.
func (h *Half) Bearing(s packed.State) string { return design.Members(h.members(h.bearing, s)...) }

// Values returns those of the outputs. A gate has none where reading it would be an error.
func (h *Half) Values(s packed.State) []string {
	values := make([]string, len(h.sources))
	for i, from := range h.sources {
		switch {
		case from.variable != nil:
			values[i] = JSON(from.variable.Type, h.program.Value(from.variable, s))
		case from.gate != nil:
			if v, err := from.query.Eval(nil, s); err == nil {
				values[i] = JSON(from.gate.Expr.Type, v)
			}
		}
	}
	return values
}

// Claims returns the values that a program has given for the outputs.
func (h *Half) Claims(values []string) packed.Claims {
	c := packed.Claims{Variables: map[*lang.Variable]model.Value{}, Gates: map[*lang.Gate]model.Value{}}
	for i, from := range h.sources {
		switch {
		case values[i] == "":
		case from.gate != nil:
			c.Gates[from.gate] = design.Value(values[i])
		default:
			c.Variables[from.variable] = design.Value(values[i])
		}
	}
	return c
}

// Variables returns all of [state], for a new copy.
func (h *Half) Variables(s packed.State) []design.Member {
	return h.members(slices.DeleteFunc(slices.Clone(h.program.Machine.Variables), func(v *lang.Variable) bool { return v.Table != lang.StateTable }), s)
}

func (h *Half) members(variables []*lang.Variable, s packed.State) (all []design.Member) {
	for _, v := range variables {
		all = append(all, design.Member{Name: v.Name, Value: JSON(v.Type, h.program.Value(v, s))})
	}
	return all
}

// JSON is [design.JSON] for a value of a type, in which none can be a name like any other.
func JSON(t *lang.Type, v model.Value) string {
	switch t.Kind {
	case lang.Enumeration:
		return design.Quote(v.Text)
	case lang.Array:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			items[i] = JSON(t.Elem, item)
		}
		return design.Array(items...)
	}
	return design.JSON(v)
}

// Args returns the arguments of an event or a result.
func Args(t *packed.Trigger) []design.Member {
	if t.Event != nil {
		return named(t.Event.Args, t.Args)
	}
	return append(named(t.Call.Args, t.Args), design.Member{Name: lang.OutcomeName, Value: design.Quote(t.Outcome)})
}

func named(locals []lang.Local, values []model.Value) (all []design.Member) {
	for i, local := range locals {
		all = append(all, design.Member{Name: local.Name, Value: JSON(local.Type, values[i])})
	}
	return all
}

// what tells the results of one call apart.
func what(args []design.Member, outcome string) string {
	return fmt.Sprint(design.Members(args...), " ", outcome)
}
