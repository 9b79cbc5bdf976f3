package braking_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/policy"
)

// In each case the game keeps its heat over a restart once an input is set, which takes
// something of the race that this model does not keep.
func TestAnInputThatTheRaceCanSetIsSetHereToo(t *testing.T) {
	const head = `format = 2
extends = "latebrake"
state.odd = "bool"
on.reset_brakes = ["reset_heat if !odd", "clear_estimate", "reset_rival_heat"]
`
	for name, text := range map[string]string{
		"an event reads truth":     `events.look.do = ["odd = restarted"]`,
		"a watch reads past truth": `watch.look = ["set odd if before(held)"]`,
	} {
		t.Run(name, func(t *testing.T) {
			p, err := policy.LoadWith(func(string) (string, error) { return head + text, nil }, "odd.toml")
			if err != nil {
				t.Fatal(err)
			}
			r, err := explore.Check(t.Context(), braking.New(p, braking.Options{}).Machine(), latebrake.Braking(p), explore.Options{FailFast: true})
			if err != nil {
				t.Fatal(err)
			}
			for _, o := range r.Properties {
				if o.Name == "heat-kept-until-restart" && o.Verdict != invariants.Violated {
					t.Errorf("%s is %v", o.Name, o.Verdict)
				}
			}
		})
	}
}

// A live estimate takes four frames in a row.
func TestALiveEstimateMustOutlastTheHookOfEachFrame(t *testing.T) {
	for period, want := range map[int]invariants.Verdict{2: invariants.Violated, 4: invariants.Violated, 5: invariants.Proved} {
		text := fmt.Sprintf(`format = 2
extends = "latebrake"
constants.N = %d
state.n = "0..N-1"
on.frame = ["n = (n + 1) %% N", "clear_estimate if n == 0"]`, period)
		p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "often.toml")
		if err != nil {
			t.Fatal(err)
		}
		live := slices.DeleteFunc(latebrake.Braking(p), func(p invariants.Property[braking.State]) bool { return p.Info().Name != "live-estimate" })
		r, err := explore.Check(t.Context(), braking.New(p, braking.Options{}).Machine(), live, explore.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Properties[0].Verdict; got != want {
			t.Errorf("cleared every %d frames, it is %v, want %v", period, got, want)
		}
	}
}
