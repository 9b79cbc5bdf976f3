package packed

// This file lets a host try a guest's steps in states that it makes up.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// Valuations returns stored words that are zero but for some variables. The kept ones are as in from.
// Those in every have each combination of values, and twice if there are others, whose elements then
// have their first value or their last. It returns nil if that is more than limit.
func (p *Program) Valuations(from State, kept, every, others []*lang.Variable, limit int) []State {
	all := []State{p.Stored(p.newState())}
	for _, v := range kept {
		for _, c := range p.cellsOf(p.variables[v]) {
			c.put(all[0], c.get(from))
		}
	}
	if others != nil {
		all = append(all, slices.Clone(all[0]))
	}
	for _, v := range others {
		for _, c := range p.cellsOf(p.variables[v]) {
			c.put(all[0], 0)
			c.put(all[1], c.codec.size-1)
		}
	}
	for _, v := range every {
		for _, c := range p.cellsOf(p.variables[v]) {
			if c.codec.size > uint64(limit/len(all)) {
				return nil
			}
			var more []State
			for _, s := range all {
				for ordinal := range c.codec.size {
					more = append(more, slices.Clone(s))
					c.put(more[len(more)-1], ordinal)
				}
			}
			all = more
		}
	}
	return all
}

// DraftWords returns the variables and the effects of a draft. They must not be edited.
func (g *Guest) DraftWords(d Draft) State { return g.drafts.At(uint32(d)).words }
