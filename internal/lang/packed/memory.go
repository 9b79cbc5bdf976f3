package packed

// This file numbers a guest's states and steps, with all that follows from each, so that a
// host's search only looks things up. The numbers differ from run to run, and mean nothing to
// another guest.

import (
	"encoding/binary"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/invariants"
)

type (
	// A Memory is the guest's part of a state. Zero is none.
	Memory uint32
	// A Draft is its part of a step, before the watches.
	Draft uint32
	// Effects are its part of what a step did. Zero is no step.
	Effects uint32
)

type memory struct {
	states, steps memo.Numbers[record]
	drafts        memo.Numbers[draft]
	settled       memo.Table[settleKey, settlement]
	opened        memo.Table[gateKey, uint32]
	allowed       memo.Table[triggerKey, bool]
}

// A record is a [Memory] or [Effects].
type record struct {
	words    State       // those that are stored, or else all the others
	verdicts []judgement // for each property, its first condition and its second
	waived   uint32
	log      [][]byte // by observer
}

type judgement struct {
	holds bool
	fault error
}

type draft struct {
	words State
	log   [][]byte
}

type (
	stateKey struct {
		facts  [2]uint64
		memory Memory
	}
	gateKey struct {
		stateKey
		gates uint32
	}
	triggerKey struct {
		stateKey
		*Trigger
	}
	settleKey struct {
		facts  bdd.Vars
		before Memory
		draft  Draft
	}
	settlement struct {
		memory  Memory
		effects Effects
	}
)

func (k *stateKey) hash() uint64 {
	return memo.Mix(memo.Mix(memo.Mix(0, k.facts[0]), k.facts[1]), uint64(k.memory))
}

// setFacts gives s the host's facts, leaving out those of an earlier state.
func (l *layout) setFacts(s State, facts bdd.Vars) { copy(s[len(s)-factWords:], facts[:]) }

// stateOf returns the words of a memory, with the host's facts.
func (g *Guest) stateOf(m Memory, facts bdd.Vars) State {
	s := g.newState()
	copy(s, g.Words(m))
	g.setFacts(s, facts)
	return s
}

// Words returns those of a memory, which are the same in every run. They must not be edited.
func (g *Guest) Words(m Memory) State { return g.states.At(uint32(m)).words }

// Within returns the part of some stored words that is in the cone.
func (g *Guest) Within(words State) State {
	part := slices.Clone(g.mask)
	for i := range part {
		part[i] &= words[i]
	}
	return part
}

// Remember returns the memory that has the stored words, in a state of the host's with
// those facts. It panics with a [*Fault], but not at the start.
func (g *Guest) Remember(words State, facts bdd.Vars) Memory {
	for i := range facts {
		facts[i] &^= g.hostEffects[i]
	}
	s := g.newState()
	copy(s, g.Stored(words))
	g.setFacts(s, facts)
	r := g.newRun(s, s, nil)
	r.resume(g.colour)
	made := record{words: g.Stored(s), verdicts: g.judge(s, s, false), log: r.log}
	for i, d := range g.Machine.Host.Denials {
		if g.may[i] != nil && r.holds(g.may[i]) {
			made.waived |= d.Denies
		}
	}
	return Memory(g.states.Of(made.key(), func() record { return made }))
}

// judge evaluates the cone's properties about steps, or else those about states.
func (g *Guest) judge(s, before State, onStep bool) []judgement {
	all := make([]judgement, 2*len(g.Properties))
	for i, p := range g.Properties {
		if !g.Cone.HasPromise(p.Promise) || p.OnStep() != onStep {
			continue
		}
		if p.unsettled != nil {
			all[2*i].holds = g.refutes(p.unsettled, s) == p.Kind.IsWitness()
			continue
		}
		g.watchPremises(p, before, s)
		for k, graph := range []*op{p.holds, p.to} {
			if f := (frame{states: [2]State{s, before}, layout: g.layout}); graph != nil {
				all[2*i+k].holds = f.run(graph) == accept
				all[2*i+k].fault = f.err()
			}
		}
	}
	return all
}

// Settle ends a step: it runs the watches, and judges the promises. facts has those of
// SettleReads, after the step and before it, and no others. It panics with a [*Fault].
func (g *Guest) Settle(before Memory, d Draft, facts bdd.Vars) (Memory, Effects) {
	key := settleKey{facts, before, d}
	hash := memo.Mix(memo.Mix(memo.Mix(0, uint64(before)<<32|uint64(d)), facts[0]^facts[2]<<32), facts[1]^facts[3]<<32)
	known := g.settled.Find(hash, &key)
	if known == nil {
		known = g.settled.Add(hash, key, g.settle(key, nil))
	}
	return known.memory, known.effects
}

// Watch tells visit of each step of the watches that settling a step goes through.
func (g *Guest) Watch(before Memory, d Draft, facts bdd.Vars, visit func(Visit)) {
	g.settle(settleKey{facts, before, d}, visit)
}

func (g *Guest) settle(key settleKey, visit func(Visit)) settlement {
	d := g.drafts.At(uint32(key.draft))
	s, before := slices.Clone(d.words), g.stateOf(key.before, key.facts.Before())
	g.setFacts(s, key.facts)
	r := g.newRun(s, before, visit)
	for k, log := range d.log {
		r.log[k] = slices.Clip(log)
	}
	r.resume(r.watches)
	made := record{words: s[g.shape.stored : len(s)-factWords], verdicts: g.judge(s, before, true), log: r.log}
	return settlement{g.Remember(s, key.facts), Effects(g.steps.Of(made.key(), func() record { return made }))}
}

func (r *record) key() []byte {
	key := binary.AppendUvarint(appendLogs(r.words.Append(nil), r.log), uint64(r.waived))
	for _, v := range r.verdicts {
		if key = append(key, byte(bit(v.holds))); v.fault != nil {
			key = append(append(append(key, 2), v.fault.Error()...), 0)
		}
	}
	return key
}

// Append appends the words of s to a key.
func (s State) Append(key []byte) []byte {
	for _, word := range s {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return key
}

func appendLogs(key []byte, logs [][]byte) []byte {
	for _, log := range logs {
		key = append(binary.AppendUvarint(key, uint64(len(log))), log...)
	}
	return key
}

// Gates returns those of a set of [lang.Host.Gates] that are open. Each has a bit. It panics with a [*Fault].
func (g *Guest) Gates(m Memory, facts bdd.Vars, gates uint32) (open uint32) {
	key := gateKey{stateKey{[2]uint64(facts[:]), m}, gates}
	hash := memo.Mix(key.hash(), uint64(gates))
	if known := g.opened.Find(hash, &key); known != nil {
		return *known
	}
	r := g.Begin(m, bdd.Vars{}, nil, nil)
	for gate := range g.gates {
		open |= uint32(bit(gates>>gate&1 != 0 && r.Gate(gate, facts))) << gate
	}
	return *g.opened.Add(hash, key, open)
}

// Allows reports whether an event's when holds, or a result is pending. facts has at least
// those of WorldReads. It panics with a [*Fault].
func (g *Guest) Allows(t *Trigger, m Memory, facts bdd.Vars) bool {
	key := triggerKey{stateKey{[2]uint64(facts[:]), m}, t}
	hash := memo.Mix(key.hash(), uint64(t.index))
	if known := g.allowed.Find(hash, &key); known != nil {
		return *known
	}
	return *g.allowed.Add(hash, key, g.accepts(t.guard, g.stateOf(m, facts), nil))
}

// Waived has a bit for each thing that some denial may withhold in a state: see [lang.Denial].
func (g *Guest) Waived(m Memory) uint32 { return g.states.At(uint32(m)).waived }

// Colour returns all that the observer with that index takes from a state, and Label all that it
// takes from a step. Where those are equal, it cannot tell two states or steps apart.
func (g *Guest) Colour(m Memory, observer int) []byte { return g.states.At(uint32(m)).log[observer] }

// Label is described at [Guest.Colour].
func (g *Guest) Label(e Effects, observer int) []byte { return g.steps.At(uint32(e)).log[observer] }

// ViewOf returns one of a state or a step, for a narrator or a field. facts has those of the
// host's, after the step and before it. before may be zero if nothing reads it.
func (g *Guest) ViewOf(before, after Memory, e Effects, facts bdd.Vars) View {
	earlier, s := g.StatesOf(before, after, e, facts)
	return g.View(earlier, s)
}

// StatesOf returns the words that such a view has.
func (g *Guest) StatesOf(before, after Memory, e Effects, facts bdd.Vars) (earlier, s State) {
	if s = g.stateOf(after, facts); e != 0 {
		copy(s[g.shape.stored:], g.steps.At(uint32(e)).words)
	}
	if before != 0 {
		earlier = g.stateOf(before, facts.Before())
	}
	return earlier, s
}

func (j *judgement) value() bool {
	if j.fault != nil {
		panic(j.fault)
	}
	return j.holds
}

// OnStep reports whether the property is judged on steps.
func (p *Property) OnStep() bool {
	return p.Kind == invariants.KindStep || p.Kind == invariants.KindSometimesStep
}

// SettledAtStart reports whether an initial state breaks or witnesses a promise about steps.
func (p *Property) SettledAtStart() bool { return p.unsettled != nil }
