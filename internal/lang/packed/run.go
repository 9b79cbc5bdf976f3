package packed

// This file takes a host through a guest's handlers.

import (
	"encoding/binary"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
)

// A Run is one step of a guest, up to its watches. It is for one goroutine. Its methods, and those
// of its cursors, panic with a [*Fault] at a run-time error.
type Run struct {
	guest *Guest
	*graphs
	frame
	truth   bdd.Vars
	answers Answers // those not yet given
	visit   func(Visit)
	viewer  *lowerer
	log     [][]byte // by observer

	// Asked has the answer to each call so far.
	Asked Answers
}

// Begin starts a step. truth has the facts that the world's steps read, but for those that the
// host gives to [Cursor.Next]. visit, which may be nil, is told of each step that is reached.
func (g *Guest) Begin(from Memory, truth bdd.Vars, answers Answers, visit func(Visit)) *Run {
	before := g.newState()
	copy(before, g.states.At(uint32(from)).words)
	r := g.newRun(slices.Clone(before), before, visit)
	r.truth, r.answers = truth, slices.Clone(answers)
	return r
}

func (g *Guest) newRun(s, before State, visit func(Visit)) *Run {
	r := &Run{guest: g, graphs: &g.graphs, visit: visit, log: make([][]byte, len(g.Observers))}
	r.frame = frame{states: [2]State{s, before}, layout: g.layout}
	if g.Machine.Calls != nil {
		r.temps = new([maxTemps]int64)
	}
	if visit != nil {
		r.graphs, r.viewer = g.noted(), g.lowerer()
	}
	return r
}

// Did records that the host's event of that name is part of the step.
func (r *Run) Did(name string) {
	if b := r.layout.did[name]; b != nil {
		r.layout.cells[b.first].put(r.states[now], 1)
	}
}

// Handle enters the handler with that index in [lang.Host.Handlers]. One can be entered from within another.
func (r *Run) Handle(handler int) Cursor { return Cursor{r, r.handlers[handler], nil} }

// Fire enters a trigger of the guest's that is allowed.
func (r *Run) Fire(t *Trigger) Cursor {
	if idle := r.layout.idle; idle != nil && t.fair != "" {
		c := &r.layout.cells[idle.first]
		c.put(r.states[now], 1-c.get(r.states[now]))
	}
	return Cursor{r, r.bodies[t], nil}
}

// A Cursor is a place in a handler.
type Cursor struct {
	run      *Run
	at, last *op
}

// Next goes on with the host's facts as they now are. It returns the next step that the host must
// carry out, or nil at the end.
func (c *Cursor) Next(facts bdd.Vars) *lang.Statement {
	for i := range facts {
		facts[i] |= c.run.truth[i]
	}
	c.run.layout.setFacts(c.run.states[now], facts)
	c.last = c.run.resume(c.at)
	c.at = c.last.next
	return c.last.step
}

// Refuse ends the list of steps that has the one which Next returned.
func (c *Cursor) Refuse() {
	if c.at = c.last.other; c.run.visit != nil {
		c.run.visit(Visit{View: View{c.run.viewer, &c.run.frame, env{}}, Step: c.last.step, Ran: true, Refused: true})
	}
}

// resume runs a graph up to its end or an [opHost].
func (r *Run) resume(o *op) *op {
	for {
		switch o = r.run(o); o.kind {
		case opReject:
			panic(r.err())
		case opAsk:
			o = o.branches[r.answer(o.call, true).branch]
		case opObserve:
			r.observe(o.observation)
			o = o.next
		case opNote:
			n := o.note
			v := Visit{View: View{r.viewer, &r.frame, n.in}, Procedure: n.procedure, Step: n.step, Ran: n.ran, Refused: n.refused}
			if v.Ran && v.Step.Op == lang.MakeCall {
				v.Answer = r.answer(v.Step.Call, false)
			}
			r.visit(v)
			o = o.next
		default:
			return o
		}
	}
}

// answer returns the next one to a call, and may use it up.
func (r *Run) answer(call *lang.Call, take bool) Answer {
	answer := answerAt(call, 0)
	if i := slices.IndexFunc(r.answers, func(a Answer) bool { return a.Call == call }); i >= 0 {
		if answer = r.answers[i]; take {
			r.answers = slices.Delete(r.answers, i, i+1)
		}
	}
	if take {
		r.Asked = append(r.Asked, answer)
	}
	return answer
}

// observe records values. One that has a fault may never be needed, so that is recorded instead.
func (r *Run) observe(o *observation) {
	log := binary.AppendUvarint(r.log[o.observer], uint64(o.site))
	for _, n := range o.values {
		if value := r.value(n); r.faultAt == nil {
			log = binary.AppendVarint(append(log, 0), value)
		} else {
			log, r.faultAt = append(log, 1), nil
		}
	}
	r.log[o.observer] = log
}

// Surplus reports whether an answer was not needed, so that the step is that of fewer answers.
func (r *Run) Surplus() bool { return len(r.answers) > 0 }

// Mark returns a function that reports whether a variable has changed since, or a call been made.
func (r *Run) Mark() (changed func() bool) {
	asked, words := len(r.Asked), slices.Clone(r.guest.Stored(r.states[now]))
	return func() bool { return len(r.Asked) > asked || !slices.Equal(words, r.guest.Stored(r.states[now])) }
}

// Gate returns the value, at this point of the step, of the one with that index in [lang.Host.Gates].
func (r *Run) Gate(gate int, facts bdd.Vars) bool {
	r.layout.setFacts(r.states[now], facts)
	return r.holds(r.guest.gates[gate])
}

func (r *Run) holds(n *node) bool {
	value := r.value(n)
	if r.faultAt != nil {
		panic(r.err())
	}
	return value != 0
}

// View returns this point of the step, with the host's facts.
func (r *Run) View(facts bdd.Vars) View {
	s := slices.Clone(r.states[now])
	r.layout.setFacts(s, facts)
	return r.guest.Program.View(r.states[earlier], s)
}

// End returns the step so far, for [Guest.Settle].
func (r *Run) End() Draft {
	r.layout.setFacts(r.states[now], bdd.Vars{})
	d := draft{r.states[now], r.log}
	return Draft(r.guest.drafts.Of(appendLogs(d.words.Append(nil), d.log), func() draft { return d }))
}
