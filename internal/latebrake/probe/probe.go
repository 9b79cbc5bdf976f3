// Package probe asks whether an invariant would notice if the game did otherwise.
//
// A probe is the invariant with one thing that the game does, an effect or a gate
// that it reads, replaced by its opposite. If the probe holds too, then no run
// brings about a case in which the invariant judges that thing. An invariant that
// forbids several cases also has probes for each by itself.
package probe

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/policy"
)

var words = policy.Vocabulary()

// A Probe names an invariant, and the effect or gate to negate in it.
type Probe struct {
	Invariant, Negated string
	// Where, if set, limits the probe to one forbidden case. It is the rest of that case.
	Where string
}

// Of returns the probes of an invariant, which forbids the given cases. Each case
// lists terms that all hold.
func Of(invariant *policy.Gate, forbidden [][]string) []Probe {
	judged, _ := reads(invariant.Expr)
	var probes []Probe
	for _, name := range slices.Sorted(maps.Keys(judged)) {
		probes = append(probes, Probe{invariant.Name, name, ""})
	}
	if len(forbidden) < 2 {
		return probes
	}
	for _, terms := range forbidden {
		for i, term := range terms {
			names := word.FindAllString(term, -1) // the first may be "before"
			if name := names[len(names)-1]; judged[name] && len(terms) > 1 {
				probes = append(probes, Probe{invariant.Name, name, strings.Join(slices.Concat(terms[:i], terms[i+1:]), " && ")})
			}
		}
	}
	return probes
}

// reads returns the game's own effects and the gates of the game that e names, and the helper gates
// through which it does.
func reads(e *policy.Expr) (judged map[string]bool, helpers map[string]*policy.Gate) {
	judged, helpers = map[string]bool{}, map[string]*policy.Gate{}
	var visit func(e *policy.Expr)
	visit = func(e *policy.Expr) {
		switch {
		case e.Kind == policy.FactExpr:
			if slices.ContainsFunc(words.Facts, func(f policy.FactInfo) bool { return f.Name == e.Name && f.Kind == policy.Effect && !f.Trigger }) {
				judged[e.Name] = true
			}
		case e.Kind != policy.GateExpr:
			for _, arg := range e.Args {
				visit(arg)
			}
		case slices.ContainsFunc(words.Outputs, func(t policy.Term) bool { return t.Name == e.Name }):
			judged[e.Name] = true
		case helpers[e.Name] == nil:
			helpers[e.Name] = e.Gate
			visit(e.Gate.Expr)
		}
	}
	visit(e)
	return judged, helpers
}

// Name is that of the invariant which [Policy] makes of the probe at index i.
func Name(i int) string { return fmt.Sprint("probe-", i) }

// Policy returns p with the probes in place of its invariants. The error is for
// more of them than a policy can hold.
func Policy(p *policy.Policy, probes []Probe) (*policy.Policy, error) {
	d := p.Document
	d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), func(e policy.Entry) bool {
		table, _ := e.Split()
		return table == policy.InvariantTable
	})
	for i, probe := range probes {
		d.Entries = append(d.Entries, probe.entries(p, i)...)
	}
	return policy.Compile(d)
}

var word = regexp.MustCompile(`\w+`)

// entries returns the probe's invariant, and its own copy of each helper gate.
func (probe Probe) entries(p *policy.Policy, i int) []policy.Entry {
	if probe.Where != "" { // the invariant holds, so whatever run gets there is judged
		e, _ := p.Find(policy.InvariantTable + "." + probe.Invariant)
		e.Key, e.Value.Text = policy.InvariantTable+"."+Name(i), tomldoc.Placed("!("+probe.Where+")", e.Value.Text.Span())
		return []policy.Entry{e}
	}
	invariant := p.Invariants[slices.IndexFunc(p.Invariants, func(g *policy.Gate) bool { return g.Name == probe.Invariant })]
	_, helpers := reads(invariant.Expr)
	names := slices.Sorted(maps.Keys(helpers))
	replacements := map[string]string{probe.Negated: "(!" + probe.Negated + ")"}
	for j, name := range names {
		replacements[name] = fmt.Sprintf("_probe_%d_%d", i, j)
	}
	copied := func(from, to string) policy.Entry {
		e, _ := p.Find(from)
		text := word.ReplaceAllStringFunc(e.Value.Text.String(), func(name string) string { return cmp.Or(replacements[name], name) })
		e.Key, e.Value.Text = to, tomldoc.Placed(text, e.Value.Text.Span())
		return e
	}
	entries := []policy.Entry{copied(policy.InvariantTable+"."+probe.Invariant, policy.InvariantTable+"."+Name(i))}
	for _, name := range names {
		entries = append(entries, copied(policy.GateTable+"."+name, policy.GateTable+"."+replacements[name]))
	}
	return entries
}
