package reference_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
)

// drop takes the actions that match a pattern out of a model.
func drop[S comparable](f *follower[S], pattern string) {
	matches := regexp.MustCompile(pattern).MatchString
	f.machine.Actions = slices.DeleteFunc(f.machine.Actions, func(a model.Action[S]) bool { return matches(a.Name) })
}

// holdBack keeps the race model from offering an event while a recovery waits.
func holdBack(c *comparison, event string) {
	for i, a := range c.race.machine.Actions {
		if eventOf(a.Name) == event {
			c.race.machine.Actions[i].When = func(s *race.State) bool { return a.When(s) && !s.RecoveryPending() }
		}
	}
}

// The comparison is worth only what it notices. Each case damages a model, and the
// random policies must show it up by themselves.
func TestTheWalksFindAFaultInAModel(t *testing.T) {
	tooltest.Long(t)
	for _, c := range []struct {
		name, complaint string
		spoil           func(*comparison)
	}{
		{"a second RECOVER is held back", "race model has no such recover", func(c *comparison) { holdBack(c, "recover") }},
		{"the finish is held back", "race model has no such finish", func(c *comparison) { holdBack(c, "finish") }},
		{"a late copy is never ahead again", "race model", func(c *comparison) { drop(c.race, `ahead|level`) }},
		{"a possessed pawn is never broken", "race model has no such possess", func(c *comparison) { drop(c.race, `broken`) }},
		{"an address comes back at once or never", "race model has no such", func(c *comparison) { drop(c.race, `(placed|bound|\d)_address`) }},
		{"the brakes hear of no dead pawn's address", "braking model has no such deliver", func(c *comparison) { drop(c.braking, `deliver.*same_address`) }},
		{"a frame is always valid for heat", "braking model has no such", func(c *comparison) { drop(c.braking, `invalid`) }},
		{"the rival's recovery may stop the player", "misses a violation of authority-is-granted", func(c *comparison) {
			const name = "authority-is-granted"
			_, holds, _ := c.race.properties[name].Funcs()
			c.race.properties[name] = invariants.Step(name, func(before *race.State, action string, after *race.State) bool {
				return after.Effects.Event == race.RecoverRival && after.Effects.RivalMoved || holds(before, action, after)
			})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			const most = 150
			for seed := range uint64(most) {
				if _, err := compare(t, seed+1, map[string]int{}, c.spoil); err != nil {
					if first, _, _ := strings.Cut(err.Error(), "\n"); !strings.Contains(first, c.complaint) {
						t.Errorf("seed %d: %s", seed+1, first)
					}
					t.Logf("found by policy %d", seed+1)
					return
				}
			}
			t.Errorf("%d policies do not show it", most)
		})
	}
}
