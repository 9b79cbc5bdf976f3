package game

import (
	"cmp"
	"strconv"

	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// An Obstacle is a reason for which a running race refuses a fee. It lets a caller
// that keeps no clock and no counter choose the race's answer.
type Obstacle uint8

// The obstacles. The zero value is none.
const (
	CounterFull Obstacle = iota + 1
	RoundsAway           // settle_fee overcomes this one
)

// MaxFeeRounds is how many of an event's rounds of fees can meet an [Obstacle]. The
// race gives the same answer until the event changes it, and a new round begins then.
const MaxFeeRounds = 3

// Obstacles holds the obstacle in each round of an event.
type Obstacles [MaxFeeRounds]Obstacle

var obstacleTerms = [...]policy.Term{
	CounterFull: {Name: "counter_full", Meaning: "the recovery counter is full"},
	RoundsAway:  {Name: "rounding", Meaning: "the clock stands where adding the fee would round down"},
}

// String returns the name of o, or "accepted" for none.
func (o Obstacle) String() string { return cmp.Or(obstacleTerms[o].Name, "accepted") }

func (o Obstacle) term(round int) policy.Term {
	term := obstacleTerms[o]
	if round > 0 {
		term.Name += strconv.Itoa(round + 1)
		term.Meaning += " once the event has changed the race" + [...]string{1: "", 2: " twice"}[round]
	}
	return term
}

// ObstacleTerms explains the words that [Obstacles.Parse] takes.
func ObstacleTerms() []policy.Term {
	return []policy.Term{
		CounterFull.term(0), RoundsAway.term(0),
		{Name: "counter_full2, rounding2", Meaning: "the same, once the event has changed the race; 3 is after its second change"},
	}
}

// Terms returns each obstacle as an argument of an action, with its meaning.
func (o Obstacles) Terms() []policy.Term {
	var all []policy.Term
	for round, obstacle := range o {
		if obstacle != 0 {
			all = append(all, obstacle.term(round))
		}
	}
	return all
}

// Parse adds the obstacle that a word names. It reports false if there is none,
// or if its round has one already.
func (o *Obstacles) Parse(word string) bool {
	for round := range o {
		for _, obstacle := range []Obstacle{CounterFull, RoundsAway} {
			if obstacle.term(round).Name == word && o[round] == 0 {
				o[round] = obstacle
				return true
			}
		}
	}
	return false
}

// AllObstacles returns every choice of obstacles for so many rounds, none first.
func AllObstacles(rounds int) []Obstacles {
	all := []Obstacles{{}}
	for round := range min(rounds, MaxFeeRounds) {
		earlier := all
		for _, obstacle := range []Obstacle{CounterFull, RoundsAway} {
			for _, o := range earlier {
				o[round] = obstacle
				all = append(all, o)
			}
		}
	}
	return all
}

// FeeRounds returns the most rounds of fees that an event can go through.
func FeeRounds(p *policy.Policy, h *policy.Handler) (rounds int) {
	round, changed := 0, false
	EachStep(p, h, func(op policy.Op) {
		if op == policy.StageFee || op == policy.ChargeFee || op == policy.SettleFee {
			if changed {
				round++
			}
			rounds, changed = round+1, false
		}
		changed = changed || op == policy.ChargeFee || op == policy.SettleFee || op == policy.CommitStaged || op == policy.ResetRace ||
			op == policy.AddPenalty && rounds > 0
	})
	return rounds
}

// fees is what a [Turn] keeps of its fees and its staged copy.
type fees struct {
	staged    rules.Race
	hasStaged bool
	// The copy was made in an earlier event, or after a reset in this one.
	stagedEarlier, stagedAfterReset bool

	// The event's penalties that the live race has, and those that the copy has.
	penalties, stagedPenalties int

	round       int
	asked       bool // for a fee
	raceChanged bool // since the round began
}

// askForFee begins a new round if the race has changed, and returns what stands in the way.
func (t *Turn) askForFee(op policy.Op) (obstacle Obstacle) {
	if t.asked = true; t.raceChanged {
		t.round, t.raceChanged = t.round+1, false
	}
	if t.round < MaxFeeRounds {
		obstacle = t.Answers.Obstacles[t.round]
	}
	t.ask(Question{Op: op, Obstacle: obstacle})
	return obstacle
}

// charge carries out the two steps that end their handler if the fee is refused.
func (t *Turn) charge(op policy.Op) (accepted bool) {
	race, obstacle := t.Game.Race, t.askForFee(op)
	if obstacle == 0 {
		accepted = t.Answers.Rounding.charge(&race, t.Policy.Fee())
	}
	if op == policy.StageFee {
		t.staged, t.hasStaged, t.stagedEarlier, t.stagedAfterReset = race, accepted, false, t.Effects.RaceReset
		t.stagedPenalties = t.penalties
	} else {
		t.Game.Race, t.raceChanged = race, accepted
	}
	return accepted
}

func (t *Turn) settle() {
	if !t.hasStaged {
		return
	}
	obstacle := t.askForFee(policy.SettleFee)
	if obstacle != CounterFull {
		t.raceChanged = t.Game.Race.Settle(t.Policy.Fee())
	}
}

// commit replaces the race whole, which undoes a reset that came after the copy.
func (t *Turn) commit() {
	if t.hasStaged {
		t.Game.Race, t.Effects.RaceReset, t.raceChanged = t.staged, t.stagedAfterReset, true
		t.Restored = t.Restored || t.stagedEarlier
		t.PenaltyLost, t.penalties = t.PenaltyLost || t.stagedPenalties < t.penalties, t.stagedPenalties
	}
}

func (t *Turn) reset() {
	t.Game.Race.Reset()
	t.Effects.RaceReset, t.EverReset, t.raceChanged = true, true, true
}

// penalise only counts the penalty. Its size is the policy's business, and matters to no rule.
func (t *Turn) penalise() {
	t.Penalised, t.raceChanged = true, t.raceChanged || t.asked
	t.penalties++
}

// Lacks reports whether the copy that r carries lacks a penalty that this event has put on the live race.
func (t *Turn) Lacks(r *Result) bool { return r.penalties < t.penalties }
