package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/mutate"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
)

func TestMutantsOfEachKindOfEntry(t *testing.T) {
	p := edited(t, `
		gates.clock = "can_race(same_pawn) && !(focus || pause)"
		on.focus_gained = ["require !finished", "new_epoch", "new_epoch", "clear focus if has_pawn"]
		estimate.min_pairs = 1
		recovery.fee_s = 0`)
	var got []string
	for _, m := range mutantsOf(p.Policy) {
		if m.at.File == "edit.toml" {
			got = append(got, m.name+" = "+m.entry.Written())
		}
	}
	want := []string{
		`recovery.fee_s: raise = 0.01`,
		`estimate.min_pairs: raise = 2`,
		`gates.clock: drop can_race() = "!(focus || pause)"`,
		`gates.clock: negate can_race() = "!can_race(same_pawn) && !(focus || pause)"`,
		`gates.clock: fix same_pawn at true = "can_race(true) && !(focus || pause)"`,
		`gates.clock: fix same_pawn at false = "can_race(false) && !(focus || pause)"`,
		`gates.clock: negate same_pawn = "can_race(!same_pawn) && !(focus || pause)"`,
		`gates.clock: drop !(focus || pause) = "can_race(same_pawn)"`,
		`gates.clock: negate !(focus || pause) = "can_race(same_pawn) && (focus || pause)"`,
		`gates.clock: drop focus = "can_race(same_pawn) && !pause"`,
		`gates.clock: negate focus = "can_race(same_pawn) && !(!focus || pause)"`,
		`gates.clock: drop pause = "can_race(same_pawn) && !focus"`,
		`gates.clock: negate pause = "can_race(same_pawn) && !(focus || !pause)"`,
		`on.focus_gained: drop require !finished = ["new_epoch", "new_epoch", "clear focus if has_pawn"]`,
		`on.focus_gained: drop new_epoch = ["require !finished", "new_epoch", "clear focus if has_pawn"]`,
		`on.focus_gained: drop clear focus if has_pawn = ["require !finished", "new_epoch", "new_epoch"]`,
		`on.focus_gained: negate !finished in require = ["require finished", "new_epoch", "new_epoch", "clear focus if has_pawn"]`,
		`on.focus_gained: swap require !finished and new_epoch = ["new_epoch", "require !finished", "new_epoch", "clear focus if has_pawn"]`,
		`on.focus_gained: swap new_epoch and clear focus if has_pawn = ["require !finished", "new_epoch", "clear focus if has_pawn", "new_epoch"]`,
		`on.focus_gained: drop has_pawn in clear focus = ["require !finished", "new_epoch", "new_epoch", "clear focus if true"]`,
		`on.focus_gained: negate has_pawn in clear focus = ["require !finished", "new_epoch", "new_epoch", "clear focus if !has_pawn"]`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("mutants (-want +got):\n%s", diff)
	}
}

// judgeOne judges the one mutant with the given name.
func judgeOne(t *testing.T, p Policy, name string) *mutate.Report {
	t.Helper()
	all := mutantsOf(p.Policy)
	i := slices.IndexFunc(all, func(m mutant) bool { return m.name == name })
	r, err := mutate.Run(t.Context(), p, mutate.Options{Shard: mutate.Shard{Index: i + 1, Count: len(all)}})
	if err != nil || len(r.Mutants) != 1 {
		t.Fatalf("%s: %+v, %v", name, r, err)
	}
	return r
}

func TestEachJudgement(t *testing.T) {
	tooltest.Long(t)
	const survivor = "on.pause: drop new_revision if finished"
	const lines = `on.pause = ["set pause", "new_epoch", "pause_world", "new_revision if finished"]` + "\n"
	const warning = `gates.restart_warning = "!placement && (circuit_ready || menu_open)"` + "\n"
	for _, c := range []struct {
		lines, mutant string
		status        mutate.Status
		verdict       invariants.Verdict
		text          string
	}{
		{"", "on.recovery_result: drop require verified", mutate.Killed, invariants.Proved, "(no-fee-without-teleport, 1 step)"},
		{"", "heat.gain: lower", mutate.Killed, invariants.Proved, "(heat-follows-its-curve, 1 step)"},
		{lines, survivor, mutate.Equivalent, invariants.Proved, "1 equivalent"},
		{warning, "gates.restart_warning: drop menu_open", mutate.Survived, invariants.Violated, "restart(refused) → open_menu"},
		{warning + `waivers."gates.restart_warning: drop menu_open" = "nobody looks"`, "gates.restart_warning: drop menu_open", mutate.Waived, invariants.Proved, "(nobody looks)"},
		{lines + `waivers."` + survivor + `" = "old"`, survivor, mutate.Equivalent, invariants.Proved, "is not needed: the mutant is equivalent"},
	} {
		r := judgeOne(t, edited(t, c.lines), c.mutant)
		var text strings.Builder
		if err := r.WriteText(&text, style.Style{Width: 200}); err != nil {
			t.Fatal(err)
		}
		if r.Mutants[0].Status != c.status || r.Verdict() != c.verdict || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), c.text) {
			t.Errorf("want %s, %v and %q; got %v and\n%s", c.status, c.verdict, c.text, r.Verdict(), &text)
		}
	}
}

// Every mutant of the default policy is a test case for the shortcuts that stand
// in for a search: none may call a mutant unchanged that a search tells apart.
func TestShortcutsAgreeWithSearching(t *testing.T) {
	tooltest.Long(t)
	world := narrowWorld
	if tooltest.Soaking() {
		world = quickWorld
	}
	p := loaded(t, `invariants.tautology = "placed || !placed"`, world...)
	r, err := mutate.Run(t.Context(), p, mutate.Options{Models: []string{race.Name}})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(r.Idle, "tautology") || slices.Contains(r.Idle, "authority-stays-with-pawn") || slices.Contains(r.Idle, "restart-is-answered") {
		t.Errorf("these kill nothing: %v", r.Idle)
	}
	mutation, err := p.Mutation()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := mutation.Original.Check(t.Context(), subject.Plan{Models: []string{race.Name}}); err != nil {
		t.Fatal(err)
	}
	digest, _ := p.Digest()
	retraced := 0
	for i, m := range mutantsOf(p.Policy) {
		q, err := policy.Compile(p.With(m.entry))
		if err != nil {
			t.Fatalf("%s: %v", m.name, err)
		}
		if other, _ := diff.Digest(q); r.Mutants[i].Status != mutate.Equivalent && (other == digest || len(diff.Compare(p.Policy, q).Edits()) == 0) {
			t.Errorf("%s is %s, yet the diff or the digest takes it for a refactoring", m.name, r.Mutants[i].Status)
		}
		if race.Same(p.Policy, q) || !mutation.Unchanged(race.Name, Policy{q}) {
			continue
		}
		if retraced++; !tooltest.Sampled(retraced, 5) {
			continue
		}
		if got, err := (Policy{q}).Compare(t.Context(), p, race.Name, explore.Options{}); err != nil || got.Verdict != alike {
			t.Errorf("%s is taken to change nothing, and lockstep gives %+v, %v", m.name, got, err)
		}
	}
	if retraced < 5 {
		t.Errorf("only %d mutants took the shortcut", retraced)
	}
}
