package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// Words is the vocabulary of the policy language.
type Words struct {
	Facts     []FactInfo
	Functions []Term // with their parameters
	Outputs   []Term // indexed by [Output]
	Events    []Term // indexed by [Event]
	Steps     []Term // indexed by [Op], with their arguments
	Checks    []Term // of the teleport verifier
	Settings  []Setting

	// Format 2 adds the rest.
	Hooks      []Term // the events after Events
	NewSteps   []Term // the operations after Steps
	NewEffects []Term
	Deniable   []Term // what a denial can list; the first four are indexed by [Output]
}

// Vocabulary returns every name that a policy can use without defining it.
func Vocabulary() Words {
	w := Words{
		Facts:    slices.Clone(facts),
		Outputs:  slices.Clone(outputs[:]),
		Events:   slices.Clone(events[:firstHook]),
		Settings: slices.Clone(settings),

		Hooks: slices.Clone(events[firstHook:]), NewEffects: []Term{penalised},
	}
	for _, f := range vocabulary.AllFunctions() {
		w.Functions = append(w.Functions, Term{f.Signature(), f.Meaning})
	}
	for _, op := range ops[:AddPenalty] {
		w.Steps = append(w.Steps, op.Term)
	}
	for _, op := range ops[AddPenalty:] {
		w.NewSteps = append(w.NewSteps, op.Term)
	}
	for _, d := range deniable {
		w.Deniable = append(w.Deniable, Term{d.gate.String(), d.meaning})
	}
	for _, check := range teleportChecks {
		w.Checks = append(w.Checks, check.Term)
	}
	return w
}

// vocabulary is the same tables, in the form that the compiler takes.
var vocabulary = func() *lang.Vocabulary {
	v := &lang.Vocabulary{
		FirstLatch: FirstLatch, MaxLatches: MaxLatches, Functions: functions,
		ExampleStep: NewEpoch.String(), Describe: describe, Forbid: forbid,
		// Traces and queries have these fields beside facts, latches and gates.
		Reserved: strings.Fields("guard possessed pawns handle landed_pawn address_reused in_flight checkpoint_sample fee_s"),
	}
	v.Builtins = sync.OnceValue(func() (all []lang.Builtin) {
		for _, b := range Builtins() {
			all = append(all, lang.Builtin{Name: b.Name, Source: b.Source})
		}
		return all
	})
	for _, s := range settings {
		v.Settings = append(v.Settings, lang.Setting{Key: s.Key, Required: s.Default == nil, Check: s.check})
	}
	checks := lang.Setting{Key: checksKey, Item: "check"}
	for _, check := range teleportChecks {
		checks.Choices = append(checks.Choices, check.Name)
	}
	v.Settings = append(v.Settings, checks)
	for _, f := range facts {
		v.Facts = append(v.Facts, lang.Fact{Name: f.Name, Var: f.Fact, Scope: f.scope, Effect: f.Kind == Effect})
	}
	for o := range outputCount {
		v.Outputs = append(v.Outputs, lang.Output{Name: o.String(), Place: o.place()})
	}
	for e := range firstHook {
		v.Events = append(v.Events, e.String())
	}
	for _, op := range ops {
		kind := lang.StepKind{Scope: op.scope, CanFail: op.canFail}
		kind.Name, kind.Argument, _ = strings.Cut(op.Name, " ")
		if op.result != nil {
			kind.Result = op.result.String()
		}
		v.Steps = append(v.Steps, kind)
	}
	addFormat2(v)
	return v
}()
