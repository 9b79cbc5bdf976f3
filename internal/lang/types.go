package lang

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// A valueType is the kinds of value that an operator takes. Nil fits every type.
type valueType struct {
	name  string
	kinds []model.ValueKind
}

var (
	boolType       = &valueType{"true or false", []model.ValueKind{model.BoolValue}}
	numberType     = &valueType{"a number", []model.ValueKind{model.IntValue, model.UintValue, model.FloatValue}}
	textType       = &valueType{"text", []model.ValueKind{model.TextValue}}
	listType       = &valueType{"a list", []model.ValueKind{model.ListValue}}
	setType        = &valueType{"a set", []model.ValueKind{model.SetValue, model.BagValue}}
	mapType        = &valueType{"a map", []model.ValueKind{model.MapValue}}
	recordType     = &valueType{"a record", []model.ValueKind{model.RecordValue}}
	collectionType = &valueType{"a list, a set or a map", []model.ValueKind{model.ListValue, model.SetValue, model.BagValue, model.MapValue}}
	nilType        = &valueType{name: "nil"}
)

func (t *valueType) has(v model.Value) bool { return slices.Contains(t.kinds, v.Kind) }

func typeOf(v model.Value) *valueType {
	for _, t := range [...]*valueType{boolType, numberType, textType, listType, setType, mapType, recordType} {
		if t.has(v) {
			return t
		}
	}
	return nilType
}

// A typeError is a misuse of an expression's value. The checker looks for those in
// samples. The evaluator looks again, since an empty list has no sample element.
type typeError struct {
	at      *Expr
	message string
}

func typeErrorf(at *Expr, format string, args ...any) *typeError {
	return &typeError{at, fmt.Sprintf(format, args...)}
}

// mustBe returns an error if v, a value of e, is not of a type.
func (e *Expr) mustBe(want *valueType, v model.Value) *typeError {
	if v.Kind == model.NoValue || want.has(v) {
		return nil
	}
	advice := ""
	switch {
	case want != boolType:
	case len(e.choices) > 0:
		advice = "; compare it, as in " + e.quote() + " == " + model.Text(e.choices[0]).String()
	default:
		advice = "; compare it with a value"
	}
	return typeErrorf(e, "%s is %s, but %s is needed here%s", e.quote(), typeOf(v).name, want.name, advice)
}

// mustMatch returns an error if v, a value of e, cannot be compared with other.
func (e *Expr) mustMatch(other, v model.Value) *typeError {
	if other.Kind == model.NoValue || v.Kind == model.NoValue || typeOf(other).has(v) {
		return nil
	}
	return typeErrorf(e, "%s is %s, but it is compared with %s", e.quote(), typeOf(v).name, typeOf(other).name)
}
