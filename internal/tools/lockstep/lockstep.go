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

	// The rest is for machines that differ in more than their handlers.

	// Partial tries the actions of both, each where both can take it. Whoever sets it must show in
	// some other way what only one of them can do.
	Partial bool
	// BaseBehaviour, if set, is Behaviour as the base's states give it.
	BaseBehaviour []model.Field[S]
	// Starts, if set, pairs the initial states by their indexes, the base's first.
	Starts [][2]int
	// Shown, if set, is a machine of which Candidate is a part. A difference is played on that.
	Shown *model.Machine[S]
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

func (p *Pair[S]) starts() [][2]int {
	starts := p.Starts
	for i := 0; p.Starts == nil && i < len(p.Candidate.Init); i++ {
		starts = append(starts, [2]int{i, i})
	}
	return starts
}

// product returns the machine that takes each step under both sources, and the step
// that each of its actions stands for.
func (p *Pair[S]) product() (model.Machine[state[S]], map[string]Step, error) {
	m := model.Machine[state[S]]{Name: p.Candidate.Name, Fields: []model.Field[state[S]]{}}
	for _, start := range p.starts() {
		m.Init = append(m.Init, state[S]{Base: p.Base.Init[start[0]], Candidate: p.Candidate.Init[start[1]]})
	}
	steps, ofBase, ofCandidate := map[string]Step{}, resolver(p.Base), resolver(p.Candidate)
	add := func(action model.Action[state[S]], step Step) {
		action.Name = step.Candidate + " | " + step.Base
		m.Actions = append(m.Actions, action)
		steps[action.Name] = step
	}
	listed := map[string]bool{}
	for _, candidate := range p.Candidate.Actions {
		listed[candidate.Name] = true
		base, ok := ofBase(candidate.Name)
		if !ok && !p.Partial {
			return m, nil, fmt.Errorf("the base has no action %q", candidate.Name)
		}
		if step := (Step{candidate.Name, candidate.Name}); ok && !slices.Contains(p.Relative, step) {
			add(p.joint(base, candidate), step)
		}
	}
	for _, base := range p.Base.Actions {
		if !p.Partial || listed[base.Name] {
			continue
		} else if candidate, ok := ofCandidate(base.Name); ok {
			add(p.joint(base, candidate), Step{base.Name, base.Name})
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
		When: func(s *state[S]) bool {
			return enabled(candidate.When, &s.Candidate) && p.inScope(s) && (!p.Partial || enabled(base.When, &s.Base))
		},
		Do: func(s *state[S]) {
			if !p.Partial && !enabled(base.When, &s.Base) {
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
	start := p.starts()[init]
	play := func(m model.Machine[S], init int, action func(Step) string) (*traces.Player[S], error) {
		player, err := traces.Start(m, init)
		for i := 0; i < len(run) && err == nil; i++ {
			err = player.Fire(action(run[i]))
		}
		return player, err
	}
	ofCandidate := func(s Step) string { return s.Candidate }
	base, errBase := play(p.Base, start[0], func(s Step) string { return s.Base })
	candidate, err := play(p.Candidate, start[1], ofCandidate)
	shown := candidate
	if p.Shown != nil && err == nil {
		shown, err = play(*p.Shown, start[1], ofCandidate)
	}
	if err = errors.Join(errBase, err); err != nil {
		return subject.Comparison{}, err
	}
	var differences []string
	baseEnd, candidateEnd := base.State(), candidate.State()
	for i, f := range p.Behaviour {
		ofBase := f
		if p.BaseBehaviour != nil {
			ofBase = p.BaseBehaviour[i]
		}
		if was, is := ofBase.Get(&baseEnd), f.Get(&candidateEnd); !was.Equal(is) {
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
	t := shown.Trace(nil, traces.Run)
	t.Summary = fmt.Sprintf("%s, with the change, %s.", when, strings.Join(differences, "; "))
	return subject.Comparison{Verdict: invariants.Violated, Trace: t}, nil
}
