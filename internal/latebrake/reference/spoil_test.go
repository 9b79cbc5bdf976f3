package reference_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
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
			overlook(c, "authority-is-granted", func(_, after *race.State) bool {
				return after.Effects.Event == race.RecoverRival && after.Effects.RivalMoved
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

// overlook makes the race model miss the violations of a step property that blind accepts.
func overlook(c *comparison, name string, blind func(before, after *race.State) bool) {
	_, holds, _ := c.race.properties[name].Funcs()
	c.race.properties[name] = invariants.Step(name, func(before *race.State, action string, after *race.State) bool {
		return blind(before, after) || holds(before, action, after)
	})
}

// The same, for what features add. A case skips the policies whose text lacks what it needs.
func TestTheWalksFindAFaultInAModelOfFeatures(t *testing.T) {
	tooltest.Long(t)
	var drawn []*reference.Featured
	for _, c := range []struct {
		name, needs, complaint string
		spoil                  func(*comparison)
	}{
		{"a penalty is never refused", `"add_penalty"`, "race model has no such", func(c *comparison) { drop(c.race, `add_penalty=refused`) }},
		{"an own result is never stale", `new_tag`, "race model has no such own_result", func(c *comparison) { drop(c.race, `_result\(.*stale`) }},
		{"a pressed restart always lands", `"press restart"`, "race model has no such restart", func(c *comparison) { drop(c.race, `_event.*refused`) }},
		{"no watch sees a pawn spawn", `watch`, "race model has no such spawn", func(c *comparison) {
			for i, a := range c.race.machine.Actions {
				if eventOf(a.Name) == "spawn" {
					c.race.machine.Actions[i].Do = func(s *race.State) {
						own := s.Own
						a.Do(s)
						s.Own = own
					}
				}
			}
		}},
		{"a commit loses no penalty", `stage_fee.*"add_penalty.*move_to_landing|recovery_result.*add_penalty`, "misses a violation of clock-loses-no-time", func(c *comparison) {
			overlook(c, "clock-loses-no-time", func(_, after *race.State) bool {
				return after.Effects.Event == race.Recover && !after.Effects.RaceReset
			})
		}},
		{"a denial waives everything", `denials`, "misses a violation of authority-is-granted", func(c *comparison) {
			overlook(c, "authority-is-granted", func(before, _ *race.State) bool { return game.Waived(c.policy, before.Own) != 0 })
		}},
		{"the brakes guess no past truth", `_input`, "braking model has no such", func(c *comparison) { drop(c.braking, `was_`) }},
		{"the brakes see no checkpoint score", `on.gate_scored`, "braking model has no such", func(c *comparison) { drop(c.braking, `scores`) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			const most = 200
			for i := range most {
				if i == len(drawn) {
					drawn = append(drawn, randomFeatures(uint64(i+1)))
				}
				if !regexp.MustCompile(c.needs).MatchString(drawn[i].Text) {
					continue
				}
				err := compareFeatures(t, drawn[i], uint64(i+1), map[string]int{}, func(spoiled *comparison) {
					spoiled.race.reported["nothing, to spare the search"] = true
					if !strings.Contains(c.complaint, "braking") {
						spoiled.braking = nil
					} else if spoiled.braking == nil {
						return
					}
					c.spoil(spoiled)
				})
				if err != nil {
					if first, _, _ := strings.Cut(err.Error(), "\n"); !strings.Contains(first, c.complaint) {
						t.Errorf("seed %d: %s", i+1, first)
					}
					t.Logf("found by policy %d", i+1)
					return
				}
			}
			t.Errorf("%d policies do not show it", most)
		})
	}
}
