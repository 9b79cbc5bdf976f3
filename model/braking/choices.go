package braking

import (
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A choiceList holds the choices that are a machine's actions.
type choiceList struct {
	once   sync.Once
	all    []*choice
	byName map[string]*choice
}

// listed returns the choices without the repeats that coinciding bounds give.
func (m *Model) listed() *choiceList {
	l := m.list
	l.once.Do(func() {
		l.byName = map[string]*choice{}
		for _, c := range m.choices() {
			if name := c.name(); l.byName[name] == nil {
				l.byName[name] = c
				l.all = append(l.all, c)
				c.index = len(l.all)
			}
		}
	})
	return l
}

// choices returns all that the search tries, the plainest first.
func (m *Model) choices() []*choice {
	var plain, all, odd []*choice
	for e := Frame; e < eventCount; e++ {
		plain = append(plain, m.variants(e)...)
	}
	for _, c := range append(plain, m.ownVariants()...) {
		// Of the frames that drive, only a policy's hooks and watches can make anything.
		if all = append(all, c); c.event == Drive && !m.features.seesFrames() || c.event == Frame && !c.isPlainFrame() {
			continue
		}
		for i, answered := range m.withAnswers(c) {
			for _, obstacles := range m.obstacles(c) {
				for refusals := range 1 << m.pauseCalls(c, policy.PauseWorld, policy.UnpauseWorld) {
					other := *answered
					other.Obstacles, other.Refusals = obstacles, uint8(refusals)
					if i > 0 || other.Faults != c.Faults {
						odd = append(odd, &other)
					}
				}
			}
		}
	}
	return append(all, odd...)
}

// isPlainFrame reports whether c is the player's frame that stands for all which do not drive.
func (c *choice) isPlainFrame() bool {
	return c.words&^(scores|finishes) == 0 && c.numbers == newChoice(Frame, 0).numbers
}

// outline returns the handler of p that c can start, or nil.
func (c *choice) outline(p *policy.Policy) *policy.Handler {
	switch {
	case c.own != nil && p.Features != nil:
		return p.Features.Own[c.own.Label.Name]
	case c.own != nil || c.handler() == environment.NoHandler:
		return nil
	}
	return game.Outline(p, c.handler())
}

// policies returns the policies whose needs the choices must meet.
func (m *Model) policies() []*policy.Policy {
	if m.options.Beside == nil {
		return []*policy.Policy{m.policy}
	}
	return []*policy.Policy{m.policy, m.options.Beside}
}

// obstacles returns the ways in which c's fees can be refused, none first.
func (m *Model) obstacles(c *choice) []game.Obstacles {
	rounds := 0
	for _, p := range m.policies() {
		if h := c.outline(p); h != nil {
			rounds = max(rounds, game.FeeRounds(p, h))
		}
	}
	if rounds == 1 { // the obstacles then differ only in the clock, which this model lacks
		return []game.Obstacles{{}, {game.CounterFull}}
	}
	return game.AllObstacles(rounds)
}

func (m *Model) variants(e Event) []*choice {
	assume, sets := &m.policy.Assume, []word{0}
	switch e {
	case Frame:
		all := samples(m.sampled())
		for _, crossing := range m.features.crossings() {
			all = append(all, newChoice(Frame, crossing))
		}
		return all
	case Drive:
		sets = slices.Concat(product(heats, estimates), product(rival, cool|fading))
		sets = append(sets, each(sets, invalid)...)
		players := slices.DeleteFunc(slices.Clone(sets), func(w word) bool { return w&rival != 0 })
		for _, crossing := range m.features.crossings() {
			sets = append(sets, each(players, crossing)...)
		}
	case Restart:
		moves := m.moves(assume.LatePlacement)
		sets = append(slices.Clip(moves), saveFailed)
		if slices.ContainsFunc(m.policies(), game.MovesUnsaved) {
			sets = append(sets, each(moves[1:], saveFailed)...)
		}
	case Recover:
		sets = m.moves(assume.LateRecovery)
	case Deliver:
		sets = nil
		for _, w := range []word{0, failed, stale, failed | stale} {
			if assume.LatePlacement {
				sets = append(sets, placement|w, placement|elsewhere|w, placement|deadAtAddress|w)
			}
			if assume.LateRecovery {
				sets = append(sets, recovery|w, recovery|staged|w)
			}
		}
	case Possess:
		sets = append(product(pawns), product(pawns, broken)...)
	}
	all := make([]*choice, len(sets))
	for i, w := range sets {
		all[i] = newChoice(e, w)
	}
	return all
}

// moves returns the ways in which a teleport can go, landing first.
func (m *Model) moves(mayBeLate bool) []word {
	distinct := outcomes
	if !slices.ContainsFunc(m.policies(), ignoresPhysics) {
		distinct &^= wrecked
	}
	if !mayBeLate {
		return product(distinct)
	}
	// A late result is the environment's to choose, so the verifier's verdict makes no difference.
	return append(product(distinct), product(outcomes&^(refused|wrecked), late)...)
}

// ignoresPhysics reports whether p's verifier accepts a car whose physics is broken.
func ignoresPhysics(p *policy.Policy) bool { return p.Verifier().Skip&rules.CheckPhysics != 0 }

// each returns the sets with one more word.
func each(sets []word, w word) []word {
	longer := make([]word, len(sets))
	for i, set := range sets {
		longer[i] = set | w
	}
	return longer
}

// product returns every way to take one word of each group.
func product(groups ...word) []word {
	sets := []word{0}
	for _, group := range groups {
		var longer []word
		for _, set := range sets {
			for rest := group; rest != 0; rest &= rest - 1 {
				longer = append(longer, set|rest&-rest)
			}
		}
		sets = longer
	}
	return sets
}

// handler returns the event that the game makes of c, or environment.NoHandler.
func (c *choice) handler() policy.Event {
	switch {
	case c.has(placement):
		return policy.OnPlacementResult
	case c.has(recovery):
		return policy.OnRecoveryResult
	case c.has(rival):
		return environment.NoHandler
	}
	return kinds[c.event].handler
}

// pauseCalls returns the most steps with one of ops that c can go through.
func (m *Model) pauseCalls(c *choice, ops ...policy.Op) (most int) {
	for _, p := range m.policies() {
		if h := c.outline(p); h != nil {
			most = max(most, game.MostSteps(p, h, ops...))
		}
	}
	return most
}

// possible reports whether the environment can make choice c.
func (m *Model) possible(c *choice, s *State) bool {
	assume := &m.policy.Assume
	switch c.event {
	case Restart:
		return (assume.LatePlacement || !c.has(late)) && (s.Finished || !c.has(saveFailed))
	case Recover:
		return assume.LateRecovery || !c.has(late)
	case Deliver:
		return c.has(placement) && assume.LatePlacement || c.has(recovery) && assume.LateRecovery
	case OpenMenu:
		return !s.Truth.InMenu || !s.MenuOpen
	case CloseMenu:
		return s.Truth.InMenu || s.MenuOpen
	case Unpossess, Finish:
		return s.Pawn != NoPawn
	case BreakPhysics:
		return s.Healthy
	case MendPhysics:
		return s.Pawn != NoPawn && !s.Healthy
	case EnginePause:
		return !s.WorldPaused
	case EngineUnpause:
		return s.WorldPaused
	}
	return true
}

// searchGuard returns the guard of c in the search. A frame's numbers are read
// only if it drives the car. A boundary sample brings its own heat and history,
// so it is tried once for each view of the game: on cold, idle brakes.
func (m *Model) searchGuard(c *choice) func(*State) bool {
	if m.options.EveryAction {
		return func(s *State) bool { return m.possible(c, s) }
	}
	driver := c.driver()
	if c.Refusals != 0 {
		// A refusal needs a call, and only one that would change something is made.
		plain := *c
		plain.Refusals = 0
		worth, pauses, unpauses := m.searchGuard(&plain), m.pauseCalls(c, policy.PauseWorld) > 0, m.pauseCalls(c, policy.UnpauseWorld) > 0
		return func(s *State) bool { return (s.WorldPaused && unpauses || !s.WorldPaused && pauses) && worth(s) }
	}
	switch {
	case c.boundary:
		return func(s *State) bool { return s.Cars == [2]Brakes{} && s.drives(driver) }
	case c.event == Drive, c.event == Frame && (c.words&^(rival|scores|finishes) != 0 || c.numbers != newChoice(Frame, 0).numbers):
		return func(s *State) bool { return s.drives(driver) }
	case m.options.Beside != nil: // the rest reads what only this policy believes
	case c.has(sameAddress | bound): // with no handle, every pawn is another
		return func(s *State) bool { return s.hasHandle }
	case c.event == Recover && c.own == nil && (c.words != landed || c.Obstacles != game.Obstacles{}):
		// A RECOVER that its handler turns down at once goes one way only.
		if _, isGate := game.RecoverEntry(m.policy); isGate {
			return func(s *State) bool { return s.Gates.Open(policy.RecoverGate) }
		}
	}
	return func(s *State) bool { return m.possible(c, s) }
}
