package packed

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

// A renaming permutes the values of one interchangeable type. It lists the cells that change.
type renaming []relocation

type relocation struct {
	from, to *cell
	ordinals []uint64 // the new one for each, or nil if the value stays
}

func (r renaming) apply(s, old State) {
	for _, m := range r {
		ordinal := m.from.get(old)
		if m.ordinals != nil {
			ordinal = m.ordinals[ordinal]
		}
		m.to.put(s, ordinal)
	}
}

// Interchangeable returns the types whose values the state has, and that can be renamed.
func (p *Program) Interchangeable() (types []*lang.Type) {
	for _, b := range p.blocks {
		if int(p.cells[b.first].word) >= p.shape.stored {
			continue
		}
		for _, t := range append([]*lang.Type{b.scalar}, b.indexes...) {
			if t = t.Plain(); t.Kind == lang.Interchangeable && t.Size() > 1 && !slices.Contains(types, t) {
				types = append(types, t)
			}
		}
	}
	return types
}

// renamings returns generators of all permutations of each of those types.
func (p *Program) renamings() (all []renaming) {
	for _, t := range p.Interchangeable() {
		for _, generator := range model.Interchangeable(int(t.Size()), func(r *renaming, to []int) { *r = p.renaming(t, to) }) {
			all = append(all, nil)
			generator(&all[len(all)-1])
		}
	}
	return all
}

func (p *Program) renaming(renamed *lang.Type, to []int) (r renaming) {
	optional := []uint64{0}
	var plain []uint64
	for _, i := range to {
		plain, optional = append(plain, uint64(i)), append(optional, uint64(i)+1)
	}
	permutation := func(t *lang.Type) []uint64 {
		switch {
		case t == renamed:
			return plain
		case t.Plain() == renamed:
			return optional
		}
		return nil
	}
	for _, b := range p.blocks {
		values := permutation(b.scalar)
		if values == nil && !slices.ContainsFunc(b.indexes, func(t *lang.Type) bool { return t.Plain() == renamed }) {
			continue
		}
		for i := range b.n {
			moved := 0
			for k, ordinal := range ordinals(b.indexes, i) {
				if indexes := permutation(b.indexes[k]); indexes != nil {
					ordinal = indexes[ordinal]
				}
				moved = moved*int(b.indexes[k].Size()) + int(ordinal)
			}
			if moved != i || values != nil {
				r = append(r, relocation{&p.cells[b.first+i], &p.cells[b.first+moved], values})
			}
		}
	}
	return r
}
