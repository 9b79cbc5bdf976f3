// Package runlog tells package audit what a log means that has a file's own events, calls and
// variables. [Subject] does so for a machine file. A host does it for its guest with the rest.
//
// The words are those of the lockstep protocol (words.go). The records of a call are read into
// a list of claims, each one name with one value (read.go). Once a session is whole, its results
// are tied to their calls (link.go). The search then takes each step that the call can be, notes
// all that a log could say of it, and keeps it if every claim is true (step.go). So what a log
// leaves out needs no code: it is a claim that was not made.
package runlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
)

// A section is a key of a record, and holds claims of one kind.
type section uint8

const (
	// What the world chose may stand on either record of a call.
	inArgs section = iota
	inInputs
	inAnswers
	inTruth
	// What the program made of it stands on the return.
	inCalls
	inEffects
	inGates
	inState
	sectionCount
)

var sectionNames = [sectionCount]string{"args", "inputs", "answers", "truth", "calls", "effects", "gates", "state"}

// Sections returns the keys of a record that hold a file's own names.
func Sections() []string { return slices.Clone(sectionNames[:]) }

// AttemptField ties a late result to the answer of its call.
const AttemptField = "attempt"

// A term is something of which a log can give the value.
type term struct {
	section section
	name    string
	kind    *lang.Type
	// get returns the value in a step as JSON, or "" if it has none there. call is a place among the step's calls.
	get func(s *Step, call int) string

	variable *lang.Variable
	gate     *lang.Gate
	// start is that of an effect which has it wherever "effects" leaves the effect out.
	start string
}

func (t *term) String() string { return sectionNames[t.section] + "." + t.name }

// terms are those that one object of a record can have.
type terms struct {
	all   []*term
	names []string
}

func (t *terms) add(more *term) { t.all, t.names = append(t.all, more), append(t.names, more.name) }

// A happening is what a record can name: an event, or the result of a call.
type happening struct {
	name  string
	event *lang.Event
	call  *lang.Call
	args  terms
	reach reach
	// quiet: no handler runs and no call is made, so a program may never learn of it.
	quiet bool
}

// reach is what some steps can do.
type reach struct {
	calls  []*lang.Call
	inputs []*lang.Variable
}

// A request is a call of the file's, or a host's step that the world can refuse.
type request struct {
	*lang.Call
	args terms
}

// A Host describes the program that a guest runs in.
type Host struct {
	// Sees reports whether a design can read a fact at any time.
	Sees func(*lang.Fact) bool
	// Advice says how a log has a name of the host's, which the guest's sections lack.
	Advice map[string]string
}

// Words are all that a log can say of one compiled file.
type Words struct {
	// Calls and Fields are for an audit.Subject. The last field is [AttemptField].
	Calls, Fields []string
	// Advice is for keys that a record cannot have.
	Advice map[string]string

	program    *packed.Program
	host       Host
	happenings []*happening
	requests   []*request
	sections   [sectionCount]terms // those whose names are the same in every record
	answer     terms               // outcome and late
	// flat has the term of each field, such as gate.NAME, that follows the sections.
	flat []*term

	watches, spec map[*lang.Procedure]bool
	hasDesign     bool
}

// NewWords returns those of p. host is zero for a machine file.
func NewWords(p *packed.Program, host Host) *Words {
	m := p.Machine
	w := &Words{
		program: p, host: host, Fields: Sections(), hasDesign: len(m.Handlers) > 0,
		watches: map[*lang.Procedure]bool{}, spec: map[*lang.Procedure]bool{},
		Advice: map[string]string{"result_of": `a log has no one order to count late calls in; give the call's answer an "attempt", and its result the same`},
	}
	for _, list := range m.SpecProcedures() {
		w.spec[list], w.watches[list] = true, slices.Contains(m.Watches, list)
	}
	w.addVariables()
	w.addGates()
	w.addHappenings()
	w.addRequests()
	for _, t := range slices.Concat(w.sections[inState].all, w.sections[inGates].all) {
		if t.gate != nil {
			w.flat, w.Fields = append(w.flat, t), append(w.Fields, "gate."+t.name)
		} else if t.kind.Kind == lang.Boolean {
			w.flat, w.Fields = append(w.flat, t), append(w.Fields, "latch."+t.name)
		}
	}
	w.Fields = append(w.Fields, AttemptField)
	for _, list := range w.sections {
		for _, t := range list.all {
			w.Advice[t.name] = belongsIn(t)
		}
	}
	for _, h := range w.happenings {
		for _, t := range h.args.all {
			w.Advice[t.name] = cmp.Or(w.Advice[t.name], belongsIn(t))
		}
	}
	return w
}

// IsResult reports whether the one with that index in [Words.Calls] is a result.
func (w *Words) IsResult(call int) bool { return w.happenings[call].call != nil }

func belongsIn(t *term) string {
	return fmt.Sprintf(`write it as "%s":{%q:...}`, sectionNames[t.section], t.name)
}

func (w *Words) addVariables() {
	p := w.program
	watched := map[*lang.Variable]bool{}
	lang.InspectSteps(func(step *lang.Statement) {
		if step.Place != nil {
			watched[step.Place.Root()] = true
		}
	}, p.Machine.Watches...)
	for _, v := range p.Machine.Variables {
		add := func(in section, at func(*Step) packed.State) *term {
			t := &term{section: in, name: v.Name, kind: v.Type, variable: v, get: func(s *Step, _ int) string { return w.valueOf(v, at(s)) }}
			w.sections[in].add(t)
			return t
		}
		end, settled := func(s *Step) packed.State { return s.end }, func(s *Step) packed.State { return s.settled }
		switch {
		case v.Table == lang.TruthTable:
			add(inTruth, settled)
		case v.Table == lang.EffectTable && watched[v]:
			add(inEffects, settled)
		case v.Table == lang.EffectTable:
			if t := add(inEffects, end); !v.Builtin && (v.BySpec == nil || !w.hasDesign) {
				t.start = w.valueOf(v, p.Initial()[0])
			}
		default:
			if add(inState, end); v.BySpec != nil && w.hasDesign {
				add(inInputs, nil).get = func(s *Step, call int) string { return w.valueOf(v, s.inputsAfter(call)) }
			}
		}
	}
}

func (w *Words) valueOf(v *lang.Variable, s packed.State) string {
	if s == nil {
		return ""
	}
	return standin.JSON(v.Type, w.program.Value(v, s))
}

// addGates adds those that have a value at the end of any step.
func (w *Words) addGates() {
	for _, gate := range w.program.Machine.Gates {
		visible := true
		lang.InspectReads(func(read *lang.Expr) {
			visible = visible && (read.Variable.Fact == nil || w.host.Sees(read.Variable.Fact))
		}, gate.Expr)
		query, err := w.program.Query(gate.Name)
		if err != nil || !visible {
			continue
		}
		w.sections[inGates].add(&term{section: inGates, name: gate.Name, kind: gate.Expr.Type, gate: gate, get: func(s *Step, _ int) string {
			value, err := query.Eval(nil, s.end)
			if err != nil {
				return ""
			}
			return standin.JSON(gate.Expr.Type, value)
		}})
	}
}

func (w *Words) addHappenings() {
	add := func(h *happening, args []lang.Local, world, handler *lang.Procedure) {
		for i, arg := range args {
			h.args.add(&term{section: inArgs, name: arg.Name, kind: arg.Type, get: func(s *Step, _ int) string { return standin.Args(s.trigger)[i].Value }})
		}
		h.reach = w.reachOf(world, handler)
		h.quiet = w.hasDesign && handler == nil && h.reach.calls == nil
		w.happenings, w.Calls = append(w.happenings, h), append(w.Calls, h.name)
	}
	for _, e := range w.program.Machine.Events {
		add(&happening{name: e.Name, event: e}, e.Args, e.Do, e.Handler)
	}
	for _, call := range w.program.Machine.Calls {
		args := append(slices.Clip(call.Args), lang.Local{Name: lang.OutcomeName, Type: call.Outcomes})
		add(&happening{name: call.Name + lang.ResultSuffix, call: call}, args, call.Delivered, call.Handler)
	}
}

func (w *Words) reachOf(lists ...*lang.Procedure) (r reach) {
	lang.InspectSteps(func(step *lang.Statement) {
		if step.Op == lang.MakeCall {
			r.calls = append(r.calls, step.Call)
		} else if step.Place != nil && slices.Contains(w.sections[inInputs].names, step.Place.Root().Name) {
			r.inputs = append(r.inputs, step.Place.Root())
		}
	}, lists...)
	return r
}

func (w *Words) addRequests() {
	calls := w.program.Machine.Calls
	if host := w.program.Machine.Host; host != nil {
		calls = slices.Concat(calls, host.Requests)
	}
	outcomes := &lang.Type{Kind: lang.Enumeration}
	for _, call := range calls {
		r := &request{Call: call}
		for i, arg := range call.Args {
			r.args.add(&term{section: inCalls, name: "args." + arg.Name, kind: arg.Type, get: ofCall(func(c *madeCall) string {
				if c.call != call {
					return ""
				}
				return c.args[i]
			})})
			r.args.names[i] = arg.Name
		}
		for _, outcome := range call.Outcomes.Values {
			if !slices.Contains(outcomes.Values, outcome) {
				outcomes.Values = append(outcomes.Values, outcome)
			}
		}
		w.requests = append(w.requests, r)
	}
	w.answer.add(&term{section: inAnswers, name: lang.OutcomeName, kind: outcomes, get: ofCall(func(c *madeCall) string { return c.outcome })})
	w.answer.add(lateTerm)
}

func ofCall(get func(*madeCall) string) func(*Step, int) string {
	return func(s *Step, call int) string {
		if call >= len(s.calls) {
			return ""
		}
		return get(&s.calls[call])
	}
}

// The terms that every file has.
var (
	lateTerm = &term{section: inAnswers, name: "late", kind: &lang.Type{Kind: lang.Boolean}, get: ofCall(func(c *madeCall) string { return fmt.Sprint(c.late) })}
	// An attempt is only a name, so it cannot be wrong.
	attemptTerm = &term{section: inAnswers, name: AttemptField}
	countTerm   = &term{section: inAnswers, name: "length", get: func(s *Step, _ int) string { return fmt.Sprint(len(s.calls)) }}
	namesTerm   = &term{section: inCalls, get: func(s *Step, _ int) string {
		var names []string
		for _, c := range s.calls {
			names = append(names, c.call.Name)
		}
		return listOf(names)
	}}
)

func listOf(names []string) string { return "[" + strings.Join(names, ",") + "]" }
