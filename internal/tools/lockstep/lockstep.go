// Package lockstep runs two sources on the same events, and finds the shortest
// run on which they behave differently or proves that there is none.
//
// It searches the product of their machines, and compares only what the two do. So
// they may keep any state they like.
package lockstep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Pair is one model under two sources.
type Pair[S any] struct {
	// The candidate's actions must hold every choice that matters to either source.
	// The base has or resolves each by its name, and has corresponding initial states.
	Base, Candidate model.Machine[S]
	// Behaviour has the fields in which the two must agree, and Alike reports whether
	// they do. For as long as it has held, an action is enabled in both or in neither.
	Behaviour []model.Field[S]
	Alike     func(base, candidate *S) bool
	// InScope, if set, is false once the two differ in what another model compares.
	// Such a pair of states is neither compared nor expanded.
	InScope func(base, candidate *S) bool
	// Relative lists the events whose action depends on the machine's own state, so
	// that one event can be a different action in each. Entries with two different
	// actions are tried only while MayDiverge holds, which is given its last answer.
	Relative   []Step
	MayDiverge func(base, candidate *S, before bool) bool
}

// A Step is one event, as the name of the action that it is in each machine.
type Step struct{ Base, Candidate string }

// A state is a state of the product machine.
type state[S any] struct {
	Base, Candidate S
	MayDiverge      bool
}

func (p *Pair[S]) inScope(s *state[S]) bool {
	return p.InScope == nil || p.InScope(&s.Base, &s.Candidate)
}

func (p *Pair[S]) agrees(s *state[S]) bool { return p.Alike(&s.Base, &s.Candidate) || !p.inScope(s) }

// product returns the machine that takes each step under both sources, and the step
// that each of its actions stands for.
func (p *Pair[S]) product() (model.Machine[state[S]], map[string]Step, error) {
	m := model.Machine[state[S]]{Name: p.Candidate.Name, Fields: []model.Field[state[S]]{}}
	for i, s := range p.Candidate.Init {
		m.Init = append(m.Init, state[S]{Base: p.Base.Init[i], Candidate: s})
	}
	steps, ofBase, ofCandidate := map[string]Step{}, resolver(p.Base), resolver(p.Candidate)
	add := func(action model.Action[state[S]], step Step) {
		action.Name = step.Candidate + " | " + step.Base
		m.Actions = append(m.Actions, action)
		steps[action.Name] = step
	}
	for _, candidate := range p.Candidate.Actions {
		base, ok := ofBase(candidate.Name)
		if !ok {
			return m, nil, fmt.Errorf("the base has no action %q", candidate.Name)
		}
		if step := (Step{candidate.Name, candidate.Name}); !slices.Contains(p.Relative, step) {
			add(p.joint(base, candidate), step)
		}
	}
	for _, step := range p.Relative {
		base, inBase := ofBase(step.Base)
		candidate, inCandidate := ofCandidate(step.Candidate)
		if !inBase || !inCandidate {
			return m, nil, fmt.Errorf("the machines lack the actions %q", step)
		}
		joint := p.joint(base, candidate)
		when, same := joint.When, step.Base == step.Candidate
		joint.When = func(s *state[S]) bool { return (s.MayDiverge || same) && when(s) && enabled(base.When, &s.Base) }
		add(joint, step)
	}
	return m, steps, nil
}

// resolver returns a function that finds m's actions by name.
func resolver[S any](m model.Machine[S]) func(name string) (model.Action[S], bool) {
	listed := map[string]model.Action[S]{}
	for _, a := range m.Actions {
		listed[a.Name] = a
	}
	return func(name string) (model.Action[S], bool) {
		// Resolve goes first: a listed action may be disabled where another does the same.
		if m.Resolve != nil {
			if a, ok := m.Resolve(name); ok {
				return a, true
			}
		}
		a, ok := listed[name]
		return a, ok
	}
}

func enabled[S any](when func(*S) bool, s *S) bool { return when == nil || when(s) }

func (p *Pair[S]) joint(base, candidate model.Action[S]) model.Action[state[S]] {
	return model.Action[state[S]]{
		When: func(s *state[S]) bool { return enabled(candidate.When, &s.Candidate) && p.inScope(s) },
		Do: func(s *state[S]) {
			if !enabled(base.When, &s.Base) {
				panic("it is possible under only one of two sources that have behaved alike")
			}
			base.Do(&s.Base)
			candidate.Do(&s.Candidate)
			s.MayDiverge = p.Relative != nil && p.MayDiverge(&s.Base, &s.Candidate, s.MayDiverge)
		},
	}
}

// Compare searches the product for the first step after which the two disagree.
func (p *Pair[S]) Compare(ctx context.Context, o explore.Options) (subject.Comparison, error) {
	var none subject.Comparison
	m, steps, err := p.product()
	if err != nil {
		return none, err
	}
	for i, s := range m.Init {
		if !p.agrees(&s) {
			return p.difference(i, nil)
		}
	}
	alike := invariants.Step("alike", func(_ *state[S], _ string, after *state[S]) bool { return p.agrees(after) })
	o.FailFast = true
	r, err := explore.Check(ctx, m, []invariants.Property[state[S]]{alike}, o)
	if err != nil {
		return none, err
	}
	switch found := r.Properties[0]; {
	case found.Verdict == invariants.Violated:
		var run []Step
		for _, action := range found.Trace.Actions() {
			run = append(run, steps[action])
		}
		return p.difference(found.Trace.Init, run)
	case r.Failure != nil:
		return none, errors.New(r.Failure.Message)
	case found.Verdict == invariants.Error:
		return none, errors.New(found.Reason)
	case r.Verdict == invariants.Proved:
		return subject.Comparison{Verdict: invariants.Proved}, nil
	}
	return subject.Comparison{Verdict: invariants.Undecided, Stopped: r.Stopped}, nil
}

// difference replays a run on each machine by itself, and says how its ends differ:
// "At the last step, with the change, open is true instead of false."
func (p *Pair[S]) difference(init int, run []Step) (subject.Comparison, error) {
	base, errBase := traces.Start(p.Base, init)
	candidate, errCandidate := traces.Start(p.Candidate, init)
	err := errors.Join(errBase, errCandidate)
	for i := 0; i < len(run) && err == nil; i++ {
		err = errors.Join(base.Fire(run[i].Base), candidate.Fire(run[i].Candidate))
	}
	if err != nil {
		return subject.Comparison{}, err
	}
	var differences []string
	baseEnd, candidateEnd := base.State(), candidate.State()
	for _, f := range p.Behaviour {
		if was, is := f.Get(&baseEnd), f.Get(&candidateEnd); !was.Equal(is) {
			differences = append(differences, fmt.Sprintf("%s is %v instead of %v", f.Name, is, was))
		}
	}
	if differences == nil {
		return subject.Comparison{}, fmt.Errorf("the run %q shows no difference when it is played again", run)
	}
	when := "At the last step"
	if len(run) == 0 {
		when = "From the start"
	}
	t := candidate.Trace(nil, traces.Run)
	t.Summary = fmt.Sprintf("%s, with the change, %s.", when, strings.Join(differences, "; "))
	return subject.Comparison{Verdict: invariants.Violated, Trace: t}, nil
}
