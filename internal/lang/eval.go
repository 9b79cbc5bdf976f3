package lang

import (
	"cmp"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// maxElements bounds the work of one evaluation, which nested any and all
// would otherwise raise to a power.
const maxElements = 1_000_000

// An evaluator walks a query's tree on one transition. After an error, values mean nothing.
type evaluator struct {
	at       Transition
	element  model.Value // the # of the innermost any, all, none or count
	elements int
	err      *typeError // the first
}

// evaluate returns the value of e, which must be of the wanted type unless that is nil.
func evaluate(e *Expr, at Transition, want *valueType) (model.Value, error) {
	r := evaluator{at: at}
	v := r.value(e)
	if want != nil {
		r.report(e.mustBe(want, v))
	}
	if r.err != nil {
		return model.Value{}, r.err.inQuery()
	}
	return v, nil
}

func (r *evaluator) report(problem *typeError) { r.err = cmp.Or(r.err, problem) }

// operand evaluates e, which must give nil or a value of the wanted type.
func (r *evaluator) operand(e *Expr, want *valueType) model.Value {
	v := r.value(e)
	r.report(e.mustBe(want, v))
	return v
}

func (r *evaluator) holds(e *Expr) bool { return r.operand(e, boolType).Bool }

func (r *evaluator) value(e *Expr) (v model.Value) {
	var problem *typeError
	switch e.Kind {
	case ConstExpr:
		return e.sample
	case FactExpr:
		return e.read(r.at)
	case elementExpr:
		return r.element
	case CallExpr:
		return r.call(e)
	case ListExpr:
		items := make([]model.Value, len(e.Args))
		for i, item := range e.Args {
			items[i] = r.value(item)
		}
		return model.List(items...)
	case IndexExpr:
		v, problem = e.index(r.value(e.Args[0]), r.value(e.Args[1]))
	case ArithmeticExpr:
		v, problem = e.arithmetic(r.operand(e.Args[0], numberType), r.operand(e.Args[1], numberType))
	default:
		return model.Bool(r.test(e))
	}
	r.report(problem)
	return v
}

// test evaluates an operator that gives true or false.
func (r *evaluator) test(e *Expr) bool {
	left, right := e.Args[0], e.Args[len(e.Args)-1]
	switch e.Kind {
	case NotExpr:
		return !r.holds(left)
	case AndExpr:
		return r.holds(left) && r.holds(right)
	case OrExpr:
		return r.holds(left) || r.holds(right)
	case EqualExpr, UnequalExpr:
		return r.same(r.value(left), right, r.value(right)) == (e.Kind == EqualExpr)
	case InExpr:
		wanted, among := r.value(left), r.operand(right, collectionType)
		if among.Kind == model.MapValue {
			among.Items = among.Keys
		}
		return slices.ContainsFunc(among.Items, func(item model.Value) bool { return r.same(item, left, wanted) })
	}
	sign, ordered := compareNumbers(r.operand(left, numberType), r.operand(right, numberType))
	return ordered && (sign < 0 && e.Name[0] == '<' || sign > 0 && e.Name[0] == '>' || sign == 0 && len(e.Name) == 2)
}

// same compares other with v, the value of e.
func (r *evaluator) same(other model.Value, e *Expr, v model.Value) bool {
	r.report(e.mustMatch(other, v))
	return equal(other, v)
}

func (r *evaluator) call(e *Expr) model.Value {
	if e.Name == "before" { // the checker has marked the variables in it
		return r.value(e.Args[0])
	}
	items := r.operand(e.Args[0], collectionType).Items
	if e.Name == "len" {
		return model.Int(int64(len(items)))
	}
	outer, passed := r.element, 0
	for _, item := range items {
		r.element = item
		r.elements++
		if r.elements > maxElements {
			r.report(typeErrorf(e.Args[0], "the expression looks at more than a million elements of one state"))
			break
		}
		if r.holds(e.Args[1]) {
			passed++
		}
	}
	r.element = outer
	if e.Name == "count" {
		return model.Int(int64(passed))
	}
	return model.Bool(e.Name == "all" && passed == len(items) || e.Name == "any" && passed > 0 || e.Name == "none" && passed == 0)
}

// read returns the value of a variable.
func (e *Expr) read(at Transition) model.Value {
	if e.variable == actionIndex {
		return model.Text(at.Action())
	}
	return at.Field(e.variable, e.before)
}

// index returns the part of v that has the key k. Those are the values of e's operands.
func (e *Expr) index(v, k model.Value) (model.Value, *typeError) {
	whole, key := e.Args[0], e.Args[1]
	switch {
	case v.Kind == model.NoValue || k.Kind == model.NoValue:
		return model.Value{}, nil
	case v.Kind == model.ListValue:
		if k.Kind != model.IntValue {
			return model.Value{}, typeErrorf(key, "%s is a list, so its index must be a whole number", whole.quote())
		}
		if k.Int < 0 {
			k.Int += int64(len(v.Items))
		}
		if k.Int < 0 || k.Int >= int64(len(v.Items)) {
			return model.Value{}, nil
		}
		return v.Items[k.Int], nil
	case v.Kind != model.MapValue && v.Kind != model.RecordValue:
		return model.Value{}, typeErrorf(whole, "%s is %s, which has no parts", whole.quote(), typeOf(v).name)
	}
	switch i := slices.IndexFunc(v.Keys, func(have model.Value) bool { return equal(have, k) }); {
	case i >= 0:
		return v.Items[i], nil
	case v.Kind == model.RecordValue:
		parts := mapped(v.Keys, func(name model.Value) string { return name.Text })
		return model.Value{}, typeErrorf(key, "%s has no part %s; %s", whole.quote(), k, suggest.Hint(k.Text, parts))
	case len(v.Keys) > 0:
		return model.Value{}, key.mustBe(typeOf(v.Keys[0]), k)
	}
	return model.Value{}, nil
}
