package packed

// This file picks one state of each orbit without listing the orbit, by colour refinement
// and individualisation, as tools for graph isomorphism do.
//
// Each interchangeable value is a point. Its colour is a hash of all that the state says
// of it, and of the colours of the points that it is related to, so no renaming changes
// it. Sorting by colour then names the points. Points of one colour are no problem if they
// are twins, which can be swapped without changing the state. Otherwise each is given a
// colour of its own in turn, and the least of the resulting states is taken. A collision
// of hashes only makes for more turns.

import (
	"cmp"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A canonizer knows which stored cells have to do with which points.
type canonizer struct {
	*layout
	first    []int // for each point, the first of its type
	cells    []symmetricCell
	byPoint  [][]*symmetricCell // those that have the point as an index
	pointers []*symmetricCell   // those that can hold a point
	related  bool               // some cell is about two points
	pool     sync.Pool          // of *labelling
}

// A symmetricCell is indexed by a point, or holds one.
type symmetricCell struct {
	*cell
	// base is its number if each of indexes were the first of its type. That is the same
	// for all cells to which a renaming can take it.
	base    int
	indexes []pointIndex
	holds   int // the first point of its type, or -1
}

type pointIndex struct{ point, stride int }

func mix(a, b uint64) uint64 {
	h := (a ^ a>>29 + b + 1) * 0x9e3779b97f4a7c15
	return (h ^ h>>32) * 0xd6e8feb86659fd93
}

func (p *Program) newCanonizer() *canonizer {
	c, firsts := &canonizer{layout: p.layout}, map[*lang.Type]int{}
	for _, t := range p.Interchangeable() {
		firsts[t] = len(c.first)
		c.first = append(c.first, slices.Repeat([]int{len(c.first)}, int(t.Size()))...)
	}
	for _, b := range p.blocks {
		for i := 0; i < b.n && int(p.cells[b.first].word) < p.shape.stored; i++ {
			s, stride := symmetricCell{cell: &p.cells[b.first+i], base: b.first + i, holds: -1}, b.n
			if first, is := firsts[b.scalar.Plain()]; is {
				s.holds = first
			}
			for k, ordinal := range ordinals(b.indexes, i) {
				t := b.indexes[k]
				stride /= int(t.Size())
				number := int(ordinal) - int(bit(t.Kind == lang.Optional))
				if first, is := firsts[t.Plain()]; is && number >= 0 {
					s.indexes, s.base = append(s.indexes, pointIndex{first + number, stride}), s.base-number*stride
				}
			}
			if s.indexes != nil || s.holds >= 0 {
				c.cells = append(c.cells, s)
				c.related = c.related || len(s.indexes)+int(bit(s.holds >= 0)) > 1
			}
		}
	}
	c.byPoint = make([][]*symmetricCell, len(c.first))
	for i := range c.cells {
		if c.cells[i].holds >= 0 {
			c.pointers = append(c.pointers, &c.cells[i])
		}
		for _, index := range c.cells[i].indexes {
			c.byPoint[index.point] = append(c.byPoint[index.point], &c.cells[i])
		}
	}
	c.pool.New = func() any {
		n := len(c.first)
		return &labelling{canonizer: c, next: make([]uint64, n), to: make([]int, n), least: p.newState(), trial: p.newState()}
	}
	return c
}

// A labelling is the scratch space for one state.
type labelling struct {
	*canonizer
	state, least, trial State
	found               bool
	levels              []level // by the number of points that have been singled out
	next                []uint64
	to                  []int // each point's new number within its type
}

type level struct {
	colours []uint64
	order   []int // the points, by type and colour
}

// canonical renames s so that all states of an orbit give the same. s has no effects.
func (c *canonizer) canonical(s State) {
	l := c.pool.Get().(*labelling)
	l.state, l.found = s, false
	clear(l.level(0).colours)
	l.search(0)
	copy(s, l.least)
	c.pool.Put(l)
}

func (l *labelling) level(depth int) level {
	if n := len(l.first); depth == len(l.levels) {
		l.levels = append(l.levels, level{make([]uint64, n), make([]int, n)})
	}
	return l.levels[depth]
}

func (l *labelling) search(depth int) {
	at := l.level(depth)
	for classes := 0; ; {
		l.refine(at.colours)
		more := l.sort(at)
		if more <= classes || more == len(at.order) || !l.related {
			break
		}
		classes = more
	}
	for rest := at.order; len(rest) > 0; {
		n := 1
		for n < len(rest) && l.compare(at, rest[0], rest[n]) == 0 {
			n++
		}
		tied := rest[:n]
		if rest = rest[n:]; !slices.ContainsFunc(tied[1:], func(p int) bool { return !l.twins(tied[0], p) }) {
			continue
		}
		for i, p := range tied {
			if !slices.ContainsFunc(tied[:i], func(q int) bool { return l.twins(p, q) }) {
				colours := l.level(depth + 1).colours
				copy(colours, at.colours)
				colours[p] = mix(colours[p], uint64(depth))
				l.search(depth + 1)
			}
		}
		return
	}
	l.try(at.order)
}

// value returns the point that a cell holds, or else -1.
func (c *symmetricCell) value(ordinal uint64) int {
	if c.holds < 0 || ordinal < c.codec.optional {
		return -1
	}
	return c.holds + int(ordinal-c.codec.optional)
}

// refine mixes into each point's colour the cells that it has a part in.
func (l *labelling) refine(colours []uint64) {
	copy(l.next, colours)
	for i := range l.cells {
		c := &l.cells[i]
		ordinal := c.get(l.state)
		held, h := c.value(ordinal), uint64(c.base)<<32+ordinal
		if held >= 0 {
			h = mix(uint64(c.base), colours[held])
		}
		for _, index := range c.indexes {
			h = mix(h, colours[index.point]+uint64(bit(index.point == held)))
		}
		for k, index := range c.indexes {
			l.next[index.point] += h * uint64(2*k+3)
		}
		if held >= 0 {
			l.next[held] += h
		}
	}
	copy(colours, l.next)
}

func (l *labelling) compare(at level, p, q int) int {
	if l.first[p] != l.first[q] {
		return l.first[p] - l.first[q]
	}
	return cmp.Compare(at.colours[p], at.colours[q])
}

// sort orders the points, and returns the number of their colours.
func (l *labelling) sort(at level) (classes int) {
	for p := range at.order {
		at.order[p] = p
	}
	slices.SortFunc(at.order, func(p, q int) int { return l.compare(at, p, q) })
	for i, p := range at.order {
		if i == 0 || l.compare(at, at.order[i-1], p) != 0 {
			classes++
		}
	}
	return classes
}

// twins reports whether swapping two points of one type leaves the state as it is.
func (l *labelling) twins(p, q int) bool {
	swap := func(point int) int {
		switch point {
		case p:
			return q
		case q:
			return p
		}
		return point
	}
	kept := func(c *symmetricCell) bool {
		to, ordinal := c.base, c.get(l.state)
		for _, index := range c.indexes {
			to += (swap(index.point) - l.first[index.point]) * index.stride
		}
		held := c.value(ordinal)
		return l.layout.cells[to].get(l.state) == ordinal+uint64(swap(held)-held)
	}
	for _, cells := range [][]*symmetricCell{l.byPoint[p], l.pointers} {
		for _, c := range cells {
			if !kept(c) {
				return false
			}
		}
	}
	return true
}

// try names the points in the given order, and keeps the state if it is the least so far.
func (l *labelling) try(order []int) {
	for i, p := range order {
		l.to[p] = i - l.first[p]
	}
	copy(l.trial, l.state)
	for i := range l.cells {
		c := &l.cells[i]
		to, ordinal := c.base, c.get(l.state)
		for _, index := range c.indexes {
			to += l.to[index.point] * index.stride
		}
		if held := c.value(ordinal); held >= 0 {
			ordinal = uint64(l.to[held]) + c.codec.optional
		}
		l.layout.cells[to].put(l.trial, ordinal)
	}
	if !l.found || slices.Compare(l.trial, l.least) < 0 {
		l.trial, l.least, l.found = l.least, l.trial, true
	}
}
