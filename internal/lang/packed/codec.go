package packed

// A scalar is computed with as an int64: 0 or 1, a number, the number of an interchangeable
// value, the symbol of an enumeration's value, or none. It is stored as its ordinal: its
// place among the values of its type.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

const none = math.MinInt64

// A codec converts between the values of a scalar type and their ordinals.
type codec struct {
	size     uint64 // none included
	optional uint64 // 1 if ordinal 0 is none
	lowest   int64
	table    []int64 // the values, unless they count up from lowest
}

func (c *codec) decode(ordinal uint64) int64 {
	switch {
	case ordinal < c.optional:
		return none
	case c.table != nil:
		return c.table[ordinal-c.optional]
	}
	return c.lowest + int64(ordinal-c.optional)
}

func (c *codec) encode(value int64) (ordinal uint64, ok bool) {
	if value == none {
		return 0, c.optional == 1
	}
	i := uint64(value - c.lowest)
	if c.table != nil {
		i = uint64(slices.Index(c.table, value))
	}
	return i + c.optional, i < c.size-c.optional
}

func (c *codec) width() int { return bits.Len64(c.size - 1) }

// symbols numbers the values of all enumerations.
type symbols struct {
	numbers map[string]int64
	words   []string
}

func (s *symbols) add(t *lang.Type) {
	for ; t != nil; t = t.Elem {
		s.add(t.Index)
		for _, word := range t.Values {
			if _, known := s.numbers[word]; !known {
				s.numbers[word], s.words = int64(len(s.words)), append(s.words, word)
			}
		}
	}
}

func (s *symbols) codec(t *lang.Type) *codec {
	plain := t.Plain()
	c := &codec{size: uint64(t.Size()), lowest: plain.Lo}
	if t.Kind == lang.Optional {
		c.optional = 1
	}
	if plain.Kind != lang.Enumeration {
		return c
	}
	c.lowest = s.numbers[plain.Values[0]]
	table, countsUp := make([]int64, len(plain.Values)), true
	for i, word := range plain.Values {
		table[i] = s.numbers[word]
		countsUp = countsUp && table[i] == c.lowest+int64(i)
	}
	if !countsUp {
		c.table = table
	}
	return c
}

// show returns a scalar as traces have it.
func (s *symbols) show(t *lang.Type, value int64) model.Value {
	switch kind := t.Plain().Kind; {
	case value == none:
		return model.Text("none")
	case kind == lang.Boolean:
		return model.Bool(value != 0)
	case kind == lang.Enumeration:
		return model.Text(s.words[value])
	}
	return model.Int(value)
}

// Values returns each value of a type that is no array, in order.
func (p *Program) Values(t *lang.Type) []model.Value {
	c := p.codec(t)
	values := make([]model.Value, c.size)
	for i := range values {
		values[i] = p.show(t, c.decode(uint64(i)))
	}
	return values
}

// Value returns that of a variable in s. An array that is indexed from 0 is a list, and
// any other a record or a map.
func (p *Program) Value(v *lang.Variable, s State) model.Value {
	return p.valueAt(v.Type, p.variables[v].first, s)
}

func (p *Program) valueAt(t *lang.Type, first int, s State) model.Value {
	if t.Kind != lang.Array {
		c := &p.cells[first]
		return p.show(t, c.codec.decode(c.get(s)))
	}
	array := model.Value{Kind: model.ListValue, Items: make([]model.Value, t.Index.Size())}
	for i, stride := 0, t.Elem.Cells(); i < len(array.Items); i++ {
		array.Items[i] = p.valueAt(t.Elem, first+i*stride, s)
	}
	if t.Index.Kind == lang.Enumeration {
		array.Kind, array.Keys = model.RecordValue, p.Values(t.Index)
	} else if t.Index.Kind == lang.Boolean || t.Index.Lo != 0 {
		array.Kind, array.Keys = model.MapValue, p.Values(t.Index)
	}
	return array
}
