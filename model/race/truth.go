package race

import "github.com/latebrake-tools/modelcheck/policy"

// Placed: no restart has happened, or the latest truly landed the pawn that is
// possessed now.
func (s *State) Placed() bool {
	return !s.Truth.Restarted || s.Possessed != 0 && s.Truth.Landed == s.Possessed
}

// Answered: the latest restart's result has been delivered, or there was none.
func (s *State) Answered() bool { return s.find(placement|awaited) < 0 }

// RecoveryPending: a recovery that no restart has voided waits for its result.
func (s *State) RecoveryPending() bool {
	return s.find(recovery|awaited) >= 0 || s.untracked&pendingKinds != 0
}

// FeeOwed: such a recovery truly landed.
func (s *State) FeeOwed() bool {
	return s.find(recovery|awaited|landed) >= 0 || s.untracked&owingKinds != 0
}

// Unplaced: the latest restart put no car on the grid.
func (s *State) Unplaced() bool { return s.Truth.Restarted && s.Truth.Landed == 0 }

// Rejected: the latest restart put no car on the grid, and the game has been told.
func (s *State) Rejected() bool { return s.Unplaced() && s.Answered() }

// AddressReused: the placed pawn is dead, and the possessed one has its address.
func (s *State) AddressReused() bool {
	return s.Truth.Restarted && s.Possessed != 0 && s.Truth.Landed == s.Possessed|dead
}

// HasDriver: the circuit is ready and the player possesses a healthy pawn.
func (s *State) HasDriver() bool { return s.CircuitReady && s.Healthy }

// Suspended: the race is held, in the menu, paused by the engine or finished.
func (s *State) Suspended() bool {
	return s.Truth.Held || s.Truth.InMenu || s.WorldPaused || s.Truth.Finished
}

// MayRace: outside it, progress is a violation.
func (s *State) MayRace() bool { return s.HasDriver() && !s.Suspended() && s.Placed() }

// MustRace: inside it, denial is a violation.
func (s *State) MustRace() bool { return s.MayRace() && !s.Truth.FocusHold && s.Answered() }

// Interrupted: a crossing now would not be one pawn's unbroken drive from the
// checkpoint's last sample.
func (s *State) Interrupted() bool { return !s.Healthy || s.Truth.Sampled != s.Possessed }

// Progress reports whether the clock, a checkpoint, the motor or the rival advanced.
func (e *Effects) Progress() bool {
	return e.ClockRan || e.Scored || e.MotorDrove || e.RivalDrove || e.RivalMoved && e.Event != Restart
}

// Charged reports whether the fee, the count or the audit changed.
func (e *Effects) Charged() bool { return e.Fees != 0 || e.Recoveries != 0 || e.FeeS != 0 }

var declared = policy.Vocabulary().Facts

// factValues gives the value of each fact that only invariants can read.
var factValues = map[policy.Fact]func(*State) bool{
	policy.Restarted:       func(s *State) bool { return s.Truth.Restarted },
	policy.Placed:          (*State).Placed,
	policy.Answered:        (*State).Answered,
	policy.Held:            func(s *State) bool { return s.Truth.Held },
	policy.InMenu:          func(s *State) bool { return s.Truth.InMenu },
	policy.Focused:         func(s *State) bool { return s.Focused },
	policy.RaceOver:        func(s *State) bool { return s.Truth.Finished },
	policy.RecoveryPending: (*State).RecoveryPending,
	policy.Interrupted:     func(s *State) bool { return s.Truth.Sampled == 0 },
	policy.MayRace:         (*State).MayRace,
	policy.MustRace:        (*State).MustRace,

	policy.RestartPressed: func(s *State) bool { return s.Effects.Event == Restart || s.Effects.Event == AbortedRestart },
	policy.RecoverPressed: func(s *State) bool { return s.Effects.Event == Recover },
	policy.Ticked:         func(s *State) bool { return s.Effects.Event.IsFrame() },
	policy.ClockRan:       func(s *State) bool { return s.Effects.ClockRan },
	policy.MotorDrove:     func(s *State) bool { return s.Effects.MotorDrove },
	policy.RivalDrove:     func(s *State) bool { return s.Effects.RivalDrove },
	policy.Scored:         func(s *State) bool { return s.Effects.Scored },
	policy.Neutralised:    func(s *State) bool { return s.Effects.Neutralised },
	policy.Teleported:     func(s *State) bool { return s.Effects.Teleported },
	policy.CarMoved:       func(s *State) bool { return s.Effects.CarMoved },
	policy.CarLanded:      func(s *State) bool { return s.Effects.CarLanded },
	policy.FeeCharged:     func(s *State) bool { return s.Effects.Charged() },
	policy.TimeLost:       func(s *State) bool { return s.Effects.TimeLost },
	policy.RaceReset:      func(s *State) bool { return s.Effects.RaceReset },
	policy.RivalMoved:     func(s *State) bool { return s.Effects.RivalMoved },
	policy.AskedPause:     func(s *State) bool { return s.Effects.AskedPause },
	policy.AskedUnpause:   func(s *State) bool { return s.Effects.AskedUnpause },
}

// Reader returns a function that gives the value in a state of every fact that
// the game can read, and of the ground truth and effects that are in wanted.
func Reader(wanted policy.Facts) func(*State) policy.Facts {
	wanted[0] = ^uint64(0)
	return ExactReader(wanted)
}

// ExactReader is [Reader] that leaves out every fact that is not wanted.
func ExactReader(wanted policy.Facts) func(*State) policy.Facts {
	var facts []policy.Fact
	var values []func(*State) bool
	for _, f := range declared {
		switch {
		case !wanted.Has(f.Fact) || f.Kind == policy.Observed || f.Kind == policy.Local:
		case factValues[f.Fact] == nil:
			panic("the fact " + f.Name + " is declared, but the race model gives it no value")
		default:
			facts, values = append(facts, f.Fact), append(values, factValues[f.Fact])
		}
	}
	return func(s *State) (known policy.Facts) {
		if wanted[0] != 0 {
			known[0] = uint64(s.view()) & wanted[0]
		}
		for i, fact := range facts {
			known.Add(fact, values[i](s))
		}
		return known
	}
}
