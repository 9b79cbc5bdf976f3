package reference

// This file makes random policies of format 2, on top of one of format 1.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	machines "github.com/latebrake-tools/modelcheck/internal/machine/reference"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Recipe says what [WithFeatures] adds.
type Recipe struct {
	// Actors are features that have a say in the game. Observers mostly do not.
	Actors, Observers int
	// MaxValues, if set, bounds the combinations of values that the features can store.
	MaxValues int
	// Reckless features may have run-time errors.
	Reckless bool
	// Machine adds a random machine file too, which has every type and few limits on its states.
	Machine bool
}

// Featured is a random policy of format 2.
type Featured struct {
	// Spliced is Policy with what inherited stands for written out.
	Policy, Spliced *policy.Policy
	// Text has all its files.
	Text string
}

// WithFeatures returns the editor's policy with random features.
func WithFeatures(base *Editor, r Recipe) *Featured {
	for tries := 1; ; tries++ {
		f, err := drawFeatures(base, r)
		if err == nil {
			return f
		}
		if tries == 100 { // a few pass a limit, or have a mistake that their types show
			panic(err)
		}
	}
}

// A draft is such a policy while it is drawn.
type draft struct {
	Recipe
	random   *rand.Rand
	base     *policy.Policy
	entries  []string            // "key = value"
	handlers map[string][]string // these and the gates may say inherited
	gates    map[string]string
	earlier  []*feature
	values   int // that they can store, about
	// The machine's gates that the design can read, and its handlers that need no arguments.
	lentGates, lentHandlers []string
}

func drawFeatures(base *Editor, r Recipe) (*Featured, error) {
	var d *draft
	f, files, extends := &Featured{}, map[string]string{"base.toml": base.Text}, "base.toml"
	for d == nil || r.MaxValues > 0 && d.values > r.MaxValues {
		d = &draft{Recipe: r, random: base.random, base: base.Policy, handlers: map[string][]string{}, gates: map[string]string{}, values: 1}
		if r.Machine {
			files["machine.toml"], extends = d.borrowMachine(files), "machine.toml"
		}
		for i := range r.Actors + r.Observers {
			d.addFeature(fmt.Sprintf("%c", 'a'+i), i < r.Actors)
		}
	}
	if d.oneIn(3) {
		d.set("excused."+oneOf(d.random, "authority-is-granted", "can-always-race", "heat-is-suspended", "a-holds"), `"on purpose"`)
	}
	var err error
	files["random.toml"] = d.file(extends, true)
	if f.Spliced, err = load(files, "random.toml"); err != nil {
		return nil, err
	}
	files["random.toml"] = d.file(extends, false)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f.Text += "# " + name + "\n" + files[name]
	}
	if f.Policy, err = load(files, "random.toml"); err != nil {
		panic(fmt.Sprintf("%v, though only with inherited, in\n%s", err, f.Text))
	}
	return f, nil
}

func load(files map[string]string, name string) (*policy.Policy, error) {
	return policy.LoadWith(func(path string) (string, error) { return files[path], nil }, name)
}

// borrowMachine returns a random machine as a policy that extends base.toml.
func (d *draft) borrowMachine(files map[string]string) string {
	for {
		m := machines.Random(d.random.Uint64(), machines.Careful)
		files["machine.toml"] = strings.Replace(m.String(), `machine = "random"`, `extends = "base.toml"`, 1)
		p, err := load(files, "machine.toml")
		if err != nil || len(p.Features.Machine.Calls) > 1 { // it may use a name of the game's
			continue
		}
		for _, g := range p.Features.Machine.Gates {
			if g.At.File == "machine.toml" && g.Expr.Type.String() == "bool" && !g.Expr.OnStep() {
				d.lentGates = append(d.lentGates, g.Name)
			}
		}
		for _, e := range p.Features.Machine.Events {
			if e.Args == nil && e.Handler != nil {
				d.lentHandlers = append(d.lentHandlers, e.Name)
			}
		}
		return files["machine.toml"]
	}
}

func (d *draft) oneIn(n int) bool { return d.random.IntN(n) == 0 }

func (d *draft) set(key, value string) { d.entries = append(d.entries, key+" = "+value) }

func (d *draft) text(key, value string) { d.set(key, fmt.Sprintf("%q", value)) }

// inherited returns the steps that the base has in a handler.
func (d *draft) inherited(handler string) []string {
	for _, h := range d.base.Handlers {
		if h.Name == handler {
			return stepsOf(h)
		}
	}
	return nil
}

// insert puts steps somewhere in a handler.
func (d *draft) insert(handler string, steps ...string) {
	all, begun := d.handlers[handler]
	if !begun {
		all = d.inherited(handler)
		if isHook := slices.Contains(hooks, handler); (all != nil || isHook) && d.oneIn(2) {
			all = []string{"inherited"}
		}
	}
	d.handlers[handler] = slices.Insert(all, d.random.IntN(len(all)+1), steps...)
}

func (d *draft) file(extends string, splice bool) string {
	lines := append([]string{"format = 2", fmt.Sprintf("extends = %q", extends)}, d.entries...)
	for _, name := range slices.Sorted(maps.Keys(d.gates)) {
		text := d.gates[name]
		if i := slices.IndexFunc(d.base.Gates, func(g *policy.Gate) bool { return g.Name == name }); splice && i >= 0 {
			text = strings.Replace(text, "inherited", "("+d.base.Gates[i].Expr.String()+")", 1)
		}
		lines = append(lines, fmt.Sprintf("gates.%s = %q", name, text))
	}
	for _, name := range slices.Sorted(maps.Keys(d.handlers)) {
		steps := slices.Clone(d.handlers[name])
		if i := slices.Index(steps, "inherited"); splice && i >= 0 {
			steps = slices.Replace(steps, i, i+1, d.inherited(name)...)
		}
		lines = append(lines, "on."+name+" = "+list(steps))
	}
	return strings.Join(lines, "\n") + "\n"
}
