package packed

// This file gives a program the Go types that the search needs. It has all of the
// package's unsafe code: a state of one of the shapes is read as its words.

import (
	"cmp"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/bitwise"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A shape is a number of words for each part of a state.
type shape struct{ stored, effects int }

// shapes are those of the types below, in order. A machine takes the first that fits it.
var shapes = []shape{{1, 0}, {2, 0}, {3, 1}, {12, 4}, {48, 16}, {256, 64}}

// The types of a machine's state, named by their words.
type (
	Words1 struct{ Stored [1]uint64 }
	Words2 struct{ Stored [2]uint64 }
	Words4 struct {
		Stored  [3]uint64
		Effects [1]uint64 `model:"effect"`
	}
	Words16 struct {
		Stored  [12]uint64
		Effects [4]uint64 `model:"effect"`
	}
	Words64 struct {
		Stored  [48]uint64
		Effects [16]uint64 `model:"effect"`
	}
	Words320 struct {
		Stored  [256]uint64
		Effects [64]uint64 `model:"effect"`
	}
)

// Words is one of those types.
type Words interface {
	Words1 | Words2 | Words4 | Words16 | Words64 | Words320
}

// Words says which of the types the program's states have.
func (p *Program) Words() int { return p.shape.stored + p.shape.effects }

// StateOf returns the words of s, not a copy of them. It is nil for nil.
func StateOf[S Words](s *S) State {
	if s == nil {
		return nil
	}
	return words(s)
}

func words[S Words](s *S) State {
	return unsafe.Slice((*uint64)(unsafe.Pointer(s)), unsafe.Sizeof(*s)/8)
}

// word is &words(s)[i] for an i that the layout gave.
func word[S Words](s *S, i int32) *uint64 {
	return (*uint64)(unsafe.Add(unsafe.Pointer(s), 8*uintptr(i)))
}

// Bind returns p as a machine with its properties. Their functions panic with a [*Fault].
// S must have [Program.Words] words.
func Bind[S Words](p *Program) (model.Machine[S], []invariants.Property[S]) {
	if len(words(new(S))) != p.Words() {
		panic("packed: the program has states of another size")
	}
	m := model.Machine[S]{Name: p.Machine.Name, Init: make([]S, len(p.initial))}
	for i, s := range p.initial {
		copy(words(&m.Init[i]), s)
	}
	hasActors := slices.ContainsFunc(p.Machine.Events, func(e *lang.Event) bool { return e.Actor != "" })
	described := bitwise.Machine{Actions: map[[2]bitwise.Func]*bitwise.Action{}, Tests: map[bitwise.Func]bitwise.Bits{}}
	for _, a := range p.Actions {
		bound := model.Action[S]{Name: a.Name, Event: a.event(), Fair: a.Fairness(), When: when[S](a), Do: do[S](a), Description: a.Declaration().Means}
		if a.Event != nil {
			bound.Actor = a.Event.Actor
		} else if hasActors {
			bound.Actor = a.Call.Name
		}
		m.Actions = append(m.Actions, bound)
		if len(p.Actions) <= mostDescribed {
			described.Actions[[2]bitwise.Func{bitwise.FuncOf[S](bound.When), bitwise.FuncOf[S](bound.Do)}] = a.describe()
		}
	}
	for _, r := range p.symmetries {
		m.Symmetries = append(m.Symmetries, func(s *S) {
			old := *s
			r.apply(words(s), words(&old))
		})
	}
	m.Canonical = func(s *S) { p.canonizer.canonical(words(s)) }
	var properties []invariants.Property[S]
	for _, property := range p.Properties {
		bound := bindProperty[S](p.layout, property).Means(cmp.Or(property.Promise.Means, property.Promise.Written()))
		properties = append(properties, bound)
		if state, _, goal := bound.Funcs(); state != nil && property.unsettled == nil && !property.onStep() {
			described.Tests[bitwise.FuncOf[S](state)] = p.reads(property, property.holds)
			if goal != nil {
				described.Tests[bitwise.FuncOf[S](goal)] = p.reads(property, property.to)
			}
		}
	}
	hidden.Put(&m, described)
	return m, properties
}

// accepts runs a graph that makes no call.
func (l *layout) accepts(o *op, s, before State) bool {
	var f frame // a literal would be built apart and copied, which stalls
	f.states[now], f.states[earlier], f.layout = s, before, l
	end := f.run(o)
	if f.faultAt != nil {
		panic(f.err())
	}
	return end == accept
}

// predicate returns the function that runs a graph on one state. Up to two tests at its
// start that must hold are made in place, and often they are all of it.
func predicate[S Words](l *layout, o *op) func(*S) bool {
	var tests []op
	for ; len(tests) < 2 && o.kind == opTest && o.other == reject; o = o.next {
		tests = append(tests, *o)
	}
	tests = append(tests, op{}, op{}) // these hold in any state
	i, maskI, bitsI := tests[0].word, tests[0].mask, tests[0].bits
	j, maskJ, bitsJ := tests[1].word, tests[1].mask, tests[1].bits
	switch {
	case o == accept && maskJ == 0:
		return func(s *S) bool { return *word(s, i)&maskI == bitsI }
	case o == accept:
		return func(s *S) bool { return (*word(s, i)&maskI^bitsI)|(*word(s, j)&maskJ^bitsJ) == 0 }
	case o.kind == opSame && o.next == accept && o.other == reject:
		k, from, turn, maskK := o.word, o.from, int(o.turn), o.mask
		return func(s *S) bool {
			return (*word(s, i)&maskI^bitsI)|(*word(s, j)&maskJ^bitsJ)|(*word(s, k)^bits.RotateLeft64(*word(s, from), turn))&maskK == 0
		}
	case onlyTests(o):
		return func(s *S) bool {
			if (*word(s, i)&maskI^bitsI)|(*word(s, j)&maskJ^bitsJ) != 0 {
				return false
			}
			at := o
			for at.kind == opTest {
				if *word(s, at.word)&at.mask == at.bits {
					at = at.next
				} else {
					at = at.other
				}
			}
			return at.kind == opAccept
		}
	}
	return func(s *S) bool {
		return (*word(s, i)&maskI^bitsI)|(*word(s, j)&maskJ^bitsJ) == 0 && l.accepts(o, words(s), nil)
	}
}

func onlyTests(entry *op) bool {
	seen := map[*op]bool{accept: true, reject: true}
	for rest := []*op{entry}; len(rest) > 0; {
		o := rest[len(rest)-1]
		if rest = rest[:len(rest)-1]; seen[o] {
			continue
		} else if o.kind != opTest {
			return false
		}
		seen[o], rest = true, append(rest, o.next, o.other)
	}
	return true
}

func when[S Words](a *Action) func(*S) bool {
	switch {
	case a.calls:
		return func(s *S) bool {
			if !a.layout.accepts(a.guard, words(s), nil) {
				return false
			}
			trial := *s
			clear(words(&trial)[a.layout.shape.stored:])
			return a.fits(words(&trial), words(s))
		}
	case a.guard == accept:
		return nil
	}
	return predicate[S](a.layout, a.guard)
}

func do[S Words](a *Action) func(*S) {
	if a.calls || a.needsScratch || a.mayIdle() {
		return func(s *S) {
			before := *s
			if err := a.apply(words(s), words(&before)); err != nil {
				panic(err)
			}
		}
	}
	m, o := new(mark), a.body
	if o.kind == opMark {
		m, o = o.mark, o.next
	}
	var sets []op
	for ; len(sets) < 2 && o.kind == opSet; o = o.next {
		sets = append(sets, *o)
	}
	sets = append(sets, op{}, op{}) // these change nothing
	i, keepI, bitsI := sets[0].word, ^sets[0].mask, sets[0].bits
	j, keepJ, bitsJ := sets[1].word, ^sets[1].mask, sets[1].bits
	if o == accept && sets[1].mask == 0 {
		return func(s *S) {
			*word(s, i) = *word(s, i)&keepI | bitsI
			m.set()
		}
	}
	l := a.layout
	return func(s *S) {
		*word(s, i) = *word(s, i)&keepI | bitsI
		*word(s, j) = *word(s, j)&keepJ | bitsJ
		if m.set(); o != accept {
			l.accepts(o, words(s), nil)
		}
	}
}

func bindProperty[S Words](l *layout, p *Property) invariants.Property[S] {
	var watching atomic.Bool
	watching.Store(slices.ContainsFunc(p.Premises, func(premise *Premise) bool { return !premise.Met() }))
	onStep := func(before *S, _ string, after *S) bool {
		if watching.Load() && !l.watchPremises(p, words(before), words(after)) {
			watching.Store(false)
		}
		return l.accepts(p.holds, words(after), words(before))
	}
	switch p.Kind {
	case invariants.KindStep:
		return invariants.Step(p.Name, onStep)
	case invariants.KindSometimesStep:
		return invariants.SometimesStep(p.Name, onStep)
	}
	holds := predicate[S](l, p.holds)
	if p.unsettled != nil {
		holds = func(s *S) bool { return l.refutes(p.unsettled, words(s)) == p.Kind.IsWitness() }
	}
	switch {
	case p.Kind == invariants.KindSometimes:
		return invariants.Sometimes(p.Name, holds)
	case p.Kind == invariants.KindAlwaysPossible:
		return invariants.AlwaysPossible(p.Name, holds)
	case p.Kind == invariants.KindNoDeadlock:
		return invariants.NoDeadlock(p.Name, holds)
	case p.Kind == invariants.KindLeadsTo:
		return invariants.LeadsTo(p.Name, holds, predicate[S](l, p.to))
	case p.Premises == nil || p.Promise.Holds.OnStep():
		return invariants.Always(p.Name, holds)
	}
	return invariants.Always(p.Name, func(s *S) bool {
		if watching.Load() && !l.watchPremises(p, nil, words(s)) {
			watching.Store(false)
		}
		return holds(s)
	})
}
