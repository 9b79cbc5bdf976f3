package traces

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/panics"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Errors that [Player.Fire] wraps when it cannot take a step. Any other error
// from a [Player] is a fault in the model, such as a panic.
var (
	ErrUnknownAction = errors.New("the machine has no such action")
	ErrNotEnabled    = errors.New("the action is not enabled")
	// ErrOutside comes with ErrNotEnabled, if that is only because of the machine's Constraint.
	ErrOutside = errors.New("the run has left the machine's Constraint")
)

// A Player runs a machine one step at a time, with no search and no symmetry.
// The machine's functions only ever get copies, and their panics become errors.
// A Player is not safe for concurrent use.
type Player[S any] struct {
	machine  model.Machine[S]
	props    []invariants.Property[S]
	typ      *deep.Type[S]
	fields   []model.Field[S]
	byName   map[string]int
	families instance.Families
	init     int
	states   []S // states[i+1] follows fired[i] and still has its effects
	fired    []model.Action[S]
}

// Start returns a Player in the state m.Init[init], which watches props.
func Start[S any](m model.Machine[S], init int, props ...invariants.Property[S]) (*Player[S], error) {
	typ, err := deep.For[S]()
	if err != nil {
		return nil, err
	}
	if init < 0 || init >= len(m.Init) {
		return nil, fmt.Errorf("the machine has %d initial states, so none has the index %d", len(m.Init), init)
	}
	first, err := typ.Stored(&m.Init[init])
	if err != nil {
		return nil, fmt.Errorf("initial state %d: %w", init, err)
	}
	p := &Player[S]{machine: m, props: props, typ: typ, fields: FieldsOf(m), init: init, states: []S{first}}
	if err := instance.Validate(m.Actions); err != nil {
		return nil, err
	}
	p.families = instance.FamiliesOf(m.Actions)
	p.byName = make(map[string]int, len(m.Actions))
	for i, a := range m.Actions {
		if _, taken := p.byName[a.Name]; taken {
			return nil, fmt.Errorf("two actions are named %q", a.Name)
		}
		p.byName[a.Name] = i
	}
	return p, nil
}

// Len returns the number of steps taken.
func (p *Player[S]) Len() int { return len(p.fired) }

// Steps returns the action of each step taken. The slice must not be edited.
func (p *Player[S]) Steps() []model.Action[S] { return slices.Clip(p.fired) }

// State returns a copy of the current state, with the last step's effects set.
func (p *Player[S]) State() S { return *p.withEffects(p.Len()) }

// withEffects returns a copy of the state after n steps. Copying cannot fail,
// because a cyclic state is never kept.
func (p *Player[S]) withEffects(n int) *S {
	s, _ := p.typ.Copy(&p.states[n])
	return &s
}

// stored is withEffects with the effects cleared.
func (p *Player[S]) stored(n int) *S {
	s := p.withEffects(n)
	p.typ.ClearEffects(s)
	return s
}

// Fields returns the machine's fields, as [FieldsOf] does.
func (p *Player[S]) Fields() []model.Field[S] { return p.fields }

// Values returns the current value of each of [Player.Fields], in order.
func (p *Player[S]) Values() []model.Value { return p.valuesAt(p.Len()) }

func (p *Player[S]) valuesAt(n int) []model.Value {
	stored, full := p.stored(n), p.withEffects(n)
	values := make([]model.Value, len(p.fields))
	for i, f := range p.fields {
		if f.Effect {
			values[i] = read(f, full)
		} else {
			values[i] = read(f, stored)
		}
	}
	return values
}

// Enabled returns the actions that can fire now, in the machine's order. None can outside its Constraint.
// One that [model.Each] made gives an ordinary action for each argument that it offers now.
func (p *Player[S]) Enabled() ([]model.Action[S], error) { return p.enabledAt(p.Len()) }

func (p *Player[S]) enabledAt(n int) ([]model.Action[S], error) {
	var enabled []model.Action[S]
	if inside, err := p.isInside(n); !inside {
		return nil, err
	}
	s := p.stored(n)
	for i := range p.machine.Actions {
		var err error
		if enabled, err = appendEnabled(enabled, &p.machine.Actions[i], s); err != nil {
			return nil, err
		}
	}
	return enabled, nil
}

// appendEnabled appends a if it is enabled in s, or each of its instances once.
func appendEnabled[S any](enabled []model.Action[S], a *model.Action[S], s *S) ([]model.Action[S], error) {
	if on, err := allows(a, s); !on {
		return enabled, err
	} else if !instance.IsFamily(a) {
		return append(enabled, *a), nil
	}
	err := protect("args of action", a.Name, func() {
		seen := map[string]bool{}
		for _, one := range instance.NewList(a).Instances(s) {
			if !seen[one.Name] {
				seen[one.Name], enabled = true, append(enabled, one)
			}
		}
	})
	return enabled, err
}

// isInside reports whether the state after n steps satisfies the machine's Constraint.
func (p *Player[S]) isInside(n int) (inside bool, err error) {
	if p.machine.Constraint == nil {
		return true, nil
	}
	err = protect("Constraint of", p.machine.Name, func() { inside = p.machine.Constraint(p.stored(n)) })
	return inside, err
}

func allows[S any](a *model.Action[S], s *S) (on bool, err error) {
	if a.When == nil {
		return true, nil
	}
	err = protect("When of action", a.Name, func() { on = a.When(s) })
	return on, err
}

// Fire takes the step of the enabled action with this name, or else of the one
// that the machine's Resolve gives for it. After an error nothing has changed.
func (p *Player[S]) Fire(name string) error {
	a, err := p.find(name)
	if err != nil {
		return err
	}
	next, err := p.successor(a, p.Len())
	if err != nil {
		return err
	}
	p.states, p.fired = append(p.states, next), append(p.fired, a)
	return nil
}

func (p *Player[S]) find(name string) (a model.Action[S], err error) {
	i, listed := p.byName[p.families.Bare(name)]
	listed = listed && !slices.Contains(p.families, name)
	if inside, err := p.isInside(p.Len()); !inside && (listed || p.machine.Resolve != nil) {
		return a, cmp.Or(err, fmt.Errorf("%q: %w, since %w", name, ErrNotEnabled, ErrOutside))
	}
	if listed {
		enabled, err := appendEnabled(nil, &p.machine.Actions[i], p.stored(p.Len()))
		if err != nil {
			return a, err
		}
		if k := slices.IndexFunc(enabled, func(one model.Action[S]) bool { return one.Name == name }); k >= 0 {
			return enabled[k], nil
		}
	}
	resolved := false
	if p.machine.Resolve != nil {
		if err := protect("Resolve of", name, func() { a, resolved = p.machine.Resolve(name) }); err != nil {
			return a, err
		}
	}
	if resolved {
		if a.Name == "" {
			a.Name = name
		}
		if on, err := allows(&a, p.stored(p.Len())); on || err != nil {
			return a, err
		}
	}
	if listed || resolved {
		return a, fmt.Errorf("%q: %w", name, ErrNotEnabled)
	}
	return a, fmt.Errorf("%q: %w", name, ErrUnknownAction)
}

// successor returns what a makes of the state after n steps.
func (p *Player[S]) successor(a model.Action[S], n int) (S, error) {
	s := p.stored(n)
	if err := protect("Do of action", a.Name, func() { a.Do(s) }); err != nil {
		return *s, err
	}
	next, err := p.typ.Copy(s)
	if err != nil {
		return next, fmt.Errorf("after action %q: %w", a.Name, err)
	}
	return next, nil
}

// Undo takes back the last step, and reports false if there is none.
func (p *Player[S]) Undo() bool {
	n := p.Len()
	if n == 0 {
		return false
	}
	p.states, p.fired = p.states[:n], p.fired[:n-1]
	return true
}

// protect calls one of the model's functions and turns its panic into an error.
func protect(role, name string, call func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(panics.Describe(fmt.Sprintf("%s %q", role, name), cause))
		}
	}()
	call()
	return nil
}

// A Finding is what one state or step settles about a property.
type Finding struct {
	invariants.Info
	// Verdict is Violated, Proved for a witness that was reached, or Error.
	Verdict invariants.Verdict
	Reason  string // for an Error
}

// Findings returns what the current state and the last step settle about the
// watched properties, in their order. AlwaysPossible and liveness never appear,
// since no single state or step decides them.
func (p *Player[S]) Findings() []Finding {
	var found []Finding
	for _, prop := range p.props {
		info := prop.Info()
		settled, err := p.settles(prop)
		switch {
		case err != nil:
			found = append(found, Finding{info, invariants.Error, err.Error()})
		case settled && info.Kind.IsWitness():
			found = append(found, Finding{Info: info, Verdict: invariants.Proved})
		case settled:
			found = append(found, Finding{Info: info, Verdict: invariants.Violated})
		}
	}
	return found
}

// Counterexample returns the run so far as one to prop, with what that can say of its last step.
func (p *Player[S]) Counterexample(prop invariants.Property[S]) *Trace {
	info, n := prop.Info(), p.Len()
	t := p.Trace(&info, Counterexample)
	var before *S
	if n > 0 {
		before = p.stored(n - 1)
	}
	_ = protect("property", info.Name, func() { t.Summary = cmp.Or(t.Summary, prop.Explain(before, p.withEffects(n))) }) // the trace does without
	return t
}

// settles reports whether the current state or last step breaks or witnesses prop.
func (p *Player[S]) settles(prop invariants.Property[S]) (bool, error) {
	info, n := prop.Info(), p.Len()
	state, _, _ := prop.Funcs()
	switch info.Kind {
	case invariants.KindAlways, invariants.KindSometimes:
		holds, err := p.evaluate(info, state, n)
		return holds == info.Kind.IsWitness(), err
	case invariants.KindStep, invariants.KindSometimesStep, invariants.KindRefines:
		if n == 0 && state != nil {
			holds, err := p.evaluate(info, state, n)
			return !holds, err
		} else if n == 0 {
			return false, nil
		}
		var holds bool
		err := protect("property", info.Name, func() {
			holds = new(instance.TestOf(&prop, p.families)).Holds(p.stored(n-1), &p.fired[n-1], p.withEffects(n))
		})
		return holds == info.Kind.IsWitness(), err
	case invariants.KindNoDeadlock:
		if inside, err := p.isInside(n); !inside {
			return false, err
		}
		enabled, err := p.Enabled()
		if err != nil || len(enabled) > 0 || state == nil {
			return len(enabled) == 0, err
		}
		final, err := p.evaluate(info, state, n)
		return !final, err
	}
	return false, nil
}

// evaluate evaluates one of a property's functions on the state after n steps.
func (p *Player[S]) evaluate(info invariants.Info, f func(*S) bool, n int) (holds bool, err error) {
	err = protect("property", info.Name, func() { holds = f(p.stored(n)) })
	return holds, err
}
