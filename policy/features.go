package policy

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

// Features is a policy of format 2 as the game runs it. It is for this module's models and
// tools, and its fields and methods may change.
type Features struct {
	*packed.Guest
	// Own has the outline of each event of the policy's, and of each result that can come late.
	Own map[string]*Handler
	// Frame is the outline of all that a frame can run: drive_denied, and then the hooks.
	Frame *Handler
}

// The tables that only format 2 has, and that machine files lack.
const (
	DenialTable  = lang.DenialTable
	ExcusedTable = lang.ExcusedTable
)

var penalised = Term{"penalised", "add_penalty put a penalty on the clock"}

// deniable lists what a denial can withhold, by the gate that decides it.
var deniable = []struct {
	gate            Output
	undone, meaning string
}{
	{ClockGate, "!clock_ran", "the race clock runs"},
	{RecoverGate, "!(recover_pressed && teleported)", "RECOVER moves the car"},
	{MotorGate, "!motor_drove", "the player's car is driven, and not stopped"},
	{RivalGate, "!rival_drove && (!rival_moved || restart_pressed)", "the rival drives, and is recovered when it asks"},
	{CheckpointGate, "!scored", "a crossing scores"},
}

// addFormat2 gives v the names that only format 2 finds declared.
func addFormat2(v *lang.Vocabulary) {
	v.Hooked = OnDriveDenied.String()
	for _, hook := range events[firstHook:] {
		v.Hooks = append(v.Hooks, hook.Name)
	}
	// These are the events of the race model that have no handler of their name, and then those of the braking model.
	v.Happenings = strings.Fields("tick cross finish deliver pause open_menu close_menu lose_focus gain_focus spawn possess unpossess destroy " +
		"break_physics mend_physics engine_pause engine_unpause recover_rival")
	v.ReservedEvents = []string{"drive", AddPenalty.String()}
	v.Unseen = map[string]string{OnCarDriven.String(): "it runs for each car, apart from the race; read motor_drove or rival_drove"}
	for _, d := range deniable {
		v.Deniable = append(v.Deniable, lang.Deniable{Name: d.gate.String(), Undone: d.undone})
	}
	penalty, press := &v.Steps[AddPenalty], &v.Steps[Press]
	penalty.Format, penalty.Effect, penalty.EffectMeans, penalty.RefusedWhile = NewestFormat, penalised.Name, penalised.Meaning, "finished"
	press.Format, press.Keys = NewestFormat, []string{OnRestart.String(), OnRecover.String(), OnPauseKey.String()}
	for _, ready := range []bool{true, false} {
		var start Facts
		for _, f := range []Fact{GuardInitial, HasPawn, ChassisReady, Placed, Answered, Focused, Interrupted, CircuitReady, MayRace, MustRace} {
			start.Add(f, ready || f != CircuitReady && f != MayRace && f != MustRace)
		}
		v.Starts = append(v.Starts, start)
	}
}

// compileFormat2 returns no features for a policy that format 1 can express too. That one
// keeps the digest which it would have there.
func compileFormat2(root string, chain lang.Chain, lint bool) (*lang.Program[Op], *Features, error) {
	m, err := lang.CheckPolicy(vocabulary, root, chain, lint)
	if err != nil {
		return nil, nil, err
	}
	if !chain.Dialect.Typed && !slices.ContainsFunc(chain.Entries, isNew) && !slices.ContainsFunc(m.Host.Handlers[firstHook:], func(h *lang.Procedure) bool { return h != nil }) {
		if program, err := lang.Compile[Op](vocabulary, root, chain.Entries, false); err == nil {
			return program, nil, nil
		}
	}
	outline, err := lang.OutlineOf[Op](m, chain.Entries)
	if err != nil {
		return nil, nil, err
	}
	guest, err := packed.CompileGuest(m)
	if err != nil {
		return nil, nil, err
	}
	return &outline.Program, &Features{guest, outline.Own, outline.Hooked}, nil
}

// isNew reports whether format 1 lacks an entry's table, or its kind of value there.
func isNew(e Entry) bool {
	table, _ := e.Split()
	if table == GateTable || table == InvariantTable {
		return e.Value.Kind != tomldoc.String
	}
	return slices.ContainsFunc(lang.PolicyTables(), func(t lang.MachineTable) bool { return t.Name == table && !t.InFormat1() })
}
