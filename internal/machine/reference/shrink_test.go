package reference

import "slices"

// shrink takes parts out of m for as long as fails stays true of it. fails must be false
// for a machine that is not valid.
func shrink(m *Machine, fails func() bool) {
	for size := 0; size != len(m.String()); {
		size = len(m.String())
		dropItems(&m.Promises, fails)
		dropItems(&m.Watches, fails)
		for _, list := range m.lists() {
			dropItems(list, fails)
		}
		for _, s := range m.steps() {
			try(&s.If, nil, fails)
			dropItems(&s.For, fails)
			if s.Verb == "run" || s.Verb == "switch_to" { // a handler that nothing runs must go too
				was := *s
				*s = Step{Verb: "require", Value: literal(Bool(true))}
				if !try(&m.Handlers, only(m.Handlers, func(h *List) bool { return h.Name != was.Name }), fails) {
					*s = was
				}
			}
		}
		dropItems(&m.Handlers, fails)
		dropItems(&m.Events, fails)
		for _, e := range m.Events {
			try(&e.When, nil, fails)
			try(&e.Fair, "", fails)
			dropItems(&e.Args, fails)
		}
		m.eachExpr(func(e *Expr) {
			for _, operand := range e.Args {
				if try(e, *operand, fails) {
					break
				}
			}
		})
		dropItems(&m.Calls, fails)
		dropItems(&m.Gates, fails)
		dropItems(&m.Variables, fails)
		for _, v := range m.Variables {
			try(&v.Start, Start{}, fails)
		}
		dropItems(&m.Types, fails)
	}
}

// try makes an edit, and keeps it if the machine still fails.
func try[T any](place *T, simpler T, fails func() bool) bool {
	was := *place
	if *place = simpler; fails() {
		return true
	}
	*place = was
	return false
}

func dropItems[T any](list *[]T, fails func() bool) {
	for i := len(*list) - 1; i >= 0; i-- {
		try(list, slices.Concat((*list)[:i], (*list)[i+1:]), fails)
	}
}
