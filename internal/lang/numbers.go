package lang

import (
	"math"
	"math/big"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// equal is [model.Value.Equal], except that 5 equals 5.0.
func equal(a, b model.Value) bool {
	if sign, ordered := compareNumbers(a, b); ordered {
		return sign == 0
	}
	if listType.has(a) && listType.has(b) {
		return slices.EqualFunc(a.Items, b.Items, equal)
	}
	return a.Equal(b)
}

func toFloat(v model.Value) float64 {
	switch v.Kind {
	case model.IntValue:
		return float64(v.Int)
	case model.UintValue:
		return float64(v.Uint)
	}
	return v.Float
}

func isWhole(v model.Value) bool { return v.Kind == model.IntValue || v.Kind == model.UintValue }

func toBig(v model.Value) *big.Int {
	if v.Kind == model.UintValue {
		return new(big.Int).SetUint64(v.Uint)
	}
	return big.NewInt(v.Int)
}

// compareNumbers returns the sign of a-b, unless one is NaN or no number.
func compareNumbers(a, b model.Value) (sign int, ordered bool) {
	x, y := toFloat(a), toFloat(b)
	whole := a.Kind == model.IntValue && b.Kind == model.IntValue
	switch {
	case !numberType.has(a) || !numberType.has(b):
		return 0, false
	case !whole && isWhole(a) && isWhole(b):
		return toBig(a).Cmp(toBig(b)), true
	case x < y || whole && a.Int < b.Int:
		return -1, true
	case x > y || whole && a.Int > b.Int:
		return 1, true
	}
	return 0, x == y
}

// arithmetic applies e's operator. It keeps whole numbers exact, except under /, which
// gives a fraction.
func (e *Expr) arithmetic(a, b model.Value) (model.Value, *typeError) {
	op, x, y := e.Name, toFloat(a), toFloat(b)
	switch {
	case !numberType.has(a) || !numberType.has(b):
		return model.Value{}, nil
	case y == 0 && (op == "/" || op == "%"):
		return model.Value{}, typeErrorf(e.Args[1], "%s is 0, and nothing can be divided by it", e.Args[1].quote())
	case !isWhole(a) || !isWhole(b) || op == "/":
		return model.Float(floatOperators[op](x, y)), nil
	}
	exact := wholeOperators[op](new(big.Int), toBig(a), toBig(b))
	switch {
	case exact.IsUint64() && (a.Kind == model.UintValue || b.Kind == model.UintValue):
		return model.Uint(exact.Uint64()), nil
	case exact.IsInt64():
		return model.Int(exact.Int64()), nil
	}
	return model.Value{}, typeErrorf(e, "the result, %s, does not fit in 64 bits", exact)
}

var wholeOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "%": (*big.Int).Rem,
}

var floatOperators = map[string]func(x, y float64) float64{
	"+": func(x, y float64) float64 { return x + y },
	"-": func(x, y float64) float64 { return x - y },
	"*": func(x, y float64) float64 { return x * y },
	"/": func(x, y float64) float64 { return x / y },
	"%": math.Mod,
}
