package source

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	machinemutant "github.com/latebrake-tools/modelcheck/internal/machine/mutant"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// quickWorld is one in which a complete search takes a moment.
var quickWorld = []string{"pawns=1", "callbacks=1"}

// narrowWorld has only runs that every other world has too.
var narrowWorld = append(slices.Clip(quickWorld), "late_placement=false", "late_recovery=false")

func (p Policy) Mutation() (*subject.Mutation, error) {
	m := &subject.Mutation{Quick: quickWorld, ErrorsKill: p.Features != nil}
	if p.Features != nil {
		m.Original, m.Unchanged = p.shortcutsWithFeatures()
		m.Narrow, m.QuickStates = map[string][]string{race.Name: narrowWorld}, 20_000
	} else {
		m.Shortcuts = p.Shortcuts()
	}
	for _, edit := range mutantsOf(p.Policy) {
		m.Mutants = append(m.Mutants, subject.Mutant{
			Name: edit.name, Key: edit.entry.Key, Value: edit.entry.Written(), At: edit.at,
			Build: func(overrides ...string) (subject.Editable, error) {
				return editable(compile(mutated(p.Policy, edit.entry), overrides))
			},
		})
	}
	for _, w := range p.Waivers {
		inherited := slices.ContainsFunc(p.Sources[1:], func(s policy.Source) bool { return s.Builtin && s.Name == w.At.File })
		m.Waivers = append(m.Waivers, subject.Waiver{Mutant: w.Mutant, Reason: w.Reason, At: w.At, Inherited: inherited})
	}
	return m, checkNames(p.Policy, m.Original)
}

// shortcutsWithFeatures returns the Original and the Unchanged of a [subject.Mutation].
func (p Policy) shortcutsWithFeatures() (*subject.Subject, func(string, subject.Editable) bool) {
	plan := compose.New(p.Policy)
	original := p.assembleWith(func() *compose.Plan { return plan }, p.race(race.Options{}), p.braking(braking.Options{}))
	var retraced sync.Map // by mutant, from its race until its brakes are asked about
	return original, func(model string, mutant subject.Editable) bool {
		edited := mutant.(Policy).Policy
		if model != race.Name {
			_, withBrakes := retraced.LoadAndDelete(edited)
			return withBrakes || newPairing(p.Policy, edited).sameBraking()
		}
		core := plan.Searched()
		if core == nil {
			return false
		}
		same, withBrakes := core.RetracesFeatures(edited)
		if withBrakes {
			retraced.Store(edited, true)
		}
		return same
	}
}

// mutated returns p with another entry. It has features if p has, even if the edit removes the last.
func mutated(p *policy.Policy, e policy.Entry) policy.Document {
	d := p.With(e)
	d.Dialect.Typed = d.Dialect.Typed || p.Features != nil
	return d
}

// A mutant is a policy with one small edit.
type mutant struct {
	// name says which edit, in words that stay the same when other lines change.
	// A waiver uses it as its key.
	name  string
	at    model.Span
	entry policy.Entry // replaces the policy's own
}

// mutantsOf returns every mutant of p, in the order of its file. What judges the
// policy is left alone: assumptions, the world, watches, promises, denials and waivers.
func mutantsOf(p *policy.Policy) []mutant {
	var all []mutant
	ofFeatures := featureMutants(p)
	for _, e := range p.Entries {
		var found []mutant
		switch table, name := e.Split(); {
		case p.Features != nil && slices.ContainsFunc(lang.PolicyTables(), func(t lang.MachineTable) bool { return t.Name == table }):
			all = append(all, ofFeatures[e.Key]...)
		case table == policy.GateTable:
			found = ofGate(e, p.Gates[slices.IndexFunc(p.Gates, func(g *policy.Gate) bool { return g.Name == name })])
		case table == policy.HandlerTable:
			found = ofHandler(e, p.Handlers[slices.IndexFunc(p.Handlers, func(h *policy.Handler) bool { return h.Name == name })])
		case describesWorld(e):
		case e.Value.Kind == tomldoc.Number:
			found = ofNumber(e)
		case e.Value.Kind == tomldoc.List:
			found = drops(e)
		}
		all = append(all, named(e, found)...)
	}
	return all
}

// featureMutants returns those of each gate and handler of a policy with features, which are edited as a machine's are.
func featureMutants(p *policy.Policy) map[string][]mutant {
	if p.Features == nil {
		return nil
	}
	byKey := map[string][]mutant{}
	for _, m := range machinemutant.Distinct(p.Features.Machine, p.Entries, func(edited lang.Entry) (*lang.Machine, error) {
		q, err := policy.Compile(mutated(p, edited))
		if err != nil {
			return nil, err
		}
		return q.Features.Machine, nil
	}) {
		byKey[m.Entry.Key] = append(byKey[m.Entry.Key], mutant{m.Name, m.At, m.Entry})
	}
	return byKey
}

// named puts the entry's key before each name, and numbers those that repeat. It
// leaves out an edit that changes nothing or that an earlier one already makes.
func named(e policy.Entry, found []mutant) []mutant {
	var kept []mutant
	made, uses := map[string]bool{e.Written(): true}, map[string]int{}
	for _, m := range found {
		if made[m.entry.Written()] {
			continue
		}
		made[m.entry.Written()] = true
		uses[m.name]++
		if uses[m.name] > 1 {
			m.name += fmt.Sprintf(" (%d)", uses[m.name])
		}
		m.name = e.Key + ": " + m.name
		kept = append(kept, m)
	}
	return kept
}

func ofGate(e policy.Entry, g *policy.Gate) []mutant {
	var all []mutant
	for _, edit := range conditionEdits(g.Expr) {
		edited := e
		edited.Value.Text = tomldoc.Placed(edit.result.String(), e.Value.Text.Span())
		all = append(all, mutant{edit.name, edit.at, edited})
	}
	return all
}

func ofHandler(e policy.Entry, h *policy.Handler) []mutant {
	all := drops(e)
	for i, step := range h.Steps {
		if i > 0 {
			swapped := withItems(e)
			items := swapped.Value.Items
			items[i-1], items[i] = items[i], items[i-1]
			all = append(all, mutant{fmt.Sprintf("swap %s and %s", words(items[i]), words(items[i-1])), step.Text.Span(), swapped})
		}
		if step.When == nil {
			continue
		}
		lead := step.Action + " if "
		if step.Op == policy.Require {
			lead = step.Action + " "
		}
		for _, edit := range conditionEdits(step.When) {
			if step.Op == policy.Require && edit.result.String() == "true" {
				continue // that is dropping the step
			}
			edited := withItems(e)
			edited.Value.Items[i].Text = tomldoc.Placed(lead+edit.result.String(), step.Text.Span())
			all = append(all, mutant{edit.name + " in " + step.Action, edit.at, edited})
		}
	}
	return all
}

// drops returns a list without each of its items in turn.
func drops(e policy.Entry) []mutant {
	var all []mutant
	for i, item := range e.Value.Items {
		shorter := withItems(e)
		shorter.Value.Items = slices.Delete(shorter.Value.Items, i, i+1)
		all = append(all, mutant{"drop " + words(item), item.Text.Span(), shorter})
	}
	return all
}

// withItems returns e with a list of its own.
func withItems(e policy.Entry) policy.Entry {
	e.Value.Items = slices.Clone(e.Value.Items)
	return e
}

func words(item policy.Value) string { return strings.Join(strings.Fields(item.Text.String()), " ") }

// nudge is the share by which a number is raised and lowered. A count moves by one.
const nudge = 0.01

func ofNumber(e policy.Entry) []mutant {
	settings := policy.Vocabulary().Settings
	setting := settings[slices.IndexFunc(settings, func(s policy.Setting) bool { return s.Key == e.Key })]
	by := math.Abs(e.Value.Number) * nudge
	if setting.Whole {
		by = 1
	} else if by == 0 {
		by = nudge
	}
	var all []mutant
	for i, to := range []float64{e.Value.Number + by, e.Value.Number - by} {
		edited := e
		edited.Value.Number = min(max(rounded(to), setting.Min), setting.Max)
		all = append(all, mutant{[]string{"raise", "lower"}[i], e.Value.At, edited})
	}
	return all
}

// rounded drops the digits that only arithmetic added.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64) // it was just formatted
	return x
}

// A conditionEdit is an expression with one condition dropped or negated.
type conditionEdit struct {
	name   string
	at     model.Span
	result *policy.Expr // only its String means anything
}

// conditionEdits drops and negates each condition of e. An operand of && or || is
// dropped by leaving it out, a function's argument by fixing its value, and an
// expression of one condition by making it true.
func conditionEdits(e *policy.Expr) []conditionEdit {
	edits := editsWithin(e)
	if e.Kind != policy.AndExpr && e.Kind != policy.OrExpr {
		edits = slices.Insert(edits, 0, conditionEdit{"drop " + e.String(), e.Text.Span(), constant("true")})
	}
	return edits
}

func editsWithin(e *policy.Expr) []conditionEdit {
	var edits []conditionEdit
	add := func(name string, part, result *policy.Expr) {
		edits = append(edits, conditionEdit{name, part.Text.Span(), result})
	}
	switch e.Kind {
	case policy.NotExpr:
		add("negate "+e.String(), e, e.Args[0])
		if len(e.Args[0].Args) == 0 {
			return edits
		}
	case policy.AndExpr, policy.OrExpr:
	default:
		add("negate "+label(e), e, &policy.Expr{Kind: policy.NotExpr, Args: []*policy.Expr{e}})
	}
	for i, arg := range e.Args {
		switch {
		case arg.Kind == policy.ConstExpr:
		case e.Kind == policy.AndExpr || e.Kind == policy.OrExpr:
			if arg.Kind != e.Kind { // otherwise it is the rest of the same chain
				add("drop "+label(arg), arg, e.Args[1-i])
			}
		case e.Kind == policy.CallExpr:
			for _, value := range []string{"true", "false"} {
				add("fix "+label(arg)+" at "+value, arg, replaced(e, i, constant(value)))
			}
		}
		for _, inner := range editsWithin(arg) {
			inner.result = replaced(e, i, inner.result)
			edits = append(edits, inner)
		}
	}
	return edits
}

// label names a condition briefly.
func label(e *policy.Expr) string {
	if e.Kind == policy.CallExpr {
		return e.Name + "()"
	}
	return e.String()
}

func constant(value string) *policy.Expr { return &policy.Expr{Kind: policy.ConstExpr, Name: value} }

func replaced(e *policy.Expr, i int, arg *policy.Expr) *policy.Expr {
	args := slices.Clone(e.Args)
	args[i] = arg
	return &policy.Expr{Kind: e.Kind, Name: e.Name, Args: args}
}
