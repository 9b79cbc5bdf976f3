package reference

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A layout is what a user gives for a machine: m.toml, what that extends, and overrides.
type layout struct {
	file, base string
	overrides  []string
}

func (l layout) String() string {
	if l.base == "" {
		return fmt.Sprint(l.file, "# overrides: ", l.overrides)
	}
	return l.file + "\n# base.toml\n" + l.base
}

func (l layout) load(overrides ...string) (subject.Editable, error) {
	origin := traces.Origin{Name: "m.toml", Assume: slices.Concat(l.overrides, overrides)}
	return machine.Kind.Load(origin, func(path string) (string, error) {
		if text := map[string]string{"m.toml": l.file, "base.toml": l.base}[path]; text != "" {
			return text, nil
		}
		return "", fs.ErrNotExist
	})
}

func oneFile(m *Machine) layout { return layout{file: m.String()} }

// withOtherConstant returns a copy of m whose first constant is wrong.
func withOtherConstant(m *Machine) *Machine {
	other := *m
	other.Constants = slices.Clone(m.Constants)
	other.Constants[0].Value++
	return &other
}

// overridden has a wrong constant in the file, and the right one in an override.
func overridden(m *Machine) layout {
	c := m.Constants[0]
	return layout{file: withOtherConstant(m).String(), overrides: []string{fmt.Sprint(c.Name, "=", c.Value)}}
}

// extended has a part of each list and gate in a base, and the rest around "inherited".
func extended(m *Machine) layout {
	half := len(m.Promises) / 2
	base, top := withOtherConstant(m), &Machine{Name: m.Name, Constants: m.Constants[:1], Promises: m.Promises[half:]}
	base.Events, base.Gates, base.Promises = nil, nil, m.Promises[:half]
	for _, e := range m.Events {
		inner, outer := *e, *e
		inner.Do, outer.Do = cutSteps(e.Do)
		inner.When, outer.When = cutExpr(e.When)
		base.Events, top.Events = append(base.Events, &inner), append(top.Events, &outer)
	}
	for _, g := range m.Gates {
		inner, outer := cutExpr(g.Value)
		base.Gates, top.Gates = append(base.Gates, &Gate{g.Name, inner}), append(top.Gates, &Gate{g.Name, outer})
	}
	base.Handlers, top.Handlers = cutLists(m.Handlers)
	base.Watches, top.Watches = cutLists(m.Watches)
	slices.Reverse(top.Watches) // an entry keeps the place that it has in the base
	return layout{file: "extends = \"base.toml\"\n" + top.String(), base: base.String()}
}

func cutLists(lists []*List) (base, top []*List) {
	for _, l := range lists {
		inner, outer := cutSteps(l.Steps)
		base, top = append(base, &List{l.Name, inner}), append(top, &List{l.Name, outer})
	}
	return base, top
}

func cutSteps(steps []*Step) (inner, outer []*Step) {
	if len(steps) == 0 {
		return nil, nil
	}
	from, to := len(steps)/3, len(steps)/2+1
	return steps[from:to], slices.Concat(steps[:from], []*Step{{Verb: "inherited"}}, steps[to:])
}

func cutExpr(e *Expr) (inner, outer *Expr) {
	if e == nil || !slices.Contains([]string{"!", "&&", "||", "?:", "*", "-", "<"}, e.Op) {
		return e, e
	}
	return e.Args[0], apply(e.Op, append([]*Expr{name("inherited")}, e.Args[1:]...)...)
}
