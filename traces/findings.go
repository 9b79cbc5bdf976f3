package traces

import "github.com/latebrake-tools/modelcheck/invariants"

// A Finding is what one state or step settles about a property.
type Finding struct {
	invariants.Info
	// Verdict is Violated, Proved for a witness that was reached, or Error.
	Verdict invariants.Verdict
	Reason  string // for an Error
}

// Findings returns what the current state and the last step settle about the
// watched properties, in their order. AlwaysPossible and LeadsTo never appear,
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

// settles reports whether the current state or last step breaks or witnesses prop.
func (p *Player[S]) settles(prop invariants.Property[S]) (bool, error) {
	info, n := prop.Info(), p.Len()
	state, step, _ := prop.Funcs()
	switch info.Kind {
	case invariants.KindAlways, invariants.KindSometimes:
		holds, err := p.evaluate(info, state, n)
		return holds == info.Kind.IsWitness(), err
	case invariants.KindStep, invariants.KindSometimesStep:
		if n == 0 {
			return false, nil
		}
		var holds bool
		err := protect("property", info.Name, func() { holds = step(p.stored(n-1), p.fired[n-1].Name, p.withEffects(n)) })
		return holds == info.Kind.IsWitness(), err
	case invariants.KindNoDeadlock:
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
