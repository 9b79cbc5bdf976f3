// Package meaning reduces a checked machine to a normal form, and says what depends on what.
//
// Two machines with one normal form behave alike and promise the same. The converse
// holds only for everyday refactorings. The form has no constants, type names, gates,
// helper handlers or names of locals. Negations are pushed inward, sums and comparisons
// are linear, and operands and steps are sorted wherever their order cannot matter.
package meaning

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A Form has the sums of a machine's normal form.
type Form struct {
	// Entries has each variable, event, call, watch and promise by its key, and each
	// handler that the world runs and that does something. A policy's also has each gate that
	// its host reads, each denial and each excuse.
	Entries map[string]Sum
	// Watch is that of all the watch lists in their order.
	Watch Sum
	// Behaviour covers all but the promises, denials and excuses, and Whole those too.
	Behaviour, Whole Sum
	// Parts has smaller pieces, by which to tell a reader which of them changed. A handler
	// that is run from several places is there for one of them.
	Parts map[Part]Sum
}

// A Part is an entry, one of its keys, or one of its steps.
type Part struct {
	Key   string
	Field string // such as "when"
	Item  int    // the number of a step, from 1
}

// Options adjust [Options.Of].
type Options struct {
	// Names gives variables other names than their own.
	Names map[string]string
	// Without, unless nil, leaves out the steps that write the named variables, and
	// conditions that then decide nothing.
	Without map[string]bool
	// only, unless nil, leaves out each step, variable, event, call and gate of a host that it lacks.
	only map[node]bool
}

// Of returns the form of a machine.
func Of(m *lang.Machine) *Form { return Options{}.Of(m) }

type normaliser struct {
	Options
	variables map[*lang.Variable]*term
	gates     map[*lang.Gate]*term
	parts     map[Part]Sum
	host      *lang.Host
	// judging is the normaliser of promises, to which a gate that the host reads is a variable:
	// they are there to judge edits of it.
	judging *normaliser
}

// In the set of variables that a step reads or writes, tagBit stands for the tags of all calls,
// and hostBit for all that a host keeps.
const (
	tagBit = iota
	hostBit
)

func (n *normaliser) keeps(part node) bool { return n.only == nil || n.only[part] }

func (o Options) normaliser(m *lang.Machine) *normaliser {
	n := &normaliser{Options: o, variables: map[*lang.Variable]*term{}, gates: map[*lang.Gate]*term{}, parts: map[Part]Sum{}, host: m.Host}
	for i, v := range m.Variables {
		name, renamed := o.Names[v.Name]
		if !renamed {
			name = v.Name
		}
		n.variables[v] = newTerm("variable", name)
		n.variables[v].reads = new(big.Int).SetBit(noBits, hostBit+1+i, 1)
	}
	if n.judging = n; m.Host != nil {
		n.declareHost()
	}
	return n
}

func (n *normaliser) note(part Part, t *term) *term {
	n.parts[part] = t.sum
	return t
}

// Of returns the form of a machine.
func (o Options) Of(m *lang.Machine) *Form {
	n := o.normaliser(m)
	f := &Form{Entries: map[string]Sum{}, Parts: n.parts}
	handler := func(h *lang.Procedure, args scope) {
		if t := n.handler(h, args); len(t.statements()) > 0 {
			f.Entries[h.Key] = t.sum
		}
	}
	for _, k := range m.Constants {
		n.note(Part{Key: k.Key()}, number(k.Value))
	}
	for _, t := range m.Types {
		n.note(Part{Key: t.Key()}, newTerm("type", sequence(t.Type)))
	}
	for _, g := range m.Gates {
		n.note(Part{Key: lang.GateTable + "." + g.Name}, n.gate(g))
	}
	for _, v := range m.Variables {
		if !n.keeps(node{variable: v}) {
			continue
		}
		key := v.Table + "." + n.variables[v].label
		f.Entries[key] = n.entry(key, fields{"type": newTerm("type", values(v.Type)), "start": n.start(v.Start, v.Type)})
	}
	for _, e := range m.Events {
		if !n.keeps(node{happening: e.Name}) {
			continue
		}
		f.Entries[e.Key()] = n.entry(e.Key(), fields{
			"args": signature(e.Args), "fair": newTerm("fair", string(e.Fair)),
			"when": n.condition(e.When, e.Args), "do": n.steps(e.Do, Part{Key: e.Key(), Field: "do"}, e.Args),
		})
		handler(e.Handler, e.Args)
	}
	var derived []*term // what the checker has worked out from the steps as written
	for _, c := range m.Calls {
		if !n.keeps(node{happening: c.Name}) {
			continue
		}
		f.Entries[c.Key()] = n.entry(c.Key(), fields{
			"args": signature(c.Args), "fair": newTerm("fair", string(c.Fair)),
			"outcomes": newTerm("type", values(c.Outcomes)), "late": truth(c.Late),
			"do":        n.steps(c.Do, Part{Key: c.Key(), Field: "do"}, c.Args),
			"delivered": n.steps(c.Delivered, Part{Key: c.Key(), Field: "delivered"}, c.Args),
		})
		handler(c.Handler, c.Args)
		derived = append(derived, newTerm("derived", fmt.Sprintln(c.Name, c.Tagged, c.TracksLatest, c.MaxNesting)))
	}
	if m.Host != nil {
		for _, h := range m.Host.Handlers {
			handler(h, nil)
		}
		for _, g := range m.Host.Gates {
			if n.keeps(node{gate: g}) {
				f.Entries[lang.GateTable+"."+g.Name] = n.gate(g).sum
			}
		}
	}
	watches := mapped(m.Watches, func(w *lang.Procedure) *term { return n.steps(w, Part{Key: w.Key}, nil) })
	f.Watch = block(watches...).sum
	f.Behaviour = newTerm("behaviour", fmt.Sprint(f.Entries, f.Watch), sorted(derived...)...).sum

	promises := map[string]Sum{}
	for _, p := range m.Promises {
		if p.Table == lang.DenialTable {
			continue
		}
		holds, to := n.judging.condition(p.Holds, p.Each), n.judging.condition(p.To, p.Each)
		parts := fields{"holds": newTerm("promise", fmt.Sprint(p.Holds.OnStep()), holds)}
		if p.Table == lang.LeadsToTable {
			parts = fields{"from": holds, "to": to, "for": signature(p.Each)}
		}
		promises[p.Key()] = n.entry(p.Key(), parts)
	}
	if m.Host != nil {
		n.addDenials(promises)
	}
	f.Whole = newTerm("whole", fmt.Sprint(f.Behaviour, promises)).sum
	maps.Copy(f.Entries, promises)
	for i, w := range m.Watches {
		if len(watches[i].statements()) > 0 {
			f.Entries[w.Key] = watches[i].sum
		}
	}
	return f
}

// fields are the keys of an entry that bear on its meaning.
type fields map[string]*term

func (n *normaliser) entry(key string, f fields) Sum {
	var parts []*term
	for _, field := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, n.note(Part{Key: key, Field: field}, f[field]))
	}
	return n.note(Part{Key: key}, newTerm("entry", "", parts...)).sum
}

func signature(locals []lang.Local) *term {
	return newTerm("locals", fmt.Sprintf("%q", mapped(locals, func(l lang.Local) string { return values(l.Type) })))
}

// start spells out a first value, so that the order of an enumeration need not count.
func (n *normaliser) start(s lang.Start, t *lang.Type) *term {
	switch scalar := t.Scalar(); {
	case s.Any:
		return newTerm("any", "")
	case s.Value != nil:
		return n.expr(s.Value, nil)
	case s.Items != nil:
		items := mapped(s.Items, func(item lang.Start) *term { return n.start(item, t.Elem) })
		if !slices.ContainsFunc(items, func(item *term) bool { return item.sum != items[0].sum }) && items[0].op != "items" {
			return items[0]
		}
		return newTerm("items", sequence(t.Index), items...)
	case scalar.Kind == lang.Boolean:
		return truth(false)
	case scalar.Kind == lang.Enumeration:
		return newTerm("symbol", scalar.Values[0])
	case scalar.Kind == lang.Optional:
		return newTerm("none", "")
	default:
		return number(scalar.Lo)
	}
}

// DoesNothing reports whether the list of steps under a key of an entry has no effect.
func (f *Form) DoesNothing(key, field string) bool {
	return f.Parts[Part{Key: key, Field: field}] == block().sum
}
