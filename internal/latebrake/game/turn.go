package game

import (
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A Turn is one event. Set Policy, Game and Answers, call one of Handle, Deliver
// and Frame, then read Game, Effects and Result.
type Turn struct {
	Policy  *policy.Policy
	Game    Game
	Answers Answers
	// Watcher, if not nil, is told of each step and gate that the event goes through.
	Watcher Watcher
	// Own must be set if the policy has features. Its variables then take the place of
	// Game.Latches, and the Watcher is told of gates only.
	Own *packed.Run
	// Asked, if not nil, is told of each move, pause call and fee, before any result is handled.
	Asked func(Question)

	Effects Effects
	// Result reports the teleport that the event made, if Moved. Unless
	// Answers.Late, it has already been handled.
	Result Result
	Moved  bool
	// Acted: a step ran that does more than steer the handler or write a latch.
	Acted bool
	// Binding is the last step that wrote the weak handle, or zero.
	Binding policy.Op
	// EverReset: the race was reset, even if a commit undid that. Restored: it was
	// replaced by the copy that a late result carried.
	EverReset, Restored bool

	// Only a policy with features sets the next few. RestartActed is Acted for the restart
	// handler alone, and counts a change of the policy's variables too.
	Press                  Press
	RestartActed           bool
	Penalised, PenaltyLost bool // add_penalty was accepted; a commit took one back

	fees
	calls  uint8
	result resultInHand
	// car is the one that car_driven runs on. view then stands for Game.
	car  *Car
	view View
}

// A Question is a step whose outcome is up to the world.
type Question struct {
	Op       policy.Op
	Refused  bool     // of a pause call
	Obstacle Obstacle // of a fee
}

func (t *Turn) ask(q Question) {
	if t.Asked != nil {
		t.Asked(q)
	}
}

type resultInHand struct {
	event    policy.Event
	tag      uint64
	verified bool
	pawn     Pawn
}

// A Watcher follows a [Turn] through the policy.
type Watcher interface {
	// Step is called for each step that is reached, with the facts at that moment.
	Step(step *policy.Step, facts policy.Facts, fate Fate)
	// Gate is called for each gate that a frame reads.
	Gate(gate policy.Output, facts policy.Facts, open bool)
}

// Fate is what became of a step that was reached.
type Fate uint8

// The fates of a step.
const (
	Ran     Fate = iota
	Skipped      // its condition was false
	Stopped      // it ended its handler: a require failed, or the fee was refused
)

// Handle runs the handler of an event that is not a result.
func (t *Turn) Handle(event policy.Event) { t.run(event) }

// Deliver runs the handler of a teleport's result.
func (t *Turn) Deliver(r *Result) {
	t.result = resultInHand{r.Event, r.Tag, r.Verified, r.Pawn}
	t.staged, t.hasStaged, t.stagedEarlier = r.Staged, r.HasStaged, !t.Moved
	t.stagedPenalties = r.penalties
	t.run(r.Event)
}

// Tag returns the latest attempt's tag, for the kind of result that event takes.
func (g *Game) Tag(event policy.Event) uint64 {
	if event == policy.OnRecoveryResult {
		return g.RecoveryTag
	}
	return g.PlacementTag
}

// facts returns all that a handler can read. The compiler has made sure that it
// reads those of a result only while one is in hand.
func (t *Turn) facts() policy.Facts {
	if t.car != nil {
		return t.view.Facts()
	}
	return (t.Game.View() |
		bit(policy.CareerSaved, !t.Answers.SaveFailed) |
		bit(policy.CurrentAttempt, t.result.tag == t.Game.Tag(t.result.event)) |
		bit(policy.Verified, t.result.verified)).Facts()
}

// run interprets the code of an event's handler.
func (t *Turn) run(event policy.Event) {
	if t.Own != nil {
		t.enter(event)
		return
	}
	code := lang.CodeOf(t.Policy.On(event))
	for next := 0; next < len(code); {
		next = t.execute(&code[next])
	}
}

// execute takes one instruction, and returns the index of the next.
func (t *Turn) execute(in *lang.Instruction[policy.Op]) int {
	var facts policy.Facts
	if in.When != nil {
		facts = t.facts()
	}
	fate, next := Ran, in.Then
	switch {
	case in.When != nil && !in.When.Cond.Holds(&facts):
		fate, next = Skipped, in.Else
		if in.Op == policy.Require {
			fate = Stopped
		}
	case in.Op.CanFail():
		accepted := t.attempt(in.Op)
		if !accepted {
			fate, next = Stopped, in.Failed
		}
	}
	if t.Watcher != nil { // first, since a move goes on to the steps of its result
		t.Watcher.Step(in.Step, facts, fate)
	}
	if fate == Ran && !in.Steers() {
		t.Acted = t.Acted || in.Op > policy.Clear
		t.perform(in.Step)
	}
	return next
}

// attempt carries out a step that can fail.
func (t *Turn) attempt(op policy.Op) (accepted bool) {
	if op != policy.StageFee && op != policy.ChargeFee {
		panic(unimplemented(op))
	}
	return t.charge(op)
}

func unimplemented(op policy.Op) string {
	return "the step " + op.String() + " is declared, but nothing carries it out"
}

// perform carries out a step that cannot fail.
func (t *Turn) perform(step *policy.Step) {
	g := &t.Game
	switch step.Op {
	case policy.Set:
		g.Latches |= 1 << (step.Latch - policy.FirstLatch)
	case policy.Clear:
		g.Latches &^= 1 << (step.Latch - policy.FirstLatch)

	case policy.RequestPlacement:
		g.Guard.Request()
		g.PlacementTag++
	case policy.Acknowledge:
		g.Guard.Result(t.result.verified)
	case policy.AssumePlaced:
		g.Guard.Result(true)
	case policy.ResetGuard:
		g.Guard = rules.InitialSpawn
	case policy.ForgetPawn:
		g.Handle, t.Binding = Pawn{}, step.Op
	case policy.BindMovedPawn:
		g.Handle, t.Binding = t.result.pawn, step.Op
	case policy.BindPossessedPawn:
		g.Handle, t.Binding = g.Player, step.Op
	case policy.MoveToGrid:
		t.move(step.Op, policy.OnPlacementResult)
	case policy.ResetRace:
		t.reset()

	case policy.CommitStaged:
		t.commit()
	case policy.SettleFee:
		t.settle()
	case policy.NewRecoveryTag:
		g.RecoveryTag++
	case policy.MoveToLanding:
		t.move(step.Op, policy.OnRecoveryResult)
	case policy.MoveRival:
		t.Effects.RivalMoved = true

	case policy.NewEpoch:
		g.Epoch++
	case policy.NewRevision:
		if g.Player.Exists() {
			g.Revision++
		}
	case policy.ForgetSample:
		g.Sample = rules.Sample{}
	case policy.PauseWorld:
		t.askEngine(step.Op, &t.Effects.AskedPause)
	case policy.UnpauseWorld:
		t.askEngine(step.Op, &t.Effects.AskedUnpause)
	case policy.OpenMenu:
		g.MenuOpen = true
	case policy.CloseMenu:
		g.MenuOpen = false
	case policy.Neutralise:
		t.Effects.Neutralised = g.Player.Exists()

	case policy.SuspendHeat:
		t.Effects.Wiring |= suspendedHeat
	case policy.ResetHeat:
		if g.Player.Exists() {
			t.Effects.Wiring |= resetHeat
		}
	case policy.ClearEstimate:
		t.Effects.Wiring |= clearedEstimate
	case policy.SuspendRivalHeat:
		t.Effects.Wiring |= suspendedRivalHeat
	case policy.ResetRivalHeat:
		t.Effects.Wiring |= resetRivalHeat
	case policy.SampleHeat, policy.SampleEstimate, policy.CapSpeed, policy.LimitReverse:
		t.car.perform(step.Op, t.Policy.Braking())
	default:
		if !step.Op.CanFail() {
			panic(unimplemented(step.Op))
		}
	}
}

// PauseCalls returns how many pause and unpause calls the event has made.
func (t *Turn) PauseCalls() int { return int(t.calls) }

func (t *Turn) askEngine(op policy.Op, asked *bool) {
	pause := op == policy.PauseWorld
	if t.Game.WorldPaused == pause {
		return
	}
	*asked = true
	refused := t.Answers.Refusals>>t.calls&1 != 0
	if t.ask(Question{Op: op, Refused: refused}); !refused {
		t.Game.WorldPaused = pause
	} else {
		t.Effects.Refused = true
	}
	t.calls++
}

// move teleports the possessed pawn. With no pawn or no finite target, the
// result is a failure and the engine is not asked.
func (t *Turn) move(op policy.Op, report policy.Event) {
	t.ask(Question{Op: op})
	g, m := &t.Game, t.Answers.Move
	t.Moved = true
	t.Effects.Teleported = g.Player.Exists() && !m.BadTarget
	if t.Effects.Teleported && m.LosesPhysics {
		g.Healthy = false
	}
	t.Result = Result{report, g.Tag(report), t.Effects.Teleported && m.Verified, g.Player, t.staged, t.hasStaged, t.stagedPenalties}
	if !t.Answers.Late {
		t.Deliver(&t.Result)
	}
}
