package standin

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
)

// A Ledger has the late calls of a run one by one, where a state has only their kinds.
type Ledger struct {
	Made    int // those of a host included
	results []result
}

type result struct {
	number       int
	call         *lang.Call
	what         string
	stale, older bool // as in [packed.Trigger]
}

// An Entry is a call or a new tag.
type Entry struct {
	call         *lang.Call // nil for a host's
	late, retags bool
	what         string
}

func (e Entry) String() string {
	if e.call == nil {
		return "held"
	}
	return fmt.Sprint(e.call.Name, e.late, e.retags, e.what)
}

// After returns the ledger at the end of a step.
func (l Ledger) After(entries []Entry) Ledger {
	if entries != nil {
		l.results = slices.Clone(l.results)
	}
	for _, e := range entries {
		for i := range l.results {
			if r := &l.results[i]; r.call == e.call {
				r.stale, r.older = r.stale || e.retags, r.older || !e.retags && e.call.TracksLatest
			}
		}
		if e.late && e.call != nil {
			l.results = append(l.results, result{number: l.Made, call: e.call, what: e.what})
		}
		if e.late {
			l.Made++
		}
	}
	return l
}

// A Delivery is the kind of result that a trigger brings. It is zero for an event.
type Delivery struct{ kind result }

// DeliveryOf returns that of t, which may be nil.
func DeliveryOf(t *packed.Trigger) Delivery {
	if t == nil || t.Call == nil {
		return Delivery{}
	}
	return Delivery{result{0, t.Call, what(named(t.Call.Args, t.Args), t.Outcome), t.Stale, t.Older}}
}

// Numbers returns those of the calls that d can answer, the newest first.
func (l Ledger) Numbers(d Delivery) (numbers []int) {
	if d.kind.call == nil {
		return nil
	}
	for _, r := range slices.Backward(l.results) {
		if d.kind.number = r.number; r == d.kind {
			numbers = append(numbers, r.number)
		}
	}
	return numbers
}
