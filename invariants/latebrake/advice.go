package latebrake

// This file words the [denials] entry that would make a refusal to serve the player a deliberate one.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// AdviseRace returns the denial to declare, if the path shows the player denied something that
// is owed. For any other path it returns nil.
func AdviseRace(m *race.Model, path model.Path[race.State]) *model.Advice {
	end := &path.States[len(path.Actions)]
	if path.Property != "authority-is-granted" || end.Effects.Event == race.Restart && end.MenuOpen {
		return nil
	}
	p, x := m.Policy(), lastStepOf(withFeatures(m, path))
	denied, must := x.withheld()
	text := "If the player is meant to be stopped here, say so: a deliberate denial belongs in [denials]."
	if d := x.denialOf(denied); d != nil {
		text += fmt.Sprintf(" %s does not cover this, since %s is false here. Widen its may, or add another.", d.Key(), d.May.Written())
	}
	name, read := "NAME", x.variablesOf(must)
	switch {
	case read == nil:
		must, text = "EXPR", text+" Give it a name, and as EXPR the condition under which it applies."
	case slices.ContainsFunc(read, func(v *lang.Variable) bool { return v.ByDesign != nil }):
		text += " The condition below trusts the design's own variable; to check that too, state it in [truth] that a [watch] keeps."
		fallthrough
	default:
		name = "while-" + strings.ReplaceAll(strings.ToLower(read[0].Name), "_", "-")
		for n, stem := 2, name; x.ownProperty(name) != nil; n++ {
			name = fmt.Sprint(stem, "-", n)
		}
	}
	if file := p.Sources; len(file) > 0 && file[0].Builtin {
		text += " Write it in a file with format = 2 that extends this one."
	} else if len(file) > 0 && !statesFormat2(file[0].Text) {
		text += " The file then needs format = 2, on its first line."
	}
	var words []string
	for _, gate := range denied {
		words = append(words, strconv.Quote(gate.String()))
	}
	return &model.Advice{Text: text, Lines: []string{
		"[" + policy.DenialTable + "." + name + "]", "denies = [" + strings.Join(words, ", ") + "]", "must = " + strconv.Quote(must),
	}}
}

func statesFormat2(text string) bool {
	entries, _ := tomldoc.Parse("", text) // it has been loaded
	for _, e := range entries {
		if len(e.Path) == 1 && e.Path[0].String() == "format" {
			return e.Value.Number == policy.NewestFormat
		}
	}
	return false
}

// withFeatures returns the same run under the policy as format 2 compiles it, since only that form
// can be asked for the grounds of a condition. It returns m and path if that is past a limit.
func withFeatures(m *race.Model, path model.Path[race.State]) (*race.Model, model.Path[race.State]) {
	if m.Policy().Features != nil {
		return m, path
	}
	d := m.Policy().Document
	d.Dialect.Typed = true
	p, err := policy.Compile(d)
	if err != nil {
		return m, path
	}
	typed := race.New(p, race.Options{})
	machine := typed.Machine()
	s := machine.Init[slices.IndexFunc(machine.Init, func(s state) bool { return s.CircuitReady == path.States[0].CircuitReady })]
	path.States = []state{s}
	for _, name := range path.Actions {
		action, _ := machine.Resolve(name) // the two have the same actions
		s.Effects = race.Effects{}
		action.Do(&s)
		path.States = append(path.States, s)
	}
	return typed, path
}

// withheld returns what the last step denied, and all else that is shut for the same reason.
// That reason is a condition, or is empty if none is known.
func (x *lastStep) withheld() (denied []policy.Output, must string) {
	s := x.before
	if x.e.Event == race.Restart {
		s = x.after
	}
	first, must := x.firstWithheld(s)
	for _, gate := range deniable {
		if shut, ground := x.shutBy(gate, s); gate == first || shut && ground == must && !game.Waived(x.policy, s.Own).Open(gate) {
			denied = append(denied, gate)
		}
	}
	return denied, must
}

func (x *lastStep) firstWithheld(s *state) (gate policy.Output, ground string) {
	var by policy.Op
	switch shut := owedGates(x.policy, s) &^ s.Gates; {
	case recoveryDenied(x.policy, x.before, x.e) && x.e.Event == race.Recover:
		gate, by = policy.RecoverGate, policy.MoveToLanding
	case recoveryDenied(x.policy, x.before, x.e):
		gate, by = policy.RivalGate, policy.MoveRival
	case shut != 0:
		gate = deniable[slices.IndexFunc(deniable, shut.Open)]
	case x.e.Neutralised:
		gate, by = policy.MotorGate, policy.Neutralise
	case !x.e.ClockRan && owedGates(x.policy, s).Open(policy.ClockGate):
		gate = policy.ClockGate
	default:
		gate = policy.CheckpointGate
	}
	if shut, ground := x.shutBy(gate, s); shut {
		return gate, ground
	}
	for _, v := range x.passage.Steps {
		if v.Step.Op == by || v.Fate == game.Stopped && by != policy.Neutralise || v.Step.Op == policy.SwitchTo && v.Fate == game.Ran {
			ground = cmp.Or(ground, v.Ground())
		}
	}
	return gate, ground
}

// shutBy reports whether a gate is shut in s, and on what ground. A crossing needs two, and is
// taken to follow a good sample.
func (x *lastStep) shutBy(gate policy.Output, s *state) (shut bool, ground string) {
	f := x.policy.Features
	if f == nil {
		return gate != policy.CheckpointGate && !s.Gates.Open(gate), ""
	}
	if gate == policy.CheckpointGate && !s.Gates.Open(policy.SampleGate) {
		gate = policy.SampleGate
	}
	facts := race.Reader(policy.Facts{})(s)
	for _, sample := range []policy.Fact{policy.SampleSamePawn, policy.SampleSameRevision, policy.SampleSameEpoch} {
		facts.Add(sample, true)
	}
	v, e := f.ViewOf(0, s.Own, 0, facts), f.Machine.Host.Gates[gate].Expr
	if open, _ := v.Value(e); open.Bool { // with a fault it counts as shut
		return false, ""
	}
	return true, narrate.Ground(v, e)
}

// denialOf returns one of the policy's that lists all of those, or nil.
func (x *lastStep) denialOf(denied []policy.Output) *lang.Denial {
	if x.policy.Features == nil {
		return nil
	}
	for _, d := range x.policy.Features.Machine.Host.Denials {
		lists := !slices.ContainsFunc(denied, func(gate policy.Output) bool { return d.Denies>>slices.Index(deniable, gate)&1 == 0 })
		if lists && len(denied) > 1 || d.Denies == 1<<slices.Index(deniable, denied[0]) && len(denied) == 1 {
			return d
		}
	}
	return nil
}

// variablesOf returns those that a condition reads, or nil if it cannot stand as a denial's must.
func (x *lastStep) variablesOf(condition string) (read []*lang.Variable) {
	if x.policy.Features == nil {
		return nil
	}
	e, err := x.policy.Features.Machine.Query(condition)
	if err != nil || e.OnStep() || environment.LocalRead(e) != nil {
		return nil
	}
	lang.InspectReads(func(e *lang.Expr) { read = append(read, e.Variable) }, e)
	return read
}
