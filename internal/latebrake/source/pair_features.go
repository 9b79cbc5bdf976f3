package source

// This file compares two policies of which at least one has features. Each keeps its own events,
// calls and watches, since one's need not make sense in the other.
//
// Only what the change can affect is searched. An output is left out if all that bears on it is the
// same in both. The rest are searched in groups, each with the game and with no memory that it
// does not need, so features that do not affect each other add to the work and do not multiply it.

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/influence"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/internal/machine/product"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/lockstep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

// A pairing has the base and the candidate, both as policies with features.
type pairing struct {
	sides  [2]*policy.Policy
	graphs [2]*influence.Graph
	forms  [2]*meaning.Form
}

func newPairing(base, candidate *policy.Policy) *pairing {
	p := &pairing{sides: [2]*policy.Policy{base, candidate}}
	for side, each := range p.sides {
		p.graphs[side], p.forms[side] = influence.Of(each), meaning.Of(each.Features.Machine)
	}
	return p
}

func undecidedSince(format string, args ...any) subject.Comparison {
	return subject.Comparison{Verdict: invariants.Undecided, Stopped: fmt.Sprintf(format, args...)}
}

func compareFeatures(ctx context.Context, base, candidate *policy.Policy, name string, o explore.Options) (compared subject.Comparison, err error) {
	c := diff.Compare(base, candidate)
	switch {
	case c.Base().Features == nil || c.Candidate().Features == nil:
		return undecidedSince("the policy with no features is not valid in format 2"), nil
	case c.SameRules():
		return subject.Comparison{Verdict: invariants.Proved}, nil
	}
	p := newPairing(c.Base(), c.Candidate())
	if name == race.Name {
		compared, err = p.compareRace(ctx, candidate, o)
	} else {
		compared, err = p.compareBraking(ctx, o)
	}
	if why := p.incomparable(); compared.Verdict == invariants.Proved && why != "" {
		return undecidedSince("%s", why), err
	}
	return compared, err
}

// incomparable says why a search that finds no difference shows nothing, or returns "".
func (p *pairing) incomparable() string {
	old, new := p.sides[0].Features.Machine, p.sides[1].Features.Machine
	for _, was := range old.Calls {
		if slices.ContainsFunc(new.Calls, func(is *lang.Call) bool {
			return is.Name == was.Name && (is.Late != was.Late || !slices.Equal(is.Outcomes.Values, was.Outcomes.Values))
		}) {
			return was.Key() + " has other answers"
		}
	}
	for _, g := range old.Gates {
		if _, kept := p.sides[1].Find(policy.GateTable + "." + g.Name); !g.Read && !kept {
			return policy.GateTable + "." + g.Name + " is removed, so what it showed cannot be compared"
		}
	}
	return ""
}

// same reports whether all that bears on some roots is the same in both.
func (p *pairing) same(roots func(side int) meaning.Roots) bool {
	return p.graphs[0].Sum(roots(0)) == p.graphs[1].Sum(roots(1))
}

func (p *pairing) sameRace() bool {
	return p.same(func(side int) meaning.Roots { return p.graphs[side].Race() })
}

func (p *pairing) sameBraking() bool {
	return *p.sides[0].Braking() == *p.sides[1].Braking() && p.same(func(side int) meaning.Roots {
		roots, kept := p.graphs[side].Game(), game.BrakingCone(p.sides[side])
		// The cone also has the events that a watch notices although they do nothing.
		roots.Happenings = slices.DeleteFunc(influence.Names(p.sides[side]), func(name string) bool { return !kept.HasHappening(name) })
		return roots
	})
}

// An output is the name of a variable or a gate, or else that of an event or a call.
type output struct {
	name      string
	happening bool
}

// outputs returns what can be seen of either design from outside, beside the game. Truth follows from those.
func (p *pairing) outputs() (all []output) {
	add := func(o output) {
		if !slices.Contains(all, o) {
			all = append(all, o)
		}
	}
	for side, each := range p.sides {
		m := each.Features.Machine
		variables, gates := meaning.Outputs(m)
		for _, v := range variables {
			isInput := v.Table == lang.StateTable && p.value(1-side, v.Name) != nil
			if (v.ByDesign != nil || v.Builtin || isInput) && p.value(side, v.Name) != nil {
				add(output{name: v.Name})
			}
		}
		for _, g := range gates {
			if other := p.value(1-side, g.Name); !slices.Contains(m.Host.Gates, g) && g.Expr.OfView() && other != nil && other.OfView() {
				add(output{name: g.Name})
			}
		}
		for _, name := range influence.Names(each) {
			add(output{name, true})
		}
	}
	return all
}

// value returns the expression of one side's variable or gate, or nil.
func (p *pairing) value(side int, name string) *lang.Expr {
	if e, err := p.sides[side].Features.Machine.Query(name); err == nil && (e.Kind == lang.FactExpr || e.Kind == lang.GateExpr) {
		return e
	}
	return nil
}

func (p *pairing) touched(o output) bool {
	return !p.same(func(side int) meaning.Roots {
		if o.happening {
			return meaning.Roots{Happenings: []string{o.name}}
		}
		return meaning.Roots{Reads: []*lang.Expr{p.value(side, o.name)}}
	}) || !o.happening && p.meaningOf(0, o.name) != p.meaningOf(1, o.name)
}

// meaningOf returns that of a gate, and zero for any other name.
func (p *pairing) meaningOf(side int, name string) meaning.Sum {
	return p.forms[side].Parts[meaning.Part{Key: policy.GateTable + "." + name}]
}

// A group is one search of the race.
type group struct {
	outputs []output
	cones   [2]*cone.Cone
	memory  map[string]bool // the variables and the late calls that either cone keeps between steps
}

func (p *pairing) groupOf(outputs []output) *group {
	g := &group{outputs: outputs, memory: map[string]bool{}}
	for side, each := range p.sides {
		var roots cone.Roots
		var names []string
		for _, o := range outputs {
			if o.happening {
				names = append(names, o.name)
			} else {
				roots.Reads = append(roots.Reads, p.value(side, o.name))
			}
		}
		g.cones[side] = game.RaceCone(each).With(roots).With(influence.Happenings(each, func(name string) bool { return slices.Contains(names, name) }))
	}
	g.cones = influence.Together(p.sides, g.cones)
	for side, each := range p.sides {
		for _, v := range each.Features.Machine.Variables {
			if v.Table != lang.EffectTable && g.cones[side].HasVariable(v) {
				g.memory[v.Key()] = true
			}
		}
		for _, call := range each.Features.Machine.Calls {
			if call.Late && g.cones[side].HasHappening(call.Name) {
				g.memory[call.Key()] = true
			}
		}
	}
	return g
}

func (g *group) remembers(other *group) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(other.memory)), func(key string) bool { return !g.memory[key] })
}

// groups returns those of all that the change touches, the smallest first.
func (p *pairing) groups() (all []*group) {
	var single []*group
	if !p.sameRace() {
		single = append(single, p.groupOf(nil))
	}
	for _, o := range p.outputs() {
		if p.touched(o) {
			single = append(single, p.groupOf([]output{o}))
		}
	}
	slices.SortStableFunc(single, func(a, b *group) int { return len(b.memory) - len(a.memory) })
	for _, g := range single {
		if i := slices.IndexFunc(all, func(other *group) bool { return other.remembers(g) }); i >= 0 {
			all[i] = p.groupOf(slices.Concat(all[i].outputs, g.outputs))
		} else {
			all = append(all, g)
		}
	}
	slices.Reverse(all)
	return all
}

// glance is how many states of each group are searched first, since most differences lie near the start.
const glance = 20_000

// compareRace plays a difference on the candidate as it is written.
func (p *pairing) compareRace(ctx context.Context, written *policy.Policy, o explore.Options) (subject.Comparison, error) {
	var pairs []*lockstep.Pair[race.State]
	whole := race.New(written, race.Options{}).Machine()
	for _, g := range p.groups() {
		pair, why := p.racePair(g)
		if pair == nil {
			return undecidedSince("%s", why), nil
		}
		pair.Shown, pairs = &whole, append(pairs, pair)
	}
	if o.MaxStates == 0 || o.MaxStates > glance {
		brief := o
		brief.MaxStates = glance
		compared, err := shortestOf(ctx, pairs, brief, o)
		if err != nil || compared.Verdict != invariants.Undecided {
			return compared, err
		} else if p.alikeByCores(ctx, o) {
			return subject.Comparison{Verdict: invariants.Proved}, nil
		}
	}
	return shortestOf(ctx, pairs, o, o)
}

// shortestOf searches each pair under first until one differs. It then searches the others under
// rest, for a shorter run.
func shortestOf(ctx context.Context, pairs []*lockstep.Pair[race.State], first, rest explore.Options) (subject.Comparison, error) {
	best := subject.Comparison{Verdict: invariants.Proved}
	for i, pair := range pairs {
		compared, err := pair.Compare(ctx, first)
		if err != nil {
			return compared, err
		} else if compared.Verdict != invariants.Proved {
			best = compared
		}
		if best.Trace == nil {
			continue
		}
		for _, other := range slices.Concat(pairs[:i], pairs[i+1:]) {
			if len(best.Trace.Steps) == 0 {
				break
			}
			rest.MaxDepth = max(1, len(best.Trace.Steps)-1)
			if compared, err := other.Compare(ctx, rest); err == nil && compared.Trace != nil && len(compared.Trace.Steps) < len(best.Trace.Steps) {
				best = compared
			}
		}
		break
	}
	return best, nil
}

// racePair returns the pair of one group, or else why there is none.
func (p *pairing) racePair(g *group) (*lockstep.Pair[race.State], string) {
	var parts [2]*policy.Policy
	for side, each := range p.sides {
		parts[side], _ = game.Restricted(each, g.cones[side]) // it has no observers
	}
	return pairOfParts(parts, g.outputs)
}

func pairOfParts(parts [2]*policy.Policy, outputs []output) (*lockstep.Pair[race.State], string) {
	lead := race.New(parts[1], race.Options{Beside: parts[0]})
	beside := lead.Beside()
	var names []string
	for _, o := range outputs {
		if !o.happening {
			names = append(names, o.name)
		}
	}
	own := race.NewOwnBehaviour(beside, lead, names)
	fields := own.Fields()
	pair := &lockstep.Pair[race.State]{
		Candidate: lead.Machine(), Base: beside.Machine(), Partial: true,
		Behaviour: fields[1], BaseBehaviour: fields[0], Alike: own.Alike,
		Relative: byHandle(lead.ByHandle()), MayDiverge: race.HandlesMayDiffer,
	}
	if !pairStarts(pair, parts, func(s *race.State) (bool, packed.Memory) { return s.CircuitReady, s.Own }) {
		return nil, otherStarts
	}
	return pair, ""
}

const otherStarts = "a variable that starts at any value has other values"

// pairStarts pairs the initial states that agree in the circuit, and in each variable that both parts
// start at any value. To behave alike is transitive, so one partner for each state is enough.
func pairStarts[S any](pair *lockstep.Pair[S], parts [2]*policy.Policy, of func(*S) (ready bool, own packed.Memory)) bool {
	var keys [2][]string
	for side, m := range []model.Machine[S]{pair.Base, pair.Candidate} {
		f, other := parts[side].Features, parts[1-side].Features
		for i := range m.Init {
			ready, own := of(&m.Init[i])
			values := map[string]string{}
			for _, v := range f.Machine.Variables {
				isFree := func(f *policy.Features) func(*lang.Variable) bool {
					return func(w *lang.Variable) bool {
						return w.Name == v.Name && f.Cone.HasVariable(w) && meaning.StartsAnywhere(w.Start)
					}
				}
				if isFree(f)(v) && slices.ContainsFunc(other.Machine.Variables, isFree(other)) {
					values[v.Name] = product.Canonical(f.Value(v, f.Words(own))).String()
				}
			}
			keys[side] = append(keys[side], fmt.Sprint(ready, values))
		}
	}
	paired := map[[2]int]bool{}
	for _, side := range []int{1, 0} {
		firsts := map[string]int{}
		for i, key := range slices.Backward(keys[1-side]) {
			firsts[key] = i
		}
		for i, key := range keys[side] {
			var start [2]int
			partner, found := firsts[key]
			if start[side], start[1-side] = i, partner; !found {
				return false
			} else if !paired[start] {
				paired[start], pair.Starts = true, append(pair.Starts, start)
			}
		}
	}
	return true
}

// compareBraking leaves to the race each event, call and run-time error that only one of the two has.
func (p *pairing) compareBraking(ctx context.Context, o explore.Options) (subject.Comparison, error) {
	if p.sameBraking() {
		return subject.Comparison{Verdict: invariants.Proved}, nil
	}
	lead, beside := braking.New(p.sides[1], braking.Options{Beside: p.sides[0]}), braking.New(p.sides[0], braking.Options{Beside: p.sides[1]})
	if lead.TooManyGuesses() {
		return undecidedSince("together, the two read too much ground truth for the braking model"), nil
	}
	pair := pairOfBrakes(beside, lead)
	pair.Partial = true
	if !pairStarts(pair, [2]*policy.Policy{beside.Policy(), lead.Policy()}, func(s *braking.State) (bool, packed.Memory) { return s.CircuitReady, s.Own }) {
		return undecidedSince(otherStarts), nil
	}
	return pair.Compare(ctx, o)
}
