package source

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/report"
)

// randomInvariants returns n of them. Each is a truth with a random exception, or, for the given
// share of them, just an implication between random facts, which is seldom true.
func randomInvariants(r *rand.Rand, n int, doubtful float64) string {
	truths := []string{
		"!guard_verified || restarted", "!fee_charged || before(may_race)", "!clock_ran || before(may_race)", "!motor_drove || before(placed)",
		"!scored || !before(held)", "!may_race || placed", "!must_race || answered", "!(fee_charged && in_menu)",
		"!rival_drove || !before(race_over)", "!chassis_ready || has_pawn",
	}
	facts := strings.Fields("menu_open finished placed restarted focused world_paused has_pawn may_race held circuit_ready pause " +
		"guard_rejected teleported scored before(finished) before(in_menu)")
	literal := func() string { return []string{"", "!"}[r.IntN(2)] + facts[r.IntN(len(facts))] }
	lines := "[invariants]\n"
	for i := range n {
		text := truths[i%len(truths)] + " || !(" + literal() + " && " + literal() + ")"
		if r.Float64() < doubtful {
			text = "!(" + literal() + " && " + literal() + " && " + literal() + ") || " + literal()
		}
		lines += fmt.Sprintf("own-%d = %q\n", i, text)
	}
	return lines
}

func tell(o explore.Outcome) string {
	line := fmt.Sprint(o.Info, " ", o.Verdict, " ", o.Reason)
	if o.Trace != nil {
		line += fmt.Sprint(o.Trace.Init, o.Trace.Actions())
	}
	return line
}

func TestInvariantsTogetherGetWhatEachGetsByItself(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := range uint64(tooltest.Size(10, 100)) {
		r := rand.New(rand.NewPCG(seed, 1))
		lines := randomInvariants(r, 12, []float64{0, 0.1, 0.3, 1}[seed%4])
		if seed == 4 { // another promise ends the search before its first step
			lines = "gates.restart_warning = 'true'\n" + lines + "ready = 'circuit_ready'"
		}
		p, options := loaded(t, lines, narrowWorld...), []explore.Options{{}, {}, {FailFast: true}, {MaxDepth: 2}, {MaxStates: 200}}[seed/2%5]
		s, err := p.Subject()
		if err != nil {
			t.Fatal(err)
		}
		together, err := s.Check(t.Context(), subject.Plan{Models: []string{race.Name}, Options: options})
		if err != nil {
			t.Fatal(err)
		}
		machine := race.New(p.Policy, race.Options{}).Machine()
		plain, err := explore.Check(t.Context(), machine, latebrake.Race(p.Policy), options)
		if err != nil {
			t.Fatal(err)
		}
		want, got := []string{fmt.Sprint(plain.Verdict, plain.States, plain.Transitions)}, []string{fmt.Sprint(together.Verdict, together.Models[0].States, together.Models[0].Transitions)}
		for i, o := range plain.Properties {
			want, got = append(want, tell(o)), append(got, tell(together.Properties[i].Outcome))
			if strings.HasPrefix(o.Name, "own-") {
				seen[o.Verdict.String()]++
			}
		}
		if plain.Complete {
			want = append(want, plainlyEmpty(t, p, plain)...)
			for _, f := range together.Vacuity {
				if f.Kind == report.KindPremise && strings.HasPrefix(f.Subject, "invariants.") {
					got = append(got, f.Subject)
					seen["empty"]++
				}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d (-plain +together):\n%s\nunder\n%s", seed, diff, lines)
		}
	}
	if len(seen) != 4 {
		t.Errorf("the cases were too much alike: %v", seen)
	}
}

// plainlyEmpty names the proved invariant of each premise that a search for it does not find.
func plainlyEmpty(t *testing.T, p Policy, checked *explore.Result) (names []string) {
	all, read := premisesOf(p.Policy), race.Reader([4]uint64{0, ^uint64(0)})
	var goals []invariants.Property[race.State]
	for i, each := range all {
		holds := func(before *race.State, _ string, after *race.State) bool {
			return each.text != "" && each.cond.Holds(new(read(after).WithBefore(read(before))))
		}
		goals = append(goals, invariants.SometimesStep(fmt.Sprint("premise-", i), holds))
		if each.invariant.Expr.OfState() {
			goals[i] = invariants.Sometimes(fmt.Sprint("premise-", i), func(s *race.State) bool { return holds(s, "", s) })
		}
	}
	found, err := explore.Check(t.Context(), race.New(p.Policy, race.Options{}).Machine(), goals, explore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, each := range all {
		proved := slices.ContainsFunc(checked.Properties, func(o explore.Outcome) bool { return o.Name == each.invariant.Name && o.Verdict.Passed() })
		if proved && !found.Properties[i].Verdict.Passed() {
			names = append(names, "invariants."+each.invariant.Name)
		}
	}
	return names
}

// The abstraction for any number of pawns searches a machine of its own.
func TestInvariantsTogetherInAWorldWithNoBound(t *testing.T) {
	p := loaded(t, randomInvariants(rand.New(rand.NewPCG(1, 1)), 8, 0.3)+`ready = "circuit_ready"`, "pawns=any", "late_placement=false")
	apart := p.assemble(p.race(race.Options{}), p.braking(braking.Options{}))
	want, got := checked(t, apart, race.Name, explore.Options{}), checked(t, p.Bare(), race.Name, explore.Options{})
	if diff := cmp.Diff(verdicts(want), verdicts(got)); diff != "" || !slices.Contains(verdicts(got), "ready violated in 0") {
		t.Errorf("%q (-apart +together):\n%s", verdicts(got), diff)
	}
}
