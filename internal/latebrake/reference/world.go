// Package reference is the game's world with no abstraction, for tests to hold the
// models against: a real clock, real counters, pawns with identities and addresses, a
// list of results in flight, and the brakes, all in one state.
//
// It cannot be searched, only walked at random. It has an interpreter of its own and
// judges each promise from its sentence, so it shares nothing with the models but the
// parsed policy (for one with features, its checked tree) and the game's pure rules. Keep
// it plain, however slow that is.
package reference

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A World is one game in progress.
type World struct {
	policy *policy.Policy
	random *rand.Rand

	// The engine.
	circuitReady, paused, focused bool
	living                        []*pawn
	player                        *pawn // the possessed one, or nil
	spawned                       int
	inFlight                      []*result

	// The game.
	guard                            rules.Guard
	latches                          map[string]bool
	menuOpen                         bool
	handle                           *pawn
	race                             clock
	sample                           *sample
	placementTag, recoveryTag, epoch uint64
	// Cars holds the player's brakes, then the rival's.
	Cars [2]Brakes

	truth truth
	features
}

type pawn struct {
	id, address        int
	destroyed, healthy bool
	revision           uint64
}

func (p *pawn) String() string { return fmt.Sprintf("#%d at address %d", p.id, p.address) }

type sample struct {
	pawn            *pawn
	revision, epoch uint64
}

// A result reports a teleport.
type result struct {
	handler  policy.Event
	tag      uint64
	verified bool
	pawn     *pawn
	staged   *clock

	// The game sees none of these.
	landed, delivered bool
	restarts          int // how many there had been when it was sent; -1 if its own was called off
}

// truth is what really happened, whatever the game believes.
type truth struct {
	restarts int
	placed   *pawn // by the latest restart
	// A hold ends when the player resumes. A focus hold also needs the world to run.
	held, focusHold  bool
	inMenu, raceOver bool
	// sampled has driven without a break since the checkpoint's last sample, and
	// followed since a frame in which it was owed everything.
	sampled, followed *pawn
	// documented are the brakes as the game's documents would have them.
	documented [2]Brakes
}

// New returns a world that is some way into a race, with a healthy pawn possessed.
func New(p *policy.Policy, random *rand.Rand) *World {
	w := &World{policy: p, random: random, focused: true, guard: rules.InitialSpawn, latches: map[string]bool{}}
	w.circuitReady = !w.oneIn(20)
	w.player = w.newPawn()
	w.race.Race = rules.NewRace(oneOf(random, 1, 2, 4), oneOf(random, 1, 1, 3))
	w.race.Advance(oneOf(random, 0, 0.25, 1, 3.2, 11.3, 60.1))
	w.race.Recoveries = oneOf[int32](random, 0, 0, 0, math.MaxInt32-2, math.MaxInt32-1, math.MaxInt32)
	for car := range w.Cars {
		w.Cars[car].Heat = rules.NewBrakeHeat(p.Heat())
	}
	w.truth.documented = w.Cars
	if p.Features != nil {
		w.startFeatures(p.Features.Machine)
	}
	return w
}

func (w *World) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func oneOf[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

// newPawn spawns a pawn at any free address. There are few, so that they are used again.
func (w *World) newPawn() *pawn {
	w.spawned++
	p, addresses := &pawn{id: w.spawned, healthy: true}, len(w.living)+2
	if most := w.policy.Assume.Pawns; most != policy.Any {
		addresses = most + 1
	}
	for p.address == 0 || slices.ContainsFunc(w.living, func(q *pawn) bool { return q.address == p.address }) {
		p.address = 1 + w.random.IntN(addresses)
	}
	w.living = append(w.living, p)
	return p
}

// awaited reports whether r is the first answer to a request that no restart has replaced.
func (w *World) awaited(r *result) bool { return !r.delivered && r.restarts == w.truth.restarts }

func (w *World) waitsFor(handler policy.Event) bool {
	return slices.ContainsFunc(w.inFlight, func(r *result) bool { return r.handler == handler && w.awaited(r) })
}

// Living returns how many pawns are alive.
func (w *World) Living() int { return len(w.living) }

// InFlight returns how many results are on their way.
func (w *World) InFlight() int { return len(w.inFlight) }

var words = policy.Vocabulary()

// Facts holds values under their names in the policy language.
type Facts map[string]bool

// visible returns the latches, and the facts that the game can read at any time.
func (w *World) visible() Facts {
	hasPawn := w.player != nil
	f := make(Facts, len(words.Facts))
	f["guard_initial"], f["guard_awaiting"] = w.guard == rules.InitialSpawn, w.guard == rules.AwaitingPlacement
	f["guard_rejected"], f["guard_verified"] = w.guard == rules.RejectedPlacement, w.guard == rules.VerifiedPlacement
	f["has_pawn"], f["same_pawn"], f["chassis_ready"] = hasPawn, hasPawn && w.handle == w.player, hasPawn && w.player.healthy
	f["same_address"] = hasPawn && w.handle != nil && w.handle.address == w.player.address
	f["circuit_ready"], f["world_paused"], f["menu_open"], f["finished"] = w.circuitReady, w.paused, w.menuOpen, w.race.Finished()
	for _, name := range w.policy.Latches {
		f[name] = w.latches[name]
	}
	return f
}

// Facts returns what the game can read at any time, and ground truth.
func (w *World) Facts() Facts {
	f, t := w.visible(), &w.truth
	f["restarted"], f["held"], f["in_menu"], f["focused"], f["race_over"] = t.restarts > 0, t.held, t.inMenu, w.focused, t.raceOver
	f["placed"] = t.restarts == 0 || w.player != nil && w.player == t.placed
	f["answered"] = !w.waitsFor(policy.OnPlacementResult)
	f["recovery_pending"] = w.waitsFor(policy.OnRecoveryResult)
	f["address_reused"] = t.placed != nil && t.placed.destroyed && w.player != nil && w.player.address == t.placed.address
	f["interrupted"] = t.sampled == nil
	f["may_race"] = f["placed"] && w.circuitReady && f["chassis_ready"] && !t.held && !t.inMenu && !w.paused && !t.raceOver
	f["must_race"] = f["may_race"] && f["answered"] && !t.focusHold
	return f
}
