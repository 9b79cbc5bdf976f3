package reference

// This file gives the expressions of a policy with features their values. It takes only the
// shape of the checked tree, and looks every name up in a map.

import (
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

// Values holds variables or arguments by name. An array is a list, whatever its index.
type Values map[string]model.Value

func (v Values) with(name string, value model.Value) Values {
	more := Values{}
	maps.Copy(more, v)
	more[name] = value
	return more
}

var none = model.Text("none")

// valuesOf lists a type that is no array, in order.
func valuesOf(t *lang.Type) (all []model.Value) {
	switch t.Kind {
	case lang.Boolean:
		return []model.Value{model.Bool(false), model.Bool(true)}
	case lang.Optional:
		return append([]model.Value{none}, valuesOf(t.Elem)...)
	case lang.Enumeration:
		for _, word := range t.Values {
			all = append(all, model.Text(word))
		}
	default:
		for n := t.Lo; n <= t.Hi; n++ {
			all = append(all, model.Int(n))
		}
	}
	return all
}

// combinations returns outer with each way to give the locals values, in order.
func combinations(outer Values, locals []lang.Local) (all []Values) {
	if len(locals) == 0 {
		return []Values{outer}
	}
	for _, v := range valuesOf(locals[0].Type) {
		all = append(all, combinations(outer.with(locals[0].Name, v), locals[1:])...)
	}
	return all
}

// A scope is all that an expression can read. The walks take only policies that have no
// run-time error, so one is a panic.
type scope struct {
	facts             Facts
	variables, locals Values
	did               map[string]bool
	before            *scope
}

func (s scope) with(locals Values) scope {
	s.locals = locals
	return s
}

// holds evaluates a condition. One that is left out holds.
func (s scope) holds(e *lang.Expr) bool { return e == nil || s.plain(e).Bool }

func (s scope) plain(e *lang.Expr) model.Value {
	v := s.value(e)
	if v.Kind == model.TextValue {
		panic(e.Written() + " is none")
	}
	return v
}

func (s scope) value(e *lang.Expr) model.Value {
	truth := func(i int) bool { return s.holds(e.Args[i]) }
	switch e.Kind {
	case lang.ConstExpr:
		return constant(e)
	case lang.FactExpr:
		if e.Variable.Fact == nil {
			return lookUp(s.variables, e.Variable.Name)
		}
		return model.Bool(lookUp(s.facts, e.Variable.Name))
	case lang.LocalExpr:
		return lookUp(s.locals, e.Name)
	case lang.GateExpr:
		return s.with(nil).value(e.Gate.Expr)
	case lang.IndexExpr:
		return s.value(e.Args[0]).Items[s.position(e)]
	case lang.NotExpr:
		return model.Bool(!truth(0))
	case lang.AndExpr:
		return model.Bool(truth(0) && truth(1))
	case lang.OrExpr:
		return model.Bool(truth(0) || truth(1))
	case lang.EqualExpr, lang.UnequalExpr:
		return model.Bool(s.value(e.Args[0]).Equal(s.value(e.Args[1])) == (e.Kind == lang.EqualExpr))
	case lang.ChoiceExpr:
		if truth(0) {
			return s.value(e.Args[1])
		}
		return s.value(e.Args[2])
	case lang.InExpr:
		return model.Bool(s.isIn(s.value(e.Args[0]), e.Args[1]))
	case lang.QuantifierExpr:
		return s.quantify(e)
	case lang.OrderExpr, lang.ArithmeticExpr:
		return s.arithmetic(e)
	}
	switch e.Name {
	case "before":
		return s.before.with(s.locals).value(e.Args[0])
	case "did":
		return model.Bool(s.did[e.Args[0].Name])
	case "implies":
		return model.Bool(!truth(0) || truth(1))
	case "min", "max":
		return s.arithmetic(e)
	}
	return model.Bool(rule(e.Name, s.facts, truth))
}

func lookUp[T any](in map[string]T, name string) T {
	value, known := in[name]
	if !known {
		panic("the reference world has no " + name + " here")
	}
	return value
}

func constant(e *lang.Expr) model.Value {
	switch e.Type.Kind {
	case lang.Boolean:
		return model.Bool(e.Name == "true")
	case lang.Range:
		return model.Int(e.Type.Lo)
	}
	return model.Text(e.Name)
}

// position returns the place in its array of an element.
func (s scope) position(element *lang.Expr) int {
	return slices.IndexFunc(valuesOf(element.Args[0].Type.Index), s.value(element.Args[1]).Equal)
}

func (s scope) isIn(v model.Value, among *lang.Expr) bool {
	if among.Kind == lang.RangeExpr {
		return s.plain(among.Args[0]).Int <= v.Int && v.Int <= s.plain(among.Args[1]).Int
	}
	return slices.ContainsFunc(among.Args, func(item *lang.Expr) bool { return v.Equal(s.value(item)) })
}

func (s scope) quantify(e *lang.Expr) model.Value {
	cases, count := combinations(s.locals, []lang.Local{e.Bound}), 0
	for _, locals := range cases {
		if s.with(locals).holds(e.Args[0]) {
			count++
		}
	}
	return lookUp(Values{"all": model.Bool(count == len(cases)), "any": model.Bool(count > 0), "count": model.Int(int64(count))}, e.Name)
}

func (s scope) arithmetic(e *lang.Expr) model.Value {
	if len(e.Args) == 1 {
		return calculate(e.Name, 0, s.plain(e.Args[0]).Int)
	}
	return calculate(e.Name, s.plain(e.Args[0]).Int, s.plain(e.Args[1]).Int)
}

func calculate(operator string, a, b int64) model.Value {
	switch operator {
	case "+":
		return model.Int(a + b)
	case "-":
		return model.Int(a - b)
	case "*":
		return model.Int(a * b)
	case "%":
		return model.Int(a % b)
	case "min":
		return model.Int(min(a, b))
	case "max":
		return model.Int(max(a, b))
	}
	return model.Bool(lookUp(Facts{"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}, operator))
}

// assign gives a variable a value. To set an element, it assigns a changed copy of the array.
func (s scope) assign(place *lang.Expr, v model.Value) {
	if place.Kind != lang.IndexExpr {
		s.variables[place.Variable.Name] = v
		return
	}
	items := slices.Clone(s.value(place.Args[0]).Items)
	items[s.position(place)] = v
	s.assign(place.Args[0], model.List(items...))
}
