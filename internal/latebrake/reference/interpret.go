package reference

import (
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// holds evaluates an expression as it was written. before is for before(EXPR).
func holds(e *policy.Expr, now, before Facts) bool {
	arg := func(i int) bool { return holds(e.Args[i], now, before) }
	switch e.Kind {
	case policy.ConstExpr:
		return e.Name == "true"
	case policy.FactExpr:
		value, known := now[e.Name]
		if !known {
			panic("the reference world has no fact " + e.Name + " here")
		}
		return value
	case policy.GateExpr:
		return holds(e.Gate.Expr, now, before)
	case policy.NotExpr:
		return !arg(0)
	case policy.EqualExpr:
		return arg(0) == arg(1)
	case policy.UnequalExpr:
		return arg(0) != arg(1)
	case policy.AndExpr:
		return arg(0) && arg(1)
	case policy.OrExpr:
		return arg(0) || arg(1)
	case policy.ChoiceExpr:
		return arg(0) && arg(1) || !arg(0) && arg(2)
	}
	if e.Name == "before" {
		return holds(e.Args[0], before, nil)
	}
	return rule(e.Name, now, arg)
}

// rule evaluates one of the game's functions.
func rule(name string, now Facts, arg func(int) bool) bool {
	switch name {
	case "can_race":
		return now["guard_initial"] || now["guard_verified"] && arg(0)
	case "drive":
		return arg(0) && arg(1) && !arg(2) && !arg(3) && !arg(4) && !arg(5) && arg(6)
	}
	panic("the reference world has no function " + name)
}

func (w *World) open(gate policy.Output, f Facts) bool {
	if w.machine != nil {
		return w.scope(f).holds(w.machine.Host.Gates[gate].Expr)
	}
	return holds(w.policy.Output(gate).Expr, f, nil)
}

// A turn is one event in progress.
type turn struct {
	*World
	*Step
	before     *snapshot
	did        map[string]bool
	record     func() // ground truth that depends on how the step ends
	saveFailed bool
	result     *result // in hand
	staged     *clock
	// stagedAfterReset: the copy descends from a reset in this event.
	stagedAfterReset bool
	// added has the step's penalties. beforeFees is the race as the step found it, with
	// those that came before it askedForFee.
	added                    []*penalty
	beforeFees               clock
	askedForFee, penaltyLost bool
	// car is the one that car_driven runs on, with the game as view.
	car  *car
	view Facts
}

func (t *turn) handle(event policy.Event) {
	if t.did[event.String()] = true; t.machine != nil {
		t.follow(t.machine.Host.Handlers[event], nil, t.forDesign)
	} else {
		t.run(t.policy.On(event))
	}
}

func (t *turn) readable() Facts {
	if t.car != nil {
		return t.view
	}
	f := t.visible()
	f["career_saved"] = !t.saveFailed
	if r := t.result; r != nil {
		f["verified"], f["current_attempt"] = r.verified, r.tag == t.tag(r.handler)
	}
	return f
}

func (w *World) tag(handler policy.Event) uint64 {
	if handler == policy.OnPlacementResult {
		return w.placementTag
	}
	return w.recoveryTag
}

func (t *turn) run(h *policy.Handler) {
	for _, step := range h.Steps {
		enabled := step.When == nil || holds(step.When, t.readable(), nil)
		switch {
		case step.Op == policy.Require && !enabled:
			return
		case step.Op == policy.Require || !enabled:
		case step.Op == policy.Run:
			t.run(step.Target)
		case step.Op == policy.SwitchTo:
			t.run(step.Target)
			return
		case step.Op == policy.Set || step.Op == policy.Clear:
			t.latches[t.policy.FactName(step.Latch)] = step.Op == policy.Set
		default:
			carriedOut := t.perform(step.Op)
			if !carriedOut {
				return
			}
			t.acted = true
		}
	}
}

// perform carries out a step. It reports false for a refused fee, which ends the handler.
func (t *turn) perform(op policy.Op) bool {
	switch op {
	case policy.RequestPlacement:
		t.guard.Request()
		t.placementTag++
	case policy.Acknowledge:
		t.guard.Result(t.result.verified)
	case policy.AssumePlaced:
		t.guard.Result(true)
	case policy.ResetGuard:
		t.guard = rules.InitialSpawn
	case policy.ForgetPawn:
		t.World.handle = nil
	case policy.BindMovedPawn:
		t.World.handle = t.result.pawn
	case policy.BindPossessedPawn:
		t.World.handle = t.player
	case policy.MoveToGrid:
		t.teleport(policy.OnPlacementResult)
	case policy.MoveToLanding:
		t.teleport(policy.OnRecoveryResult)
	case policy.MoveRival:
		t.Effects["rival_moved"] = true
		t.interruptBrakes(Rival)

	case policy.ResetRace:
		t.race.reset()
		t.Effects["race_reset"] = true
	case policy.StageFee:
		staged, accepted := t.race.Stage(t.policy.Fee())
		t.staged, t.stagedAfterReset, t.askedForFee = nil, t.Effects["race_reset"], true
		if accepted {
			t.staged = &clock{staged, t.race.penalties}
		}
		return accepted
	case policy.ChargeFee:
		t.askedForFee = true
		return t.race.Charge(t.policy.Fee())
	case policy.CommitStaged:
		if t.staged != nil {
			t.commit()
		}
	case policy.SettleFee:
		if t.staged != nil {
			t.race.Settle(t.policy.Fee())
		}
	case policy.NewRecoveryTag:
		t.recoveryTag++

	case policy.NewEpoch:
		t.epoch++
	case policy.NewRevision:
		if t.player != nil {
			t.player.revision++
		}
	case policy.ForgetSample:
		t.sample = nil
	case policy.PauseWorld:
		t.askEngine(true, "asked_pause")
	case policy.UnpauseWorld:
		t.askEngine(false, "asked_unpause")
	case policy.OpenMenu, policy.CloseMenu:
		t.menuOpen = op == policy.OpenMenu
	case policy.Neutralise:
		t.Effects["neutralised"] = t.player != nil
	default:
		t.performOnBrakes(op)
	}
	return true
}
