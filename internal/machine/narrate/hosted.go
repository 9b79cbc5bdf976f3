package narrate

// This file narrates a machine that runs inside a host, which keeps the states and takes the steps.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Hosted is a run that its host replays, a step at a time.
type Hosted struct{ run }

// NewHosted returns a run with no steps yet. viewAt gives the state after n steps, and the step that led to it.
func NewHosted(p *packed.Program, viewAt func(n int) packed.View) *Hosted {
	return &Hosted{run{program: p, viewAt: viewAt}}
}

// Add records the next step, through which take goes. t is nil for one of the host's events.
func (h *Hosted) Add(t *packed.Trigger, take func(visit func(packed.Visit))) Account {
	h.last++
	return h.account(h.last, t, take)
}

// Verdict says how the run breaks or witnesses p.
func (h *Hosted) Verdict(p *packed.Property) (summary string, causes []model.Note) {
	return h.verdict(p)
}

// Grounds returns the variables that settle p at the end of the run.
func (h *Hosted) Grounds(p *packed.Property) (all []*lang.Variable) {
	for _, r := range grounds(h.view(h.last, p), p.Promise.Holds) {
		if r.variable != nil && !r.before {
			all = append(all, r.variable)
		}
	}
	return all
}

// FaultyPromise points at the run-time error that p has at the end of the run.
func (h *Hosted) FaultyPromise(p *packed.Property) []model.Note { return h.faultyPromise(p) }

// FaultyStep tells the step that would come next, which take follows up to its fault.
func (h *Hosted) FaultyStep(action string, t *packed.Trigger, fault *packed.Fault, take func(visit func(packed.Visit))) (summary string, causes []model.Note) {
	return h.faultyStep(action, t, fault, take)
}

// Behind points at the steps that gave e its value in v, which is a view of the last state or,
// if early, of the one before. Of several variables, it follows only those that isTelling accepts.
func (h *Hosted) Behind(v packed.View, e *lang.Expr, early bool, isTelling func(*lang.Variable) bool) []model.Note {
	from := len(h.records)
	for early && from > 0 && h.records[from-1].step == h.last {
		from--
	}
	reads := grounds(v, e)
	if len(reads) > 1 {
		reads = slices.DeleteFunc(reads, func(r read) bool { return r.variable == nil || !isTelling(r.variable) })
	}
	direct := slices.DeleteFunc(h.slice(reads, from, h.last), func(i int) bool {
		rec := h.records[i]
		return !slices.ContainsFunc(reads, func(r read) bool {
			return rec.ran && overlaps(rec.place, r.name) || !rec.ran && rec.keptFromWriting(r)
		})
	})
	return h.notes(direct[:min(len(direct), 2)])
}

// StepNote says what became of a step.
func StepNote(v packed.Visit) model.Note {
	if v.Refused {
		return refusal(v)
	}
	return recordOf(0, v).note
}

func refusal(v packed.Visit) model.Note {
	text := "the handler ended here, because " + v.Step.Action + " was refused"
	if Unavoidable(v) {
		text += ", as it always is while " + v.Step.Args[0].Written()
	}
	return model.Note{Span: v.Step.Text.Span(), Role: model.Decided, Text: text}
}

// Unavoidable reports whether a host's step was refused without the world being asked.
func Unavoidable(v packed.Visit) bool { return v.Step.Call != nil && holds(v.View, v.Step.Args[0]) }

// Opening begins the sentence on an event or a late result. origin is the step that made the call, or 0.
func Opening(t *packed.Trigger, origin int) string {
	words := "The event " + t.Label.String() + " happens"
	switch {
	case t.Call != nil && origin > 0:
		words = arrival(t, origin) + ": " + t.Outcome
	case t.Call != nil:
		words = "A held-back result of " + t.Call.Name + " arrives: " + t.Outcome
	case strings.Trim(t.Event.Means, " .") != "":
		words = strings.Trim(t.Event.Means, " .")
	}
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}

// FaultOf returns the run-time error with which f panics, or nil.
func FaultOf(f func()) (fault *packed.Fault) {
	defer func() {
		cause := recover()
		if fault, _ = cause.(*packed.Fault); fault == nil && cause != nil {
			panic(cause)
		}
	}()
	f()
	return nil
}

// GateNote points at the part of a Boolean gate that gives it its value.
func GateNote(v packed.View, gate *lang.Gate) model.Note {
	return Because(v, gate.Expr, fmt.Sprintf("%s is %t", gate.Name, holds(v, gate.Expr)))
}

// Because points at the part of a condition that gives it its value, and follows a claim with that reason.
func Because(v packed.View, condition *lang.Expr, claim string) model.Note {
	e := decider(v, condition)
	return model.Note{Span: e.Text.Span(), Role: model.Decided, Text: claim + ", because " + cmp.Or(whole(e), reason(v, condition))}
}

// Values puts into words what settles a condition: "lights is 1".
func Values(v packed.View, condition *lang.Expr) string { return list(grounds(v, condition)) }

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// Ground returns the smallest part of a condition that settles it, written so that it is true
// in v. It is empty if that is a constant.
func Ground(v packed.View, condition *lang.Expr) string {
	e := decider(v, condition)
	isCompound := func(e *lang.Expr) bool {
		return !slices.Contains([]lang.ExprKind{lang.ConstExpr, lang.FactExpr, lang.GateExpr, lang.IndexExpr, lang.CallExpr, lang.QuantifierExpr}, e.Kind)
	}
	operator := map[lang.ExprKind]string{lang.EqualExpr: "==", lang.UnequalExpr: "!=", lang.OrderExpr: e.Name}[e.Kind]
	switch {
	case e.Kind == lang.ConstExpr:
		return ""
	case holds(v, e):
		return e.Written()
	case !isCompound(e):
		return "!" + e.Written()
	case opposites[operator] != "" && !slices.ContainsFunc(e.Args, isCompound):
		return e.Args[0].Written() + " " + opposites[operator] + " " + e.Args[1].Written()
	}
	return "!(" + e.Written() + ")"
}

// pivot returns the one written argument of a host's function that would give it another
// value by itself, or nil.
func pivot(v packed.View, call *lang.Expr) (one *lang.Expr) {
	valueWith := func(flipped int) bool {
		var values bdd.Vars
		for i, arg := range call.Args {
			values.Add(bdd.Var(i), holds(v, arg) != (i == flipped))
		}
		return call.Cond.Holds(&values)
	}
	value := valueWith(-1)
	for i, arg := range call.Args[:len(call.HostFunction().Parameters)] {
		if valueWith(i) == value {
			continue
		}
		if one != nil {
			return nil
		}
		one = arg
	}
	return one
}
