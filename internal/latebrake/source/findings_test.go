package source

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
	"github.com/latebrake-tools/modelcheck/report"
)

func TestAPremiseThatIsNeverTrueIsReported(t *testing.T) {
	s, err := edited(t, `
		gates.helper = "!(ticked && fee_charged) || placed"
		[invariants]
		plain = "!(ticked && fee_charged) || placed"
		reversed = "placed || !ticked || !fee_charged"
		negated = "!(ticked && fee_charged && !placed)"
		all-negated = "!ticked || !fee_charged || !in_menu"
		choice = "ticked && fee_charged ? placed : true"
		inner = "!ticked || (fee_charged ? placed : true)"
		met-by-an-address = "(!(same_address && !same_pawn) || same_address) && (!fee_charged || placed)"
		constant = "!(scored && (in_menu && !in_menu))"
		second-half = "(!fee_charged || placed) && (!(same_pawn && guard_initial) || placed)"
		through-a-gate = "helper"
		earlier = "!(before(in_menu) && fee_charged) || placed"
		met = "!(recover_pressed && fee_charged) || placed"
		met-by-a-step = "(!ticked || ticked) && (placed || restarted)"
		never-claim = "!(ticked && fee_charged)"
		violated = "!(ticked && fee_charged) && !in_menu || false"`).Subject()
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Check(t.Context(), subject.Plan{Models: []string{race.Name}})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, f := range r.Vacuity {
		if _, why, _ := strings.Cut(f.Message, "test: "); f.Kind == report.KindPremise {
			got[strings.TrimPrefix(f.Subject, "invariants.")] = strings.TrimSuffix(strings.TrimPrefix(why, "its premise, "), ", is never true.")
		}
	}
	const both = "ticked && fee_charged"
	want := map[string]string{
		"plain": both, "reversed": both, "negated": both, "all-negated": both, "choice": both, "inner": both, "through-a-gate": both,
		"constant":    "it is true whatever happens.",
		"second-half": "same_pawn && guard_initial", "earlier": "before(in_menu) && fee_charged",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("empty premises (-want +got):\n%s", diff)
	}
}

// stop brakes a car to a halt with the policy's own rates, and reports whether the
// estimate ever showed, and whether the brakes warned or faded.
func stop(p *policy.Policy, random *rand.Rand) (estimated, hot bool) {
	numbers, brakes, estimate := p.Heat(), rules.NewBrakeHeat(p.Heat()), rules.BrakeEstimate{}
	forward, dt := random.Float64()*numbers.MaxSpeedCMS, 0.002+random.Float64()*0.1
	sideways, service := forward*random.Float64()*float64(random.IntN(2))*0.6, random.IntN(2) == 0
	for forward > 1 {
		brakes.Observe(numbers, rules.HeatFrame{DT: dt, ForwardSpeed: forward, ServiceBrake: service, DrivingAllowed: true})
		estimate.Observe(p.Estimate(), rules.EstimateFrame{DT: dt, PlanarSpeed: math.Hypot(forward, sideways), ForwardSpeed: forward, Braking: true})
		estimated, hot = estimated || estimate.Live, hot || brakes.Heat >= numbers.WarnAt
		forward -= min(brakes.Resistance(numbers, service, !service), 1/dt) * forward * dt
	}
	return estimated, hot
}

func TestWhatTheNumbersRuleOutNeverHappensInAStop(t *testing.T) {
	for edit, want := range map[string][2]bool{
		"":                          {false, false},
		"heat.handbrake_rate = 1.5": {true, false},
		"heat.gain = 3":             {false, true},
	} {
		p, random := edited(t, edit).Policy, rand.New(rand.NewPCG(1, 0))
		var seen [2]bool
		for range 2000 {
			estimated, hot := stop(p, random)
			seen = [2]bool{seen[0] || estimated, seen[1] || hot}
		}
		possible := func(key string) bool {
			return !slices.ContainsFunc(brakeFindings(p), func(f report.Finding) bool { return f.Subject == key })
		}
		if said := [2]bool{possible("estimate.max_deceleration_cm_s2"), possible("heat.gain")}; said != want || seen != want {
			t.Errorf("%q: the estimate and heat are said to be possible: %v, and seen: %v; want %v", edit, said, seen, want)
		}
	}
}

// The handler of an event that no model raises could break any promise, and be proved.
func TestSomeModelRaisesEachEvent(t *testing.T) {
	const marker = "require true"
	lines, base := "assume.pawns = 1\nassume.callbacks = 1\n", edited(t, "")
	for e, event := range policy.Vocabulary().Events {
		own, _ := base.Find(policy.HandlerTable + "." + event.Name)
		lines += fmt.Sprintf("on.%s = [%q, 'run own%d']\non.own%[3]d = %s\n", event.Name, marker, e, own.Written())
	}
	s, err := edited(t, lines).Subject()
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Check(t.Context(), subject.Plan{})
	if err != nil || !r.Verdict.Passed() {
		t.Fatalf("the check ended in %+v, %v", r, err)
	}
	for _, f := range r.Vacuity {
		if strings.Contains(f.Message, marker) {
			t.Error(f.Message)
		}
	}
}
