package lockstep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A pairing is one model under two policies.
type pairing[S any] struct {
	policy *policy.Policy // the candidate
	// The candidate's actions must hold every choice that matters to either policy.
	// The base resolves each by its name, and has the same initial states.
	candidate, base model.Machine[S]
	// alike compares the behaviour fields. While it has held, the environment must
	// be able to do the same to both.
	alike     func(a, b *S) bool
	behaviour []model.Field[S]
	// together, if set, is false once the two differ in what another model judges.
	// Such a pair is neither compared nor followed further.
	together func(a, b *S) bool
	// byHandle lists the events that are one action to the candidate and another to the
	// base, because they speak of the pawn that each has bound.
	byHandle         [][2]string
	handlesMayDiffer func(a, b *S, before bool) bool
}

func (p *pairing[S]) parted(s *pair[S]) bool {
	return p.together != nil && !p.together(&s.Base, &s.Candidate)
}

func (p *pairing[S]) agrees(s *pair[S]) bool { return p.alike(&s.Base, &s.Candidate) || p.parted(s) }

type pair[S any] struct {
	Base, Candidate  S
	HandlesMayDiffer bool
}

// separator joins the candidate's action and the base's in the name of a pair's action.
const separator = " | "

// machine returns the machine that takes each step under both policies.
func (p *pairing[S]) machine() (model.Machine[pair[S]], error) {
	m := model.Machine[pair[S]]{Name: p.candidate.Name, Fields: []model.Field[pair[S]]{}}
	for i, s := range p.candidate.Init {
		m.Init = append(m.Init, pair[S]{Base: p.base.Init[i], Candidate: s})
	}
	for _, own := range p.candidate.Actions {
		theirs, ok := p.base.Resolve(own.Name)
		if !ok {
			return m, fmt.Errorf("the base has no action %q", own.Name)
		}
		if !slices.Contains(p.byHandle, [2]string{own.Name, own.Name}) {
			m.Actions = append(m.Actions, p.both(own, theirs))
		}
	}
	for _, names := range p.byHandle {
		own, _ := p.candidate.Resolve(names[0]) // the model has just named both
		theirs, _ := p.base.Resolve(names[1])
		both := p.both(own, theirs)
		possible := both.When
		both.When = func(s *pair[S]) bool {
			return (s.HandlesMayDiffer || names[0] == names[1]) && possible(s) && theirs.When(&s.Base)
		}
		m.Actions = append(m.Actions, both)
	}
	return m, nil
}

func (p *pairing[S]) both(own, theirs model.Action[S]) model.Action[pair[S]] {
	return model.Action[pair[S]]{
		Name: own.Name + separator + theirs.Name,
		When: func(s *pair[S]) bool { return own.When(&s.Candidate) && !p.parted(s) },
		Do: func(s *pair[S]) {
			if !theirs.When(&s.Base) {
				panic("it is possible under only one of two policies that have behaved alike")
			}
			theirs.Do(&s.Base)
			own.Do(&s.Candidate)
			s.HandlesMayDiffer = p.byHandle != nil && p.handlesMayDiffer(&s.Base, &s.Candidate, s.HandlesMayDiffer)
		},
	}
}

func (p *pairing[S]) compare(ctx context.Context, o explore.Options) (Outcome, error) {
	outcome := Outcome{Model: p.candidate.Name}
	m, err := p.machine()
	if err != nil {
		return outcome, err
	}
	for i, s := range m.Init {
		if !p.agrees(&s) {
			return p.tell(outcome, i, nil)
		}
	}
	alike := invariants.Step("alike", func(_ *pair[S], _ string, after *pair[S]) bool { return p.agrees(after) })
	o.FailFast = true
	r, err := explore.Check(ctx, m, []invariants.Property[pair[S]]{alike}, o)
	if err != nil {
		return outcome, err
	}
	outcome.States = r.States
	switch found := r.Properties[0]; {
	case found.Verdict == invariants.Violated:
		return p.tell(outcome, found.Trace.Init, found.Trace.Actions())
	case r.Failure != nil:
		return outcome, errors.New(r.Failure.Message)
	case found.Verdict == invariants.Error:
		return outcome, errors.New(found.Reason)
	case r.Verdict == invariants.Proved:
		outcome.Verdict = Alike
	default:
		outcome.Reason = r.Stopped
	}
	return outcome, nil
}

// tell plays a run under each policy by itself, and says how its ends differ.
func (p *pairing[S]) tell(outcome Outcome, init int, actions []string) (Outcome, error) {
	own, theirs := make([]string, len(actions)), make([]string, len(actions))
	for i, action := range actions {
		own[i], theirs[i], _ = strings.Cut(action, separator)
	}
	base, errBase := play(p.base, init, theirs)
	candidate, errCandidate := play(p.candidate, init, own)
	if err := errors.Join(errBase, errCandidate); err != nil {
		return outcome, err
	}
	was, is := base.State(), candidate.State()
	for _, f := range p.behaviour {
		if d := (Difference{f.Name, f.Get(&was), f.Get(&is)}); !d.Base.Equal(d.Candidate) {
			outcome.Differences = append(outcome.Differences, d)
		}
	}
	if outcome.Differences == nil {
		return outcome, fmt.Errorf("the run %q shows no difference when it is played again", actions)
	}
	t := candidate.Trace(nil, traces.Run)
	t.Origin, t.Summary = models.Origin(p.policy), summary(len(actions), outcome.Differences)
	outcome.Verdict, outcome.Trace = Different, t
	return outcome, nil
}

func play[S any](m model.Machine[S], init int, actions []string) (*traces.Player[S], error) {
	player, err := traces.Start(m, init)
	for i := 0; i < len(actions) && err == nil; i++ {
		err = player.Fire(actions[i])
	}
	return player, err
}

// summary reads "At the last step, with the change, scored is true instead of false."
func summary(steps int, differences []Difference) string {
	when := "At the last step"
	if steps == 0 {
		when = "From the start"
	}
	parts := make([]string, len(differences))
	for i, d := range differences {
		parts[i] = fmt.Sprintf("%s is %v instead of %v", d.Field, d.Candidate, d.Base)
	}
	return fmt.Sprintf("%s, with the change, %s.", when, strings.Join(parts, "; "))
}
