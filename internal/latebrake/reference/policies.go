package reference

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/policy"
)

// An Editor makes random edits to a policy. Each leaves one that compiles.
type Editor struct {
	// Policy is the policy so far, and Text the file that gives it.
	Policy *policy.Policy
	Text   string

	random  *rand.Rand
	base    string
	entries []string // "key = value"
}

// NewEditor starts from a built-in policy, with lines of the form "key = value" on top.
func NewEditor(random *rand.Rand, base string, lines ...string) *Editor {
	e := &Editor{random: random, base: base}
	e.Set(lines...)
	return e
}

// Set adds or replaces lines of the form "key = value", which must compile.
func (e *Editor) Set(lines ...string) {
	if err := e.set(lines...); err != nil {
		panic(err)
	}
}

// RandomPolicy returns a sound built-in policy in a random world, with latches and
// invariants of its own and edits in several places.
func RandomPolicy(random *rand.Rand) *Editor {
	e := NewEditor(random, oneOf(random, policy.Default, policy.Default, "deferred-recovery", "v0.5.52"),
		"latches = "+oneOf(random, `["x"]`, `["x", "y"]`),
		fmt.Sprint("assume.pawns = ", oneOf(random, 1, 2, 2, 3)), fmt.Sprint("assume.callbacks = ", oneOf(random, 1, 2, 2, 3)),
		fmt.Sprint("assume.late_placement = ", random.IntN(4) > 0), fmt.Sprint("assume.late_recovery = ", random.IntN(3) > 0))
	if random.IntN(2) == 0 { // or few walks would brake for long enough to see fade
		e.Set("heat.gain = 1.5", "promises.heat_gain = 1.5")
	}
	if random.IntN(3) == 0 { // or the race model would forget dead pawns' addresses
		e.Set(`invariants.address = "same_address || !same_pawn"`)
	}
	for range 2 + random.IntN(oneOf(random, 4, 16)) {
		e.Edit()
	}
	if random.IntN(2) == 0 {
		e.Scatter()
	}
	for i := range random.IntN(4) {
		e.retry(func() []string { return []string{fmt.Sprintf("invariants.own%d = %q", i, e.invariant())} })
	}
	return e
}

// Edit changes one handler, gate or number.
func (e *Editor) Edit() {
	e.retry(oneOf(e.random, e.editHandler, e.editHandler, e.editHandler, e.editHandler, e.editHandler, e.editGate, e.editGate, e.editNumber))
}

// Scatter adds one step to the start or the end of about half of the handlers that can take it.
func (e *Editor) Scatter() {
	step := e.step(e.Policy.On(policy.OnPauseKey))
	for event := range policy.OnCarDriven {
		if h := e.Policy.On(event); e.random.IntN(2) == 0 {
			steps := slices.Insert(stepsOf(h), oneOf(e.random, 0, len(h.Steps)), step)
			_ = e.set("on." + h.Name + " = " + list(steps)) // a step out of place is left out
		}
	}
}

func stepsOf(h *policy.Handler) []string {
	var steps []string
	for _, step := range h.Steps {
		steps = append(steps, step.Text.String())
	}
	return steps
}

// retry draws lines until the policy compiles with them, which spares the drawing
// from knowing where each step and fact may stand.
func (e *Editor) retry(draw func() []string) {
	for e.set(draw()...) != nil {
	}
}

func (e *Editor) set(lines ...string) error {
	key := func(line string) string { return strings.Fields(line)[0] }
	entries := slices.DeleteFunc(slices.Clone(e.entries), func(old string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return key(line) == key(old) })
	})
	entries = append(entries, lines...)
	text := fmt.Sprintf("extends = %q\n%s\n", e.base, strings.Join(entries, "\n"))
	p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "random.toml")
	if err == nil {
		e.Policy, e.Text, e.entries = p, text, entries
	}
	return err
}

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = fmt.Sprintf("%q", item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (e *Editor) editHandler() []string {
	h := oneOf(e.random, e.Policy.Handlers...)
	if e.random.IntN(3) == 0 { // most of the models' cleverness is about these
		h = e.Policy.On(oneOf(e.random, policy.OnRestart, policy.OnPlacementResult, policy.OnRecover, policy.OnRecoveryResult))
	}
	steps := stepsOf(h)
	at, other := e.random.IntN(len(steps)+1), e.random.IntN(len(steps)+1)
	switch kind := e.random.IntN(8); {
	case at == len(steps) || kind > 3:
		steps = slices.Insert(steps, at, e.step(h))
	case kind == 0:
		steps = slices.Delete(steps, at, at+1)
	case kind == 1 || other == len(steps):
		steps[at] = h.Steps[at].Action + " if " + e.condition(h.Name)
	case kind == 2:
		steps = slices.Insert(steps, other, steps[at])
	default:
		steps[at], steps[other] = steps[other], steps[at]
	}
	return []string{"on." + h.Name + " = " + list(steps)}
}

func (e *Editor) step(h *policy.Handler) string {
	step := oneOf(e.random, words.Steps...).Name
	switch e.random.IntN(6) {
	case 0, 1:
		step = oneOf(e.random, "set LATCH", "set LATCH", "clear LATCH")
	case 2:
		step = oneOf(e.random, "stage_fee", "commit_staged", "settle_fee", "charge_fee", "neutralise")
	}
	if step != "require EXPR" && e.random.IntN(2) == 0 {
		step += " if EXPR"
	}
	return strings.NewReplacer("LATCH", oneOf(e.random, e.Policy.Latches...), "EXPR", e.condition(h.Name),
		"HANDLER", oneOf(e.random, e.Policy.Handlers...).Name).Replace(step)
}

func (e *Editor) editGate() []string {
	gate := oneOf(e.random, e.Policy.Gates...)
	shape := oneOf(e.random, "(OLD) && (NEW)", "(OLD) && (NEW)", "(OLD) || (NEW)", "(OLD) != (NEW)", "NEW")
	return []string{fmt.Sprintf("gates.%s = %q", gate.Name, strings.NewReplacer("OLD", gate.Expr.String(), "NEW", e.condition(gate.Name)).Replace(shape))}
}

func (e *Editor) editNumber() []string {
	if e.random.IntN(2) == 0 {
		var checks []string
		for _, check := range words.Checks {
			if e.random.IntN(3) > 0 {
				checks = append(checks, check.Name)
			}
		}
		return []string{"teleport.checks = " + list(checks)}
	}
	s := oneOf(e.random, slices.DeleteFunc(slices.Clone(words.Settings), func(s policy.Setting) bool {
		table, _ := policy.Entry{Key: s.Key}.Split()
		return table == policy.AssumeTable || table == policy.PromiseTable || s.Whole || s.IsBraking() && e.random.IntN(4) > 0
	})...)
	value := s.Number(e.Policy) * oneOf(e.random, 0.5, 0.86, 1.01, 1.3)
	lines := []string{fmt.Sprint(s.Key, " = ", value)}
	if table, name := (policy.Entry{Key: s.Key}).Split(); e.random.IntN(2) == 0 {
		if s.IsBraking() {
			name = table + "_" + name
		}
		lines = append(lines, fmt.Sprint("promises.", name, " = ", value))
	}
	return lines
}

// condition returns one to three facts or latches, joined somehow, for the named handler or gate.
func (e *Editor) condition(place string) string {
	names := slices.Repeat(e.Policy.Latches, 2)
	for _, f := range words.Facts {
		switch {
		case f.Kind == policy.Observed:
			names = append(names, f.Name)
		case f.Kind == policy.Local && strings.Contains(f.Restriction(), place):
			names = append(names, f.Name, f.Name, f.Name)
		}
	}
	return e.join(names, 1+e.random.IntN(3), "&&", "&&", "||", "!=")
}

// invariant returns a claim that is false only now and then.
func (e *Editor) invariant() string {
	names := slices.Clone(e.Policy.Latches)
	for _, f := range words.Facts {
		if f.Kind != policy.Local {
			names = append(names, f.Name)
		}
		if f.Kind == policy.Observed || f.Kind == policy.Truth {
			names = append(names, "before("+f.Name+")")
		}
	}
	return e.join(names, 2+e.random.IntN(3), "||")
}

func (e *Editor) join(names []string, n int, operators ...string) string {
	text := oneOf(e.random, "", "!") + oneOf(e.random, names...)
	if n > 1 {
		text += " " + oneOf(e.random, operators...) + " (" + e.join(names, n-1, operators...) + ")"
	}
	return text
}
