package race

// This file has the race's graphs for a program that stands in for the policy. design_step.go says what a
// step tells the program and asks of it, and design_run.go gives the pawns and the results their identities.
//
// The program may read what the policy does not, so only the proof's own graph clears dead variables. The
// others forget nothing that a request has said. They do forget the ground truth, on which no request
// and no answer depends.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A standIn is one of the graphs.
type standIn struct {
	*Model
	design.Labels[told]
	outline  design.Outline
	half     *standin.Half // nil if the policy has no features
	shown    []shown       // the outputs before those of half
	promises []invariants.Property[State]
	blind    bool // it forgets the ground truth

	guards   []func(*State) bool // by action
	states   stateTable
	labels   map[labelKey]uint32
	bearings map[packed.Memory]uint32
	distinct design.Numbering // bearings
	// questions numbers the requests and answers the answers. latest has the last edge that made each request.
	questions, answers design.Numbering
	exchanges          []exchange // by label
	latest             []asking
	listings           uint64 // calls of AppendEdges
	enabled            []int
	successors         []successor
}

type exchange struct{ question, answer uint32 }

type asking struct {
	design.Edge
	listing uint64
}

// Graphs returns the race under p, for this module's lockstep. promises are those of its machine.
func Graphs(p *policy.Policy, promises []invariants.Property[State]) (_ design.Graphs, err error) {
	if game.CommitsLate(p) {
		return design.Graphs{}, errors.New("a late result of this policy commits a staged copy of the race, and the model has no clock to say what a program would then hold; " +
			"use settle_fee in recovery_result, or --assume late_recovery=false")
	}
	var half *standin.Half
	proved, seen := p, p
	if p.Features != nil {
		if half, err = standin.Divide(p.Features.Program, func(f *lang.Fact) bool { return f.Scope == lang.Anywhere }); err != nil {
			return design.Graphs{}, err
		}
		proved, _ = game.Restricted(p, game.RaceCone(p).With(half.Roots())) // it has no observers
		seen, _ = game.Restricted(p, cone.Of(p.Features.Machine, half.Roots()))
	}
	graph := func(p *policy.Policy, d standIn, reduced, everyOutcome bool) func() design.Graph {
		return func() design.Graph {
			d := d
			d.Model, d.half = newModel(p, outcomes(p), Options{Anonymous: true, EveryAction: everyOutcome, Bound: SearchBound}), half
			if !reduced {
				d.deadVars = deadVars{}
			}
			d.build()
			return &d
		}
	}
	about := func(words, remark string, blind bool) standIn {
		return standIn{outline: design.Outline{About: words, Remark: remark}, blind: blind}
	}
	every, blind := fmt.Sprintf(", with all %d endings of a teleport", len(outcomes(p))), !readsTruth(seen)
	return design.Graphs{
		Proof:     graph(proved, about("the proof's graph", every, false), true, true),
		Unreduced: graph(seen, about("the graph that keeps what the policy forgets", ", with one ending of a teleport for all that the verifier treats alike", blind), false, false),
		Whole:     graph(seen, about("the race with no reduction", every, blind), false, true),
		Exact:     graph(p, standIn{promises: promises}, false, false),
	}, nil
}

// readsTruth reports whether the game's ground truth can affect p's own variables or events.
func readsTruth(p *policy.Policy) bool {
	return p.Features != nil && slices.ContainsFunc(declared, func(f policy.FactInfo) bool {
		return f.Kind == policy.Truth && slices.ContainsFunc([]policy.Facts{p.Features.WorldReads, p.Features.SettleReads, p.Features.SettleReads.Before()},
			func(read policy.Facts) bool { return read.Has(f.Fact) })
	})
}

func (d *standIn) build() {
	d.shown, d.labels = shownOf(d.policy), map[labelKey]uint32{}
	d.bearings = map[packed.Memory]uint32{}
	d.design, d.responses.roomy = d, true
	for _, c := range d.choices() {
		d.actions, d.guards = append(d.actions, action{choice: c, index: len(d.actions), column: d.responses.newColumn(c.event)}), append(d.guards, d.worthTrying(&c))
	}
	o := &d.outline
	o.Model, o.Assumptions, o.Unseen = Name, d.assumptions(), []string{"the brakes"}
	for _, s := range d.shown {
		o.Outputs = append(o.Outputs, s.Output)
	}
	if d.half != nil {
		o.Outputs = append(o.Outputs, d.half.Outputs...)
	}
	for _, s := range d.initial() {
		o.Starts = append(o.Starts, d.start(s))
	}
}

func (d *standIn) Outline() *design.Outline { return &d.outline }

// step takes an action, and returns where that has put each pawn.
func (d *standIn) step(a *action, s *State) (r *response, places renaming) {
	r = d.take(a, s)
	s.Effects = Effects{}
	if d.blind {
		s.Focused, s.Truth = true, Truth{InMenu: s.Truth.InMenu, Landed: s.Truth.Landed} // these two decide what can happen
	}
	if a.event.changesPawns() {
		places = s.sortPlaces(d.pawns)
	}
	return r, places
}

// A successor is a step whose state has no number yet.
type successor struct {
	State
	hash  uint64
	label uint32
}

// addSuccessor adds none if the action has an answer that no call asks for.
func (d *standIn) addSuccessor(a *action, from *State) {
	d.successors = append(d.successors, successor{State: *from})
	next := &d.successors[len(d.successors)-1]
	if r, _ := d.step(a, &next.State); r.surplus {
		d.successors = d.successors[:len(d.successors)-1]
	} else {
		next.hash, next.label = Hash(&next.State), r.label
	}
}

// faultOf returns the run-time error that f meets in the policy, if any.
func faultOf(f func()) error {
	if fault := narrate.FaultOf(f); fault != nil {
		return fault
	}
	return nil
}

// prefetchResponses reads most of those that the enabled actions need, in a loop whose cache misses overlap.
func (d *standIn) prefetchResponses(from *State) {
	for _, in := range [...]input{{}, {noHandler: true}} {
		if row := d.responses.find(&from.gameState, in); row != nil {
			for _, i := range d.enabled {
				if r := row.cached(&d.actions[i]); r != nil {
					d.states.touched += uint8(r.label) + uint8(r.effects.Fees)
				}
			}
		}
	}
}

// AppendEdges leaves out a step that asks the same as an earlier one, and leads to the same state.
func (d *standIn) AppendEdges(edges []design.Edge, state uint32) ([]design.Edge, error) {
	d.listings, d.successors = d.listings+1, d.successors[:0]
	from := d.states.at(state)
	if err := faultOf(func() {
		d.enabled = d.enabled[:0]
		for i, guard := range d.guards {
			if guard(from) {
				d.enabled = append(d.enabled, i)
			}
		}
		d.prefetchResponses(from)
		for _, i := range d.enabled {
			d.addSuccessor(&d.actions[i], from)
		}
	}); err != nil {
		return nil, err
	}
	d.states.prefetch(d.successors)
	for i := range d.successors {
		next := &d.successors[i]
		e, exchange := design.Edge{To: d.states.number(&next.State, next.hash), Label: next.label}, d.exchanges[next.label]
		latest := &d.latest[exchange.question]
		if latest.listing == d.listings && d.exchanges[latest.Label] != exchange {
			return nil, fmt.Errorf("the policy tells %s from %s, which are the same to a program; have the checkpoint gate require sample_same_pawn",
				d.Details[e.Label].action.name(), d.Details[latest.Label].action.name())
		}
		if latest.listing != d.listings || latest.To != e.To {
			edges, *latest = append(edges, e), asking{e, d.listings}
		}
	}
	return edges, nil
}
