package racelog

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A world is a state of the game and its environment between two calls.
type world struct {
	Game  game.Game
	Clock precision // of Game.Race.Elapsed

	// What the race model's environment goes by.
	InMenu bool
	Dead   []uint32 // the destroyed pawns that a call may yet name

	// Pending are the results that a later call may deliver.
	Pending []pendingResult

	// The rest is for a policy with features.
	Own   packed.Memory
	Late  []runlog.Late
	Truth truth
}

// A precision is how well the log has told the clock.
type precision uint8

const (
	exact   precision = iota
	rounded           // to within the slack, which leaves open whether a fee fits
	atLeast           // frames of unknown length have passed
)

// A pendingResult is the result of a move, which a later call may deliver.
type pendingResult struct {
	Result game.Result
	Clock  precision // of the staged copy
	// Named results can deliver it until the time Until. A result with no attempt can deliver any.
	Attempt label
	Named   bool
	Until   int64
	Unnamed bool // its move has no attempt, so a result that names no known one can deliver it
	Awaited bool // in truth
}

// Tags, epochs and revisions are only compared for equality. Renumbering them
// after each call lets worlds with different pasts and one future merge.
const (
	past uint64 = iota
	now
)

// deadPawn is the ID of every pawn that has been destroyed.
const deadPawn = math.MaxUint32

// initialWorlds returns the worlds in which the game may have begun: as in the race
// model, with a healthy pawn possessed.
func (s *session) initialWorlds() []world {
	var all []world
	for _, ready := range s.Begin.options(circuitReadyField, true, true) {
		for _, id := range s.firstPawns {
			w := world{Game: game.Game{
				// As in the proof, the course decides only whether a crossing finishes the race.
				Race: rules.NewRace(2, 1), Guard: rules.InitialSpawn, CircuitReady: ready, Player: s.pawn(id), Healthy: true,
				PlacementTag: now, RecoveryTag: now, Epoch: now, Revision: now,
			}}
			if s.features == nil {
				all = append(all, w)
			} else {
				all = append(all, s.withFeatures(w)...)
			}
		}
	}
	return all
}

// unmetPrecondition returns why the race model's environment cannot make a call in w,
// or "". These are the conditions on which the proof offers each event.
func (w *world) unmetPrecondition(d *details) string {
	player := w.Game.Player
	switch e := d.event; {
	case (e == possess || e == destroy) && slices.Contains(w.Dead, d.id):
		return "the pawn has been destroyed"
	case e == possess && player.ID == d.id:
		return "the pawn is already possessed"
	case e == unpossess && !player.Exists():
		return "no pawn is possessed"
	case e == openMenu && w.InMenu && w.Game.MenuOpen:
		return "the menu is already open"
	case e == closeMenu && !w.InMenu && !w.Game.MenuOpen:
		return "the menu is not open"
	case d.is(saveFailedField) && !w.Game.Race.Finished():
		return "a career save fails though the race has not finished"
	}
	return ""
}

// applyEnvironment does the environment's part of a call, before the game is notified. It
// returns false if the game never is.
func (w *world) applyEnvironment(s *session, d *details) (notified bool) {
	g := &w.Game
	if d.isOwn() { // only the policy knows whether it presses the key
		return true
	}
	switch d.event {
	case spawn:
		return false
	case openMenu, closeMenu, pauseKey:
		w.InMenu = d.event == openMenu
	case possess:
		g.Player, g.Healthy = s.pawn(d.id), true
	case unpossess:
		g.Player = game.Pawn{}
	case destroy:
		w.forgetPawn(d)
		if g.Player.ID != d.id {
			return false
		}
		g.Player = game.Pawn{}
	}
	return true
}

// forgetPawn replaces the ID of a destroyed pawn, so that worlds which differ only in it merge.
func (w *world) forgetPawn(d *details) {
	if d.namedLater {
		w.Dead = append(slices.Clip(w.Dead), d.id)
		slices.Sort(w.Dead)
	}
	if w.Game.Handle.ID == d.id {
		w.Game.Handle.ID = deadPawn
	}
	if w.Game.Sample.Pawn == uint64(d.id) {
		w.Game.Sample.Pawn = deadPawn
	}
	if w.Truth.Sampled == d.id {
		w.Truth.Sampled = 0
	}
	w.Pending = slices.Clone(w.Pending)
	for i := range w.Pending {
		if pawn := &w.Pending[i].Result.Pawn; pawn.ID == d.id {
			pawn.ID = deadPawn
		}
	}
}

// canonicalize renumbers what is only compared, and drops the results that no call from
// the given time on can deliver. It leaves the slices of other worlds alone.
func (w *world) canonicalize(s *session, time int64) {
	g := &w.Game
	renumber := func(n, current uint64) uint64 {
		if n == current {
			return now
		}
		return past
	}
	var kept []pendingResult
	for _, f := range w.Pending {
		f.Result.Tag = renumber(f.Result.Tag, g.Tag(f.Result.Event))
		if f.Named && time > f.Until {
			f.Attempt, f.Named, f.Until = 0, false, 0
		}
		switch until, unnamed := s.unnamed[f.move()]; {
		case f.Named || unnamed && time <= until:
			if f.Awaited || !slices.Contains(kept, f) {
				kept = append(kept, f)
			}
		case f.Awaited && f.move() == restart:
			w.Truth.LostPlacement = true
		case f.Awaited:
			w.Truth.LostRecovery = true
		}
	}
	w.Pending = kept
	if g.Sample.Taken {
		g.Sample.Epoch = renumber(g.Sample.Epoch, g.Epoch)
		if g.Sample.Pawn == uint64(g.Player.ID) { // each pawn counts its own revisions
			g.Sample.Revision = renumber(g.Sample.Revision, g.Revision)
		}
	}
	g.PlacementTag, g.RecoveryTag, g.Epoch, g.Revision = now, now, now, now
	g.Race.NextGate, g.Race.Laps = 0, 0
}

func (f *pendingResult) move() event {
	if f.Result.Event == policy.OnPlacementResult {
		return restart
	}
	return recovery
}

// answers reports whether the result call d can be the delivery of f.
func (f *pendingResult) answers(d *details) bool {
	switch {
	case f.move() != d.event.move():
		return false
	case d.matched:
		return f.Attempt == d.attempt
	}
	return d.attempt == 0 || f.Unnamed
}

func (s *session) describeWorld(w world) string {
	g := &w.Game
	words := []string{
		"clock " + w.clock(s), fmt.Sprintf("recoveries %d", g.Race.Recoveries), "guard " + g.Guard.String(),
	}
	if !g.Player.Exists() {
		words = append(words, "no pawn")
	} else if name := s.labels[s.pawns[g.Player.ID-1].name]; name != "" {
		words = append(words, "pawn "+name)
	}
	for i, name := range s.policy.Latches {
		if g.Latches>>i&1 != 0 {
			words = append(words, name+" latch")
		}
	}
	if f := s.features; f != nil {
		_, own := f.StatesOf(0, w.Own, 0, policy.Facts{})
		words = append(words, f.DescribeState(own)...)
	}
	add := func(on bool, word string) {
		if on {
			words = append(words, word)
		}
	}
	add(!g.CircuitReady, "circuit not ready")
	add(g.MenuOpen, "menu open")
	add(g.Race.Finished(), "finished")
	return strings.Join(words, ", ")
}

func (w *world) clock(s *session) string {
	text := s.fields[elapsedField].format(w.Game.Race.Elapsed)
	if w.Clock == atLeast {
		return "at least " + text
	}
	return text
}
