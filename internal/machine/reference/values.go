package reference

import (
	"slices"
	"strconv"
	"strings"
)

// A Kind is a kind of [Type].
type Kind int

// The kinds of Type.
const (
	Boolean Kind = iota
	Range
	Enumeration
	Interchangeable
	Optional
	ArrayOf
)

// A Type is a set of values.
type Type struct {
	Name string // empty if it is written in place
	Kind Kind
	// Low and High bound a range, and the numbers of an interchangeable type, from 0.
	Low, High int64
	// Written, if set, spells a range, or the size of an interchangeable type, with constants.
	Written string
	Symbols []Symbol
	Index   *Type // of an array
	Element *Type // of an array or an optional
}

var boolean = &Type{Kind: Boolean}

func span(low, high int64) *Type { return &Type{Kind: Range, Low: low, High: high} }

// A Value is a [Bool], a [Number], a [Symbol], a [Member], [None] or an [Array]. It never
// changes. String gives it as the name of an action does.
type Value interface{ String() string }

type (
	// Bool is true or false.
	Bool bool
	// Number is a whole number.
	Number int64
	// Symbol is a value of every enumeration that lists it.
	Symbol string
	// None is the missing value of every optional type.
	None struct{}
	// Member is a value of an interchangeable type.
	Member struct {
		Of     *Type
		Number int
	}
	// Array has an item for each value of Index, in order.
	Array struct {
		Index *Type
		Items []Value
	}
)

func (b Bool) String() string   { return strconv.FormatBool(bool(b)) }
func (n Number) String() string { return strconv.FormatInt(int64(n), 10) }
func (s Symbol) String() string { return string(s) }
func (None) String() string     { return "none" }
func (m Member) String() string { return strconv.Itoa(m.Number) }
func (a Array) String() string  { return "[" + strings.Join(each(a.Items, Value.String), ", ") + "]" }

// each returns f of each item.
func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// product returns every way to take one item from each list, in order.
func product[T any](lists [][]T) [][]T {
	ways := [][]T{nil}
	for _, list := range lists {
		var longer [][]T
		for _, way := range ways {
			for _, item := range list {
				longer = append(longer, append(slices.Clone(way), item))
			}
		}
		ways = longer
	}
	return ways
}

func equal(v, w Value) bool {
	a, isArray := v.(Array)
	if b, both := w.(Array); isArray && both {
		return slices.EqualFunc(a.Items, b.Items, equal)
	}
	return v == w
}

// values lists a type that is no array, in order.
func (t *Type) values() []Value {
	var all []Value
	switch t.Kind {
	case Boolean:
		all = []Value{Bool(false), Bool(true)}
	case Range:
		for n := t.Low; n <= t.High; n++ {
			all = append(all, Number(n))
		}
	case Enumeration:
		all = each(t.Symbols, func(s Symbol) Value { return s })
	case Interchangeable:
		for n := range int(t.High) + 1 {
			all = append(all, Member{t, n})
		}
	case Optional:
		all = append([]Value{None{}}, t.Element.values()...)
	}
	return all
}

// first returns what a type that is no array starts as.
func (t *Type) first() Value {
	switch t.Kind {
	case Range:
		return Number(t.Low)
	case Optional:
		return None{}
	}
	return t.values()[0]
}

// size counts the values of a type that is no array.
func (t *Type) size() int64 {
	switch t.Kind {
	case Range:
		return t.High - t.Low + 1
	case Optional:
		return t.Element.size() + 1
	}
	return int64(len(t.values()))
}

func (t *Type) has(v Value) bool {
	switch t.Kind {
	case Range:
		n, ok := v.(Number)
		return ok && t.Low <= int64(n) && int64(n) <= t.High
	case Optional:
		return v == None{} || t.Element.has(v)
	case ArrayOf:
		a, ok := v.(Array)
		return ok && a.Index == t.Index && !slices.ContainsFunc(a.Items, func(item Value) bool { return !t.Element.has(item) })
	}
	return slices.Contains(t.values(), v)
}

// leaf returns the type of an array's innermost elements, or t if it is no array.
func (t *Type) leaf() *Type {
	if t.Kind == ArrayOf {
		return t.Element.leaf()
	}
	return t
}

// plain returns t without its none.
func (t *Type) plain() *Type {
	if t.Kind == Optional {
		return t.Element
	}
	return t
}

// A renaming gives each member of some interchangeable types another number.
type renaming map[*Type][]int

func (r renaming) of(v Value) Value {
	if len(r) == 0 {
		return v
	}
	switch v := v.(type) {
	case Member:
		return Member{v.Of, r[v.Of][v.Number]}
	case Array:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			if to, moves := r[v.Index]; moves {
				i = to[i]
			}
			items[i] = r.of(item)
		}
		return Array{v.Index, items}
	}
	return v
}

// renamings returns every renaming of the machine's interchangeable types.
func (m *Machine) renamings() []renaming {
	var types []*Type
	var orders [][][]int
	for _, t := range m.Types {
		if t.Kind == Interchangeable {
			types, orders = append(types, t), append(orders, permutations(int(t.size())))
		}
	}
	return each(product(orders), func(chosen [][]int) renaming {
		r := renaming{}
		for i, t := range types {
			r[t] = chosen[i]
		}
		return r
	})
}

func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := n - 1; at >= 0; at-- {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}
