package race

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// abstractions have stale results that bind pawns, and read addresses, with each bound gone and with both.
func abstractions(t *testing.T) (all []*Model) {
	for _, world := range [][]string{{"pawns=any", "callbacks=any"}, {"pawns=any", "callbacks=3"}, {"pawns=3", "callbacks=any"}} {
		p, err := policy.LoadWith(func(string) (string, error) {
			return "extends = 'unguarded-late-recovery'\non.placement_result = ['acknowledge', 'bind_moved_pawn']\ngates.placement = 'can_race(same_address)'", nil
		}, "stale.toml", world...)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, New(p, Options{Abstract: true}))
	}
	return all
}

// randomAction picks an event that has to do with pawns or results, and then one of its enabled actions.
func randomAction(random *rand.Rand, m model.Machine[State], s *State) model.Action[State] {
	for {
		event := []string{"spawn", "spawn", "possess", "possess", "destroy", "restart", "recover", "deliver", "deliver", "tick"}[random.IntN(10)]
		enabled := slices.DeleteFunc(slices.Clone(m.Actions), func(a model.Action[State]) bool { return a.Event.Name != event || !a.When(s) })
		if len(enabled) > 0 {
			return enabled[random.IntN(len(enabled))]
		}
	}
}

// The relation is that of [Model.standsFor], which knows the whole state. The reference world's tests see only its fields.
func TestTheAbstractionSimulatesTheLargestBoundedModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, m := range abstractions(t) {
		abstract, bounded := m.Machine(), New(m.policy, Options{}).Machine()
		for range 6 {
			s, standing, run := bounded.Init[0], abstract.Init[:1], []string(nil)
			for range 60 {
				taken := randomAction(random, bounded, &s)
				s.Effects, run = Effects{}, append(run, taken.Name)
				bound := s.Handle.Living()
				taken.Do(&s)
				rebound := s.Effects.Stale && s.Handle.Living() != bound
				var next []State
				for _, from := range standing {
					for _, a := range abstract.Actions {
						if to := from; a.Event.Name == taken.Event.Name && a.When(&to) {
							a.Do(&to)
							if to.Effects.Event == Deliver { // a slot's action has the obstacles of a fee even if it brings a placement
								to.Effects.FeeRefused = s.Effects.FeeRefused
							}
							same := to.shown() == s.shown() && to.Effects.Rebound == rebound
							if to.Effects = (Effects{}); same && !slices.Contains(next, to) && m.standsFor(to, s) {
								next = append(next, to)
							}
						}
					}
				}
				if standing = next; next == nil {
					t.Fatalf("under %+v, the abstraction cannot follow %q", m.policy.Assume, run)
				}
			}
		}
	}
}

func TestEveryCertainRunIsRealAndNotEveryAbstractOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, m := range abstractions(t) {
		unreal := func(machine model.Machine[State]) (runs [][]string) {
			for range 40 {
				s, run := machine.Init[0], []string(nil)
				for uses := map[string]int{}; uses["spawn"] < policy.MaxPawns-1 && uses["restart"]+uses["recover"] < policy.MaxCallbacks; {
					a := randomAction(random, machine, &s)
					s.Effects, run = Effects{}, append(run, a.Name)
					a.Do(&s)
					uses[a.Event.Name]++
				}
				if _, found := m.Concrete(0, run, false); !found {
					runs = append(runs, run)
				}
			}
			return runs
		}
		if runs := unreal(m.Certain(m.initial())); runs != nil {
			t.Errorf("under %+v, no real run matches %q", m.policy.Assume, runs[0])
		}
		if unreal(m.Machine()) == nil {
			t.Errorf("under %+v, every abstract run passes for real", m.policy.Assume)
		}
	}
}
