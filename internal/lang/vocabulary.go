package lang

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
)

// A Vocabulary is all that a policy finds declared.
type Vocabulary struct {
	// Builtins are the policies that a file can extend by name. The first is the default.
	Builtins func() []Builtin
	Settings []Setting

	Facts []Fact
	// A policy's latches are the variables from FirstLatch on, in the order of their names.
	FirstLatch bdd.Var
	MaxLatches int
	Functions  []Function
	Reserved   []string // further names that no latch or gate may take

	Outputs []Output
	// Events name the handlers that the host runs. Event i is bit i of a [Scope].
	Events []string
	// Steps is indexed by [Op]. Errors give ExampleStep as the name of one.
	Steps       []StepKind
	ExampleStep string

	// The next few are for format 2. Hooks name handlers that a policy may lack. They take the
	// bits of a [Scope] after the events, and the policy's own events and results the next two.
	// Any of them can follow the event that Hooked names, in the same step.
	Hooks  []string
	Hooked string
	// Happenings are what did can ask about, beside the events and hooks. No event of a
	// policy's may take one of those names, or of ReservedEvents.
	Happenings, ReservedEvents []string
	// Unseen has the events that are in no step which a watch sees, each with what to ask instead.
	Unseen   map[string]string
	Deniable []Deniable
	// Starts has the facts of each state in which the host can begin.
	Starts []bdd.Vars

	// Describe puts a scope into words.
	Describe func(Scope) string
	// Forbid returns why an event cannot have a step, or "". earlier counts, by [Op], the
	// steps that come before it there.
	Forbid func(event, op int, earlier []int) string
}

func (v *Vocabulary) ownEvent() int  { return len(v.Events) + len(v.Hooks) }
func (v *Vocabulary) ownResult() int { return v.ownEvent() + 1 }

// eventWords names the place with that number, for a message.
func (v *Vocabulary) eventWords(event int) string {
	switch event {
	case v.ownEvent():
		return "an event of the policy's own"
	case v.ownResult():
		return "the result of a call"
	}
	return "the " + slices.Concat(v.Events, v.Hooks)[event] + " event"
}

// A Deniable is something that a [Denial] can withhold.
type Deniable struct {
	Name   string
	Undone string // a condition on a step: the host did not do it
}

// A Builtin is a policy that ships with the program.
type Builtin struct {
	Name   string
	Source Source
}

// A Scope is a set of places in a policy. The vocabulary gives meaning to each bit
// but [Invariants].
type Scope uint32

// The scopes that every policy has.
const (
	Invariants Scope = 1 << 31
	Anywhere         = ^Scope(0)
)

// A Setting is a key with a fixed name, such as "recovery.fee_s".
type Setting struct {
	Key      string
	Required bool
	// Check returns what is wrong with a value, if anything.
	Check func(Value) error
	// A setting with Choices has no Check. It lists some of those, and each is an Item.
	Choices []string
	Item    string
}

// A Fact is a boolean variable that the host provides.
type Fact struct {
	Name  string
	Var   bdd.Var
	Scope Scope // where it can be read
	// Effect: it says what a step did, so a state by itself gives it no value.
	Effect bool
}

// An Output is a gate that the host reads, and so must be defined.
type Output struct {
	Name  string
	Place Scope // what it can read
}

// A Function is a boolean function that an expression can call.
type Function struct {
	Name       string
	Parameters []string
	Meaning    string
	Scope      Scope
	Compile    func(args []bdd.Cond) (bdd.Cond, error)
}

// Signature returns the function's name with its parameters.
func (f *Function) Signature() string { return f.Name + "(" + strings.Join(f.Parameters, ", ") + ")" }

// An Op is a host's type for an index into [Vocabulary.Steps].
type Op interface{ ~uint8 }

// The steps with which every vocabulary begins. The first three steer a handler. The
// host carries out all others.
const (
	Require = iota
	Run
	SwitchTo
	Set
	Clear
)

// A StepKind describes an [Op].
type StepKind struct {
	Name     string
	Argument string // what follows the name, if anything
	Scope    Scope  // the events that can have it
	// CanFail: the host may refuse the step, which ends its handler.
	CanFail bool
	// Result, if not "", is the event that reports the step's outcome, at once or later.
	Result string

	// Format is 2 for a step that format 1 lacks, and only those have the rest.
	Format int
	// Keys are the events of which the step takes one as its argument, and brings that about.
	Keys []string
	// Effect, if not "", is an effect that the step sets unless the world refuses it. The
	// world is asked as by a call of the step's name, but not while the fact RefusedWhile holds.
	Effect, EffectMeans, RefusedWhile string
}

// Enters returns the event whose handler a step with that argument can run, or "".
func (k StepKind) Enters(argument string) string {
	if k.Keys != nil {
		return argument
	}
	return k.Result
}

// mapped returns f of each item.
func mapped[T, U any](items []T, f func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = f(item)
	}
	return all
}
