package search

import (
	"bytes"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
)

// blockBytes bounds the successors that exist at one time, so that they stay in
// the first-level cache from Do until they are packed.
const blockBytes = 12 << 10

// richBlock is the most successors at a time if a Do can make them of any size.
const richBlock = 64

// A block is some of a chunk's transitions, and their successors.
type block[S any] struct {
	codec  *raw.Codec[S] // owns what the successors refer to
	first  int           // its position among the chunk's transitions
	from   []uint32      // the source of each, among the chunk's states
	ranges []actionRange
	next   []raw.Cell[S]
	backup []raw.Cell[S] // to notice edits by

	stripped bool
	bare     []raw.Cell[S] // the successors that have effects, without them
	affected []uint32      // where in next each of bare is
}

// An actionRange is the part of a block that one action makes.
type actionRange struct{ action, start, end int }

// takeSteps makes, tests and packs every successor of c. It reports false if a
// property edited one.
func (x *expander[S]) takeSteps(c *chunk) bool {
	b, action := &x.block, 0
	size := max(16, min(maxChunk, blockBytes/(8*max(1, len(x.codec.Care())))))
	if !x.typ.Flat() {
		size = min(size, richBlock, x.maxCopies())
	}
	for start := 0; start < c.transitions && c.err == nil && !x.halt.Load(); start += size {
		end := min(start+size, c.transitions)
		b.first, b.from, b.ranges = start, x.enabled[start:end], b.ranges[:0]
		for at := start; at < end; {
			for c.ends[action] <= at {
				action++
			}
			stop := min(c.ends[action], end)
			b.ranges, at = append(b.ranges, actionRange{action, at - start, stop - start}), stop
		}
		x.makeSuccessors()
		if unedited := x.testSteps(c); !unedited {
			return false
		}
		if x.reduced {
			x.reduce(b.codec, b.next, func(t int) { x.on = int(b.from[t]) })
		}
		x.role = inSearch
		c.err = x.packer.Append(x.codec.Encode(b.next, x.states, b.from), len(b.next))
	}
	return true
}

func (x *expander[S]) makeSuccessors() {
	b := &x.block
	b.codec.Recycle()
	b.next, b.stripped = raw.Sized(b.next, len(b.from)), false
	x.role = inSearch
	b.codec.Gather(b.next, x.states, b.from)
	x.role = inDo
	for _, r := range b.ranges {
		x.index = r.action
		if f := &x.families[r.action]; f.List != nil {
			doEach(b.next[r.start:r.end], f, b.first+r.start-f.first, &x.stepping, r.start)
		} else {
			doAll(b.next[r.start:r.end], x.machine.Actions[r.action].Do, &x.stepping, r.start)
		}
	}
	x.stepping = noStep
}

// doAll keeps *at at the position that it has reached, counted from start.
//
//go:noinline
func doAll[S any](cells []raw.Cell[S], do func(*S), at *int, start int) {
	for i := range cells {
		*at = start + i
		do(&cells[i].State)
	}
}

// testSteps runs whatever looks at a transition, and reports whether the
// successors came through unedited.
func (x *expander[S]) testSteps(c *chunk) bool {
	b, watched := &x.block, false
	x.role = inProperty
	for _, p := range x.stepProps {
		if x.open(c, p) == 0 {
			continue
		}
		x.index = p
		if !watched {
			watched, b.backup = true, b.codec.CopyAll(b.backup, b.next)
		}
		if x.props[p].step.Exists() {
			x.testStep(c, p)
		} else {
			x.testEffects(c, p)
		}
	}
	x.stepping = noStep
	return !watched || x.codec.SameAll(b.backup, b.next)
}

// testStep keeps the first step that settles p. Actions come in order, so a later
// one counts only from an earlier state.
func (x *expander[S]) testStep(c *chunk, p int) {
	b, prop := &x.block, &x.props[p]
	for _, r := range b.ranges {
		end, open := r.end, x.open(c, p)
		for end > r.start && int(b.from[end-1]) >= open {
			end--
		}
		x.stepping = r.start
		settled := false
		switch a, typed := &x.machine.Actions[r.action], prop.step.Typed; {
		case typed != nil && !instance.Takes(a, typed.Type):
		case x.families[r.action].List != nil:
			settled = x.findInstance(prop, r.action, end)
		default:
			settled = x.findStep(prop.step.ByName, a.Name, prop.Kind.IsWitness(), end)
		}
		if settled {
			x.found[p] = c.at(int(b.from[x.stepping]), x.nameAt(r.action, x.stepping), "")
		}
	}
}

// findStep moves x.stepping towards end until test gives the wanted answer.
//
//go:noinline
func (x *expander[S]) findStep(test func(*S, string, *S) bool, action string, want bool, end int) bool {
	for t := x.stepping; t < end; t = x.stepping {
		if test(&x.states[x.block.from[t]].State, action, &x.block.next[t].State) == want {
			return true
		}
		x.stepping++
	}
	return false
}

// testEffects looks for a step whose effects change the answer of state property p.
func (x *expander[S]) testEffects(c *chunk, p int) {
	if x.diagnosed {
		return
	}
	b := &x.block
	if !b.stripped {
		b.bare, b.affected = raw.Sized(b.bare, len(b.next)), raw.Sized(b.affected, len(b.next))
		n := b.codec.StripAll(b.bare, b.next, b.affected)
		b.stripped, b.bare, b.affected = true, b.bare[:n], b.affected[:n]
	}
	if x.open(c, p) == c.n && len(b.bare) == len(b.next) {
		if matter := x.effectsMatter(p); !matter {
			return
		}
	}
	r := b.ranges
	for k, t := range b.affected {
		for r[0].end <= int(t) {
			r = r[1:]
		}
		x.stepping = int(t)
		for _, test := range x.props[p].tests {
			if int(b.from[t]) < x.open(c, p) && test(&b.next[t].State) != test(&b.bare[k].State) {
				x.found[p] = c.at(int(b.from[t]), x.nameAt(r[0].action, int(t)), x.readsEffects())
			}
		}
	}
}

// effectsMatter is a quicker test for a block in which every step has effects.
func (x *expander[S]) effectsMatter(p int) bool {
	b := &x.block
	x.stepping = 0
	with, without := x.answers[:len(b.next)], x.answers[maxChunk:][:len(b.next)]
	for _, test := range x.props[p].tests {
		x.evaluate(with, b.next, test)
		x.evaluate(without, b.bare, test)
		if !bytes.Equal(with, without) {
			return true
		}
	}
	return false
}

func (x *expander[S]) readsEffects() string {
	return x.currentFunction() + " depends on an effect, which a state property never sees; use Step or SometimesStep"
}
