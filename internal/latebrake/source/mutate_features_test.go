package source

import (
	"context"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/tools/mutate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// workshop has an input that stops the car, a counter that only watches the race, a call, a key, and brakes that read the input.
const workshop = `format = 2
state = { pit = "bool", passed = "0..2" }
effects = { bell = "bool", towed = "bool", asked = "bool" }
events.pit_key.do = ["pit = !pit"]
events.retry.actor = "player"
calls.tow = { outcomes = ["done", "failed"], do = ["set asked"] }
denials.pit = { denies = ["motor"], must = "pit" }
invariants.bell-needs-a-gate = "implies(bell, scored)"
gates.motor = "inherited && !pit"
gates.estimate_readout = "inherited && !pit"
[on]
retry = ["press restart if finished"]
restart = ["inherited", "passed = 0"]
gate_scored = ["require passed < 2", "passed += 1", "set bell if passed == 2 && racing"]
rival_stuck = ["inherited", "call tow if rival"]
tow_result = ["set towed if outcome == done"]
focus_gained = ["inherited", "clear_estimate if pit", "new_epoch if pit && finished"]
`

func TestOnlyTheDesignIsMutated(t *testing.T) {
	tooltest.Long(t)
	next, err := policy.Load("latebrake-next")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, m := range mutantsOf(next) {
		if table, _ := m.entry.Split(); !slices.Contains([]string{"gates", "on", "teleport", "recovery", "heat", "speed", "estimate"}, table) || names[m.name] {
			t.Errorf("%s edits the spec, or is there twice", m.name)
		}
		names[m.name] = true
	}
	want := []string{"on.restart: drop call place_rival", "gates.green: change GREEN to GREEN - 1", "on.frame: change += to -= in lights += 1",
		"on.steward: drop add_penalty if strikes == STRIKES - 1", "on.rescue_rival_result: change verified to rejected in set rival_recovered"}
	// A waiver must outlast the first feature. This swap does what dropping its require does.
	for _, m := range mutantsOf(loaded(t, "").Policy) {
		if m.name != "on.recovery_result: swap require verified and commit_staged" {
			want = append(want, m.name)
		}
	}
	for _, name := range want {
		if !names[name] {
			t.Errorf("there is no mutant %q", name)
		}
	}
}

// some is a policy with only the named mutants, and no shortcut.
type some struct {
	Policy
	names []string
}

func (s some) Mutation() (*subject.Mutation, error) {
	m, err := s.Policy.Mutation()
	m.Unchanged, m.Mutants = nil, slices.DeleteFunc(m.Mutants, func(each subject.Mutant) bool { return !slices.Contains(s.names, each.Name) })
	for i, each := range m.Mutants {
		m.Mutants[i].Build = func(overrides ...string) (subject.Editable, error) {
			built, err := each.Build(overrides...)
			return some{Policy: built.(Policy)}, err
		}
	}
	return m, err
}

func (s some) Compare(ctx context.Context, base subject.Editable, model string, o explore.Options) (subject.Comparison, error) {
	return s.Policy.Compare(ctx, base.(some).Policy, model, o)
}

// The narrow world has no late result. So it misses the first fault, and loses the witness under every mutant.
func TestANarrowWorldNeitherHidesAKillNorMakesOne(t *testing.T) {
	tooltest.Long(t)
	p := edited(t, `format = 2
state.told = "0..1"
on.placement_result = ["inherited", "told += 1 if told < 1"]
on.restart = ["require career_saved", "told = 0", "inherited"]
on.focus_gained = ["inherited", "told = 0 if finished"]
invariants.not-told-early = "implies(told == 1, answered)"
invariants.tautology = "told <= 1"
witnesses.waits = "!answered"`)
	want := map[string]string{
		"on.restart: drop told = 0":                         "killed not-told-early",
		"on.placement_result: change += to -= in told += 1": "killed a run-time error",
		"on.focus_gained: drop told = 0 if finished":        "survived At the last step, with the change, told is 1 instead of 0.",
	}
	r, err := mutate.Run(t.Context(), some{p, slices.Collect(maps.Keys(want))}, mutate.Options{Models: []string{race.Name}})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(r.Idle, "tautology") || slices.Contains(r.Idle, "not-told-early") || slices.Contains(r.Idle, "waits") {
		t.Errorf("these kill nothing: %v", r.Idle)
	}
	got := map[string]string{}
	for _, m := range r.Mutants {
		if got[m.Name] = string(m.Status) + " " + m.Property + m.Reason; m.Trace != nil {
			got[m.Name] += m.Trace.Summary
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("judgements (-want +got):\n%s", diff)
	}
}

// plainDistance searches two whole machines side by side, and returns the length of the shortest run
// after which they differ, or -1. settle readies a state for its next step. A run-time error is a difference.
func plainDistance[S comparable](machines [2]model.Machine[S], maxDepth int, settle func(*S), differ, follow func(a, b *S) bool) (depth int) {
	defer func() {
		if recover() != nil {
			depth++
		}
	}()
	var actions [][2]model.Action[S]
	listed := map[string]bool{}
	for _, a := range slices.Concat(machines[0].Actions, machines[1].Actions) {
		was, inBase := machines[0].Resolve(a.Name)
		is, inMutant := machines[1].Resolve(a.Name)
		if inBase && inMutant && !listed[a.Name] {
			actions, listed[a.Name] = append(actions, [2]model.Action[S]{was, is}), true
		}
	}
	var next [][2]S
	seen := map[[2]S]bool{}
	differs := func(pair [2]S) bool {
		if !follow(&pair[0], &pair[1]) {
			return false
		} else if differ(&pair[0], &pair[1]) {
			return true
		}
		settle(&pair[0])
		if settle(&pair[1]); !seen[pair] {
			next, seen[pair] = append(next, pair), true
		}
		return false
	}
	for i := range machines[0].Init {
		if differs([2]S{machines[0].Init[i], machines[1].Init[i]}) {
			return 0
		}
	}
	for ; next != nil && depth < maxDepth; depth++ {
		level := next
		next = nil
		var after [2]S
		for _, pair := range level {
			for _, a := range actions {
				if after = pair; a[0].When(&after[0]) && a[1].When(&after[1]) {
					a[0].Do(&after[0])
					if a[1].Do(&after[1]); differs(after) {
						return depth + 1
					}
				}
			}
		}
	}
	return -1
}

// raceDistance is plainDistance for the game's behaviour and the named fields.
func raceDistance(base, mutant *policy.Policy, names ...string) int {
	machines := [2]model.Machine[race.State]{race.New(base, race.Options{}).Machine(), race.New(mutant, race.Options{}).Machine()}
	var fields [2][]model.Field[race.State]
	for side, m := range machines {
		for _, name := range names {
			fields[side] = append(fields[side], m.Fields[slices.IndexFunc(m.Fields, func(f model.Field[race.State]) bool { return f.Name == name })])
		}
	}
	known := map[[4]uint32]bool{} // the fields are the policy's own, and slow to read
	return plainDistance(machines, math.MaxInt, func(s *race.State) { s.Effects = race.Effects{} }, func(a, b *race.State) bool {
		key := [4]uint32{uint32(a.Own), uint32(a.Effects.Own), uint32(b.Own), uint32(b.Effects.Own)}
		for i := 0; i < len(names) && !known[key]; i++ {
			if !fields[0][i].Get(a).Equal(fields[1][i].Get(b)) {
				return true
			}
		}
		known[key] = true
		return !race.Alike(a, b) || a.Effects.Event != b.Effects.Event
	}, func(_, _ *race.State) bool { return true })
}

func brakingDistance(base, mutant *policy.Policy) int {
	machines := [2]model.Machine[braking.State]{
		braking.New(base, braking.Options{Beside: mutant}).Machine(), braking.New(mutant, braking.Options{Beside: base}).Machine(),
	}
	maxDepth := 3
	if tooltest.Soaking() {
		maxDepth = math.MaxInt
	}
	return plainDistance(machines, maxDepth, func(s *braking.State) { s.Effects = braking.Effects{} },
		func(a, b *braking.State) bool { return !braking.Alike(a, b) }, braking.Together)
}

// No shortcut may hide a difference: not the retracing, nor the slices, nor the search in groups.
func TestShortcutsWithFeaturesAgreeWithAPlainSearch(t *testing.T) {
	tooltest.Long(t)
	p := loaded(t, workshop, narrowWorld...)
	mutation, err := p.Mutation()
	if err != nil {
		t.Fatal(err)
	}
	if r, err := mutation.Original.Check(t.Context(), subject.Plan{}); err != nil || !r.Verdict.Passed() {
		t.Fatal(r.Violations(), err)
	}
	taken := map[string]int{}
	// take counts a way to a judgement. A plain search that finds nothing is slow, so only the soak makes them all.
	take := func(way string) bool {
		taken[way]++
		return tooltest.Soaking() || taken[way] == 1 || way == different.String()
	}
	for i, m := range mutation.Mutants {
		if quick := m.At.File == "edit.toml" && i%2 == 0 || m.Name == "on.restart: drop new_epoch"; !quick && !tooltest.Soaking() {
			continue
		}
		built, err := m.Build()
		if err != nil {
			t.Fatalf("%s: %v", m.Name, err)
		}
		q, shown := built.(Policy).Policy, []string{"pit", "bell", "towed", "asked"}
		pair := newPairing(p.Policy, q)
		if mutation.Unchanged(race.Name, built) {
			if take("retraced") && raceDistance(p.Policy, q, append(shown, "passed")...) >= 0 {
				t.Errorf("%s is taken to leave the race unchanged", m.Name)
			}
		} else if pair.alikeByCores(t.Context(), explore.Options{}) {
			if take("alike by the cores") && raceDistance(p.Policy, q, shown...) >= 0 {
				t.Errorf("%s is taken to be alike, since its core is", m.Name)
			}
		} else if got, err := built.Compare(t.Context(), p, race.Name, explore.Options{}); err != nil {
			if raceDistance(p.Policy, q, shown...) < 0 {
				t.Errorf("%s: %v", m.Name, err)
			}
		} else if take(got.Verdict.String()) {
			if want := raceDistance(p.Policy, q, shown...); got.Verdict == undecided || (got.Verdict == alike) != (want < 0) || got.Trace != nil && len(got.Trace.Steps) != want {
				t.Errorf("%s: the comparison gives %v, %+v, and the plain search a run of %d steps", m.Name, got.Verdict, got.Trace, want)
			}
		}
		way := map[bool]string{true: "sliced", false: "retraced with the brakes"}[pair.sameBraking()]
		if mutation.Unchanged(braking.Name, built) && take(way) && brakingDistance(p.Policy, q) >= 0 {
			t.Errorf("%s is taken to leave the brakes unchanged", m.Name)
		}
	}
	for _, way := range []string{"retraced", "retraced with the brakes", "sliced", "alike by the cores", different.String()} {
		if taken[way] == 0 {
			t.Errorf("no mutant was %s", way)
		}
	}
	t.Log(taken)
}

// The cores are alike here, but for a value that they hand to a counter in the middle of a step.
func TestAlikeCoresDoNotHideWhatTheyHandOn(t *testing.T) {
	const bell = "format = 2\nstate.n = \"0..1\"\neffects.bell = \"bool\"\non.ring = [\"set bell if n == 1 && focus\", \"n = 1\"]\n"
	base := loaded(t, bell+`on.pause = ["inherited", "set focus", "run ring", "clear focus"]`, narrowWorld...)
	for lines, want := range map[string]bool{
		`on.pause = ["inherited", "set focus", "clear focus", "run ring"]`:              false,
		`on.pause = ["set focus", "inherited", "run ring", "clear focus", "new_epoch"]`: true,
	} {
		if got := newPairing(base.Policy, loaded(t, bell+lines, narrowWorld...).Policy).alikeByCores(t.Context(), explore.Options{}); got != want {
			t.Errorf("%s: alike is %v", lines, got)
		}
	}
}
