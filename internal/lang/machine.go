package lang

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// MachineFormat is the version of the language in which machines are written.
const MachineFormat = 2

// NameKey is the key of the entry that names a machine.
const NameKey = "machine"

// The tables that a machine has beside [GateTable], [HandlerTable], [InvariantTable] and
// [WaiverTable]. A latch is an entry of StateTable.
const (
	ConstantTable   = "constants"
	TypeTable       = "types"
	StateTable      = "state"
	TruthTable      = "truth"
	EffectTable     = "effects"
	EventTable      = "events"
	CallTable       = "calls"
	WatchTable      = "watch"
	WitnessTable    = "witnesses"
	PossibleTable   = "always_possible"
	LeadsToTable    = "leads_to"
	NoDeadlockTable = "no_deadlock"
)

// The names that a call gives to its steps and to the handler of its result.
const (
	OutcomeName = "outcome"
	CurrentName = "current_attempt"
	LatestName  = "latest"
	// ResultSuffix follows a call's name in that of its result.
	ResultSuffix = "_result"
)

// A Machine is a checked machine file. Its lists are in the order of the file, an
// extended file's entries first.
type Machine struct {
	Name, Description string
	Host              *Host // nil unless it is a policy

	Constants []*Constant
	Types     []*NamedType
	Variables []*Variable // state, then truth, then effects
	Gates     []*Gate
	Events    []*Event
	Calls     []*Call
	Watches   []*Procedure
	Promises  []*Promise
	Waivers   []Entry

	// Handlers has the design's lists of steps. A handler can read the arguments of
	// whatever runs it, so it is here once for each distinct list of those.
	Handlers []*Procedure
	// Unreached has the handlers that nothing runs. They have not been checked.
	Unreached []Entry
	// Asked names the events, calls and results that some did asks about.
	Asked []string
	// StepCount is the number of steps as written: see [Step.Index].
	StepCount int

	names *namespace // for [Machine.Query]
}

// SpecProcedures returns the lists of steps of the events, the calls and the watches.
func (m *Machine) SpecProcedures() (all []*Procedure) {
	for _, event := range m.Events {
		all = append(all, event.Do)
	}
	for _, call := range m.Calls {
		all = append(all, call.Do, call.Delivered)
	}
	return append(all, m.Watches...)
}

// Procedures returns every list of steps, the design's first.
func (m *Machine) Procedures() []*Procedure { return slices.Concat(m.Handlers, m.SpecProcedures()) }

// Unnamed returns the constants, types, variables, calls and gates that nothing uses.
func (m *Machine) Unnamed() []Declaration {
	return slices.DeleteFunc(m.declarations(), func(d Declaration) bool { return d.Named })
}

func (m *Machine) declarations() []Declaration {
	return slices.Concat(
		mapped(m.Constants, func(k *Constant) Declaration { return k.Declaration }),
		mapped(m.Types, func(t *NamedType) Declaration { return t.Declaration }),
		mapped(m.Variables, func(v *Variable) Declaration { return v.Declaration }),
		mapped(m.Calls, func(c *Call) Declaration { return c.Declaration }),
		mapped(m.Gates, func(g *Gate) Declaration { return Declaration{Table: GateTable, Name: g.Name, At: g.At, Named: g.Read} }))
}

// A Declaration is what all entries of a machine have.
type Declaration struct {
	Table, Name string
	At          model.Span // of the name
	Means       string
	// Named is whether something uses the constant, type, variable or call.
	Named bool
}

// Key returns the key of the declaration's entry.
func (d Declaration) Key() string { return d.Table + "." + d.Name }

// A Constant is a named whole number.
type Constant struct {
	Declaration
	Value int64
}

// A NamedType is an entry of [TypeTable].
type NamedType struct {
	Declaration
	Type *Type
}

// A Variable is an entry of [StateTable], [TruthTable] or [EffectTable].
type Variable struct {
	Declaration
	Type  *Type
	Start Start
	// ByDesign and BySpec are a step of that half that writes the variable, or nil.
	ByDesign, BySpec *Statement

	// No file declares or writes a variable that is Builtin, or is a host's Fact.
	Builtin bool
	Fact    *Fact
}

// A Start is the first value of a variable, or of an element. The zero Start is the
// first value of the type. Any and a scalar Value apply to each element of an array.
type Start struct {
	Any   bool
	Value *Expr
	Items []Start // one for each element
}

// A Local is an argument, or the variable of a quantifier or of a for. It is known by
// its name, and hides an outer local of that name.
type Local struct {
	Name string
	Type *Type
}

// Fairness is what a file assumes of an event or a call: "", "weak" or "strong".
type Fairness string

// An Event is something that the world can do.
type Event struct {
	Declaration
	Args    []Local
	When    *Expr // nil for always
	Do      *Procedure
	Handler *Procedure // nil if the design has none
	Fair    Fairness
	Actor   string
}

// A Call is something that the design can ask of the world.
type Call struct {
	Declaration
	Args          []Local
	Outcomes      *Type // an enumeration
	Late          bool
	Fair          Fairness
	Do, Delivered *Procedure
	Handler       *Procedure // of the result; nil if the design has none

	// Tagged is whether some step is a new_tag of the call.
	Tagged bool
	// TracksLatest is whether it matters which pending result is the latest call's.
	TracksLatest bool
	// MaxNesting is how deep the call may go within its own results, in one step.
	MaxNesting int
	// Effect is set for one of [Host.Requests], by a step that is accepted. did asks whether one ran.
	Effect *Variable
}

// A Promise is an entry of one of the five tables of promises, or that of a [Denial].
type Promise struct {
	Declaration
	Holds *Expr   // in [LeadsToTable]: from
	To    *Expr   // only there
	Each  []Local // only there
}

// MachineOp is the [Op] of a machine's steps: [Require], [Run], [SwitchTo], [Set], [Clear]
// or one of the following.
type MachineOp uint8

// The steps that format 2 adds. They leave the low numbers to a vocabulary.
const (
	Assign = iota + 253
	MakeCall
	NewTag
)

type (
	// A Procedure is a handler, a watch, or the do or delivered of an event or a call.
	Procedure = Handler[MachineOp]
	// A Statement is one of its steps.
	Statement = Step[MachineOp]
)

// Written returns a promise on one line, for one that has no words of its own.
func (p *Promise) Written() string {
	switch holds := p.Holds.Written(); p.Table {
	case WitnessTable:
		return "Some run reaches " + holds
	case PossibleTable:
		return "From every state, some run reaches " + holds
	case LeadsToTable:
		return "Whenever " + holds + ", then or later " + p.To.Written()
	case NoDeadlockTable:
		if holds == "false" {
			return "Something can always happen"
		}
		return "Something can always happen, unless " + holds
	default:
		return holds
	}
}
