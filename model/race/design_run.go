package race

// This file gives the pawns of a run their identities and addresses, and its results their numbers.

import (
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/policy"
)

type run struct {
	d      *standIn
	state  uint32
	places [policy.MaxPawns + 1]place
	// placed and handle are the addresses of the pawns that [ofPlaced] and [ofHandle] name.
	placed, handle uint32
	inFlight       [policy.MaxCallbacks]heldBack
	made           uint32 // identities and addresses so far
	ledger         standin.Ledger
	pawns          []byte // the inputs that name pawns, each with a comma
}

// A place has the pawn that is there, or was last.
type place struct {
	id, address uint32
	name        Pawn // in a trace, where no pawn changes its place
}

type heldBack struct {
	number, label uint32 // of the call, and of the step that made it
	pawn          place
}

func addressOf(n uint32) uint32 { return 4096 + 64*n }

func (d *standIn) firstRun(state uint32) *run {
	r := &run{d: d, state: state, made: uint32(d.pawns)}
	for p := range r.made {
		r.places[p+1] = place{p + 1, addressOf(p + 1), Pawn(p + 1)}
	}
	r.placed, r.pawns = r.places[1].address, r.appendPawns(nil)
	return r
}

func (r *run) After(e design.Edge) design.Run {
	next := new(*r)
	if next.take(e); r.d.Details[e.Label].action.event.changesPawns() {
		next.pawns = next.appendPawns(nil)
	}
	return next
}

// take edits all of r but its text, and returns the pawn that the event is about.
func (r *run) take(e design.Edge) (subject place) {
	d, t := r.d, &r.d.Details[e.Label]
	a, from, to := t.action, d.states.at(r.state), d.states.at(e.To)
	switch {
	case a.event == Spawn:
		p := &r.places[a.pawn]
		if r.made++; a.addressOf != 0 {
			p.address = r.addressAt(a.addressOf)
		} else if !a.has(sameAddress) {
			p.address = addressOf(r.made)
		}
		p.id = r.made
	case a.event == Deliver:
		i := a.slot(from)
		if t.binding == policy.BindMovedPawn {
			r.handle = r.inFlight[i].pawn.address
		}
		if !a.has(again) {
			copy(r.inFlight[i:], r.inFlight[i+1:])
		}
	case t.held >= 0:
		i := from.placeFor(a.event == Recover)
		copy(r.inFlight[i+1:], r.inFlight[i:])
		r.inFlight[i] = heldBack{uint32(r.ledger.Made + t.held), e.Label, r.places[from.Possessed]}
	}
	r.state, r.ledger = e.To, r.ledger.After(t.entries)
	if subject = r.places[a.pawn]; a.event.changesPawns() {
		d.successors = append(d.successors[:0], successor{State: *from})
		_, moved := d.step(a, &d.successors[0].State)
		unsorted := r.places
		for p := 1; p <= d.pawns; p++ {
			r.places[moved[p]] = unsorted[p]
		}
	}
	if p := to.Truth.Landed; !p.isSpare() {
		r.placed = r.places[p.address()].address
	}
	if p := to.Handle; !p.isSpare() {
		r.handle = r.places[p.address()].address
	}
	return subject
}

func (r *run) addressAt(h pawnRef) uint32 {
	switch h {
	case ofPlaced:
		return r.placed
	case ofHandle:
		return r.handle
	}
	return r.inFlight[h-ofResult].pawn.address
}

func (r *run) LateCalls() int { return r.ledger.Made }

func (r *run) Results(e design.Edge) []int {
	if r.d.half == nil {
		return nil
	}
	return r.ledger.Numbers(r.d.Details[e.Label].delivery)
}

// Question leaves out the events that move pawns between places, and the results, whose pawns it would have to name.
func (r *run) Question(e design.Edge) (uint64, bool) {
	t, s := &r.d.Details[e.Label], r.d.states.at(r.state)
	return uint64(r.d.exchanges[e.Label].question)<<16 | uint64(s.Possessed)<<8 | uint64(s.alive), !t.action.event.changesPawns() && t.action.event != Deliver
}

func (r *run) Recalls(e design.Edge) (number int, answer string) {
	a := r.d.Details[e.Label].action
	if a.event != Deliver {
		return 0, ""
	}
	held := &r.inFlight[a.slot(r.d.states.at(r.state))]
	return int(held.number), r.d.Details[held.label].readings
}

func (r *run) AppendRequest(request []byte, e design.Edge, way int) []byte {
	t := &r.d.Details[e.Label]
	request = append(request, t.head...)
	switch a := t.action; {
	case a.event.changesPawns():
		next := *r
		if subject := next.take(e); a.pawn != 0 {
			request = subject.appendTo(request)
		}
		request = next.appendPawns(append(request, `},"inputs":{`...))
	case a.event == Deliver:
		held := &r.inFlight[a.slot(r.d.states.at(r.state))]
		request = held.pawn.appendTo(append(append(request, r.d.Details[held.label].readings...), ','))
		request = append(append(appendNumber(append(request, `},"result_of":`...), held.number), `,"inputs":{`...), r.pawns...)
	case a.own != nil && a.own.Call != nil:
		request = append(append(appendNumber(append(request, `},"result_of":`...), uint32(r.Results(e)[way])), `,"inputs":{`...), r.pawns...)
	default:
		request = append(append(request, `},"inputs":{`...), r.pawns...)
	}
	return append(request, t.tail...)
}

func appendNumber(text []byte, n uint32) []byte { return strconv.AppendUint(text, uint64(n), 10) }

func (p place) appendTo(text []byte) []byte {
	if p.id == 0 {
		return append(text, `"pawn":null,"address":null`...)
	}
	return appendNumber(append(appendNumber(append(text, `"pawn":`...), p.id), `,"address":`...), p.address)
}

func (r *run) appendPawns(text []byte) []byte {
	s := r.d.states.at(r.state)
	text = append(r.places[s.Possessed].appendTo(text), `,"living":[`...)
	for p := Pawn(1); int(p) <= r.d.pawns; p++ {
		if s.isAlive(p) {
			text = append(appendNumber(text, r.places[p].id), ',')
		} else {
			text = append(text, "null,"...)
		}
	}
	return append(text[:len(text)-1], "],"...)
}

func (r *run) Action(e design.Edge) string {
	c := r.d.Details[e.Label].action.choice
	c.pawn = r.places[c.pawn].name
	return c.name()
}

func (r *run) Named(name string) (_ design.Edge, possible bool, err error) {
	named, known := r.d.choiceNamed(name)
	if !known {
		return design.Edge{}, false, nil
	}
	c := *named
	c.pawn = Pawn(slices.IndexFunc(r.places[:], func(p place) bool { return p.name == named.pawn }))
	d, from := r.d, r.d.states.at(r.state)
	d.successors = d.successors[:0]
	err = faultOf(func() {
		if d.possible(&c, from) {
			a := d.actionOf(c)
			a.watcher = nil
			d.addSuccessor(a, from)
		}
	})
	if err != nil || len(d.successors) == 0 {
		return design.Edge{}, false, err
	}
	next := &d.successors[0]
	return design.Edge{To: d.states.number(&next.State, next.hash), Label: next.label}, true, nil
}
