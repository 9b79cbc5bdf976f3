package source

// This file shows that two policies with features behave alike by a search of their cores alone. All
// else is an observer, which takes only a few values from each state and step of the core (package
// compose). If it is written alike in both, and is handed the same values, it does the same.

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/influence"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// alikeByCores is false where it cannot tell.
func (p *pairing) alikeByCores(ctx context.Context, o explore.Options) bool {
	cores := p.groupOf(nil).cones
	var parts [2]*policy.Policy
	var written [2][]string
	for side, each := range p.sides {
		var err error
		rest := withAllOutputs(each, cores[side])
		if parts[side], err = game.Restricted(each, cores[side], rest); err != nil {
			return false
		}
		written[side] = observerAsWritten(each, cores[side], rest)
	}
	if !slices.Equal(written[0], written[1]) {
		return false
	}
	var shown []output
	for _, out := range p.outputs() {
		switch e := p.value(1, out.name); {
		case out.happening:
		case cores[1].Knows(e):
			shown = append(shown, out)
		case e.Kind == lang.GateExpr && p.touched(out): // nothing records what that takes from the core
			return false
		}
	}
	pair, _ := pairOfParts(parts, shown)
	if pair == nil {
		return false
	}
	was, is, alike := parts[0].Features, parts[1].Features, pair.Alike
	pair.Alike = func(a, b *race.State) bool {
		return alike(a, b) && bytes.Equal(was.Colour(a.Own, 0), is.Colour(b.Own, 0)) &&
			(a.Effects.Own == 0 || bytes.Equal(was.Label(a.Effects.Own, 0), is.Label(b.Effects.Own, 0)))
	}
	compared, err := pair.Compare(ctx, o)
	return err == nil && compared.Verdict == invariants.Proved
}

// withAllOutputs returns the cone of the core, and of all p's variables, events and calls.
func withAllOutputs(p *policy.Policy, core *cone.Cone) *cone.Cone {
	m := p.Features.Machine
	roots := cone.Roots{Events: m.Events, Calls: m.Calls}
	for _, list := range m.Procedures() {
		for i := range list.Steps {
			if list.Steps[i].Place != nil {
				roots.Steps = append(roots.Steps, &list.Steps[i])
			}
		}
	}
	return core.With(roots)
}

// observerAsWritten returns all the text that decides what the observer makes of the core's values.
func observerAsWritten(p *policy.Policy, core, observer *cone.Cone) (text []string) {
	add := func(words ...any) { text = append(text, fmt.Sprintf("%#v", words)) }
	m := p.Features.Machine
	for _, e := range p.Entries {
		switch table, _ := e.Split(); table {
		case policy.LatchTable, lang.ConstantTable, lang.TypeTable, lang.StateTable, lang.TruthTable, lang.EffectTable, lang.EventTable, lang.CallTable:
			add(e.Key, e.Written())
		}
	}
	for _, v := range m.Variables {
		add(v.Name, core.HasVariable(v))
	}
	for _, name := range influence.Names(p) {
		add(name, core.HasHappening(name))
	}
	for _, g := range m.Gates {
		if !core.Knows(g.Expr) {
			add(g.Name, g.Expr.Written())
		}
	}
	for _, site := range cone.Sites(core, observer) {
		add(site.List.Key, site.Step.Text.Collapsed())
	}
	return text
}
