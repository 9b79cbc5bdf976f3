package reference_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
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
// random policies must show it up by themselves. To save time, each begins with the one that did.
func TestTheWalksFindAFaultInAModel(t *testing.T) {
	tooltest.Long(t)
	for _, c := range []struct {
		first           uint64
		name, complaint string
		spoil           func(*comparison)
	}{
		{1, "a second RECOVER is held back", "race model has no such recover", func(c *comparison) { holdBack(c, "recover") }},
		{4, "the finish is held back", "race model has no such finish", func(c *comparison) { holdBack(c, "finish") }},
		{9, "a late copy is never ahead again", "race model", func(c *comparison) { drop(c.race, `ahead|level`) }},
		{2, "a possessed pawn is never broken", "race model has no such possess", func(c *comparison) { drop(c.race, `broken`) }},
		{15, "an address comes back at once or never", "race model has no such", func(c *comparison) { drop(c.race, `(placed|bound|\d)_address`) }},
		{7, "the brakes hear of no dead pawn's address", "braking model has no such deliver", func(c *comparison) { drop(c.braking, `deliver.*same_address`) }},
		{1, "a frame is always valid for heat", "braking model has no such", func(c *comparison) { drop(c.braking, `invalid`) }},
		{34, "the rival's recovery may stop the player", "misses a violation of authority-is-granted", func(c *comparison) {
			overlook(c, "authority-is-granted", func(_, after *race.State) bool {
				return after.Effects.Event == race.RecoverRival && after.Effects.RivalMoved
			})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			const most = 150
			for seed := c.first; seed < c.first+most; seed++ {
				if _, err := compare(t, seed, map[string]int{}, c.spoil); err != nil {
					if first, _, _ := strings.Cut(err.Error(), "\n"); !strings.Contains(first, c.complaint) {
						t.Errorf("seed %d: %s", seed, first)
					}
					t.Logf("found by policy %d", seed)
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
	for _, c := range []struct {
		first                  uint64
		name, needs, complaint string
		spoil                  func(*comparison)
	}{
		{1, "a penalty is never refused", `"add_penalty"`, "race model has no such", func(c *comparison) { drop(c.race, `add_penalty=refused`) }},
		{28, "an own result is never stale", `new_tag`, "race model has no such own_result", func(c *comparison) { drop(c.race, `_result\(.*stale`) }},
		{11, "a pressed restart always lands", `"press restart"`, "race model has no such restart", func(c *comparison) { drop(c.race, `_event.*refused`) }},
		{1, "no watch sees a pawn spawn", `watch`, "race model has no such spawn", func(c *comparison) {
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
		{55, "a commit loses no penalty", `stage_fee.*"add_penalty.*move_to_landing|recovery_result.*add_penalty`, "misses a violation of clock-loses-no-time", func(c *comparison) {
			overlook(c, "clock-loses-no-time", func(_, after *race.State) bool {
				return after.Effects.Event == race.Recover && !after.Effects.RaceReset
			})
		}},
		{4, "a denial waives everything", `denials`, "misses a violation of authority-is-granted", func(c *comparison) {
			overlook(c, "authority-is-granted", func(before, _ *race.State) bool { return game.Waived(c.policy, before.Own) != 0 })
		}},
		{6, "the brakes guess no past truth", `_input`, "braking model has no such", func(c *comparison) { drop(c.braking, `was_`) }},
		{11, "the brakes see no checkpoint score", `on.gate_scored`, "braking model has no such", func(c *comparison) { drop(c.braking, `scores`) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			const most = 200
			for seed := c.first; seed < c.first+most; seed++ {
				f := randomFeatures(seed)
				if !regexp.MustCompile(c.needs).MatchString(f.Text) {
					continue
				}
				err := compareFeatures(t, f, seed, map[string]int{}, func(spoiled *comparison) {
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
						t.Errorf("seed %d: %s", seed, first)
					}
					t.Logf("found by policy %d", seed)
					return
				}
			}
			t.Errorf("%d policies do not show it", most)
		})
	}
}
