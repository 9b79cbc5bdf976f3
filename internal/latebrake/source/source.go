// Package source is the race policy as the tools see it: a [subject.Editable].
//
// All that gate, mutate and the proof records need to know of the game is here: its
// models, the explanations of their traces, its mutants and its way of pairing two
// policies.
package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/probe"
	machinediff "github.com/latebrake-tools/modelcheck/internal/machine/diff"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

const extension = ".toml"

// Kind is the kind of every [Policy].
var Kind = &subject.Kind{
	Noun:           "policy",
	Design:         "the game",
	SurvivorAdvice: "Forbid that in [invariants] or, if the game does not promise it, add to [waivers]:",
	Extension:      extension,
	MaxFileSize:    policy.MaxFileSize,
	Spec:           specTables(),
	Load:           load,
	Version:        func(model string) int { return versions[model] },
	Recognises:     recognises,
	Forwards:       forwards,
}

var versions = map[string]int{race.Name: race.Version, braking.Name: braking.Version}

// specTables has those of format 1 first.
func specTables() []subject.Table {
	tables := []subject.Table{settings(policy.AssumeTable), settings(policy.PromiseTable), {Name: policy.InvariantTable}, {Name: policy.WaiverTable}}
	for _, t := range lang.PolicyTables() {
		if !t.InFormat1() {
			tables = append(tables, subject.Table{Name: t.Name, Newer: true})
		}
	}
	return tables
}

func settings(name string) subject.Table {
	table := subject.Table{Name: name}
	for _, s := range policy.Vocabulary().Settings {
		if strings.HasPrefix(s.Key, name+".") {
			table.Keys = append(table.Keys, s.Key)
		}
	}
	return table
}

// A Policy is a compiled policy as a source.
type Policy struct{ *policy.Policy }

// editable adapts the results of a function that loads or compiles a policy.
func editable(p *policy.Policy, err error) (subject.Editable, error) {
	if err != nil {
		return nil, err
	}
	return Policy{p}, nil
}

func load(o traces.Origin, read func(path string) (string, error)) (subject.Editable, error) {
	if len(o.Sources) == 0 {
		return editable(policy.LoadWith(read, o.Name, o.Assume...))
	}
	sources := make([]policy.Source, len(o.Sources))
	for i, src := range o.Sources {
		sources[i] = policy.Source(src)
	}
	return editable(policy.FromSources(o.Name, sources, o.Assume...))
}

// recognises looks for a key that marks a policy. A .toml file that cannot be parsed
// may be one, so it counts.
func recognises(path, text string) bool {
	var keys map[string]any
	if err := toml.Unmarshal([]byte(text), &keys); err != nil {
		return strings.EqualFold(filepath.Ext(path), extension)
	}
	marks := []string{"extends", policy.AssumeTable, policy.PromiseTable, policy.GateTable, policy.InvariantTable, policy.DenialTable, policy.ExcusedTable}
	return slices.ContainsFunc(marks, func(key string) bool { return keys[key] != nil })
}

func forwards(text string) string {
	var keys map[string]any
	_ = toml.Unmarshal([]byte(text), &keys) // with no keys, it extends nothing
	delete(keys, "format")
	delete(keys, "description")
	if target, ok := keys["extends"].(string); ok && len(keys) == 1 {
		return target
	}
	return ""
}

func (Policy) Kind() *subject.Kind { return Kind }

func (p Policy) Origin() *traces.Origin {
	o := &traces.Origin{Name: p.Name, Assume: p.Overrides}
	for _, src := range p.Sources {
		o.Sources = append(o.Sources, traces.Source(src))
	}
	return o
}

func (p Policy) Digest() (string, map[string]string) { return diff.Digest(p.Policy) }

func (p Policy) Assuming(overrides ...string) (subject.Editable, []report.Finding, error) {
	if len(overrides) == 0 {
		return p, nil, nil
	}
	assumed, err := compile(p.Document, overrides)
	if err != nil {
		return nil, nil, err
	}
	narrowed := findings(diff.Narrowed(p.Policy, assumed))
	if p.Features != nil {
		narrowed = append(narrowed, machinediff.Overridden(
			machinediff.File{Entries: p.Entries, Machine: p.Features.Machine}, machinediff.File{Entries: assumed.Entries, Machine: assumed.Features.Machine})...)
	}
	return Policy{assumed}, narrowed, nil
}

func compile(d policy.Document, overrides []string) (*policy.Policy, error) {
	d, err := d.Assuming(overrides...)
	if err != nil {
		return nil, err
	}
	return policy.Compile(d)
}

// maxCases is how many of the cases that one invariant forbids are probed one by one.
const maxCases = 64

func (p Policy) Declarations() []subject.Declaration {
	if p.Features != nil {
		return p.featureDeclarations()
	}
	var all []subject.Declaration
	for _, e := range p.Entries {
		switch table, name := e.Split(); table {
		case policy.InvariantTable:
			all = append(all, subject.Declaration{Key: e.Key, Property: name, At: e.At})
		case policy.WaiverTable:
			all = append(all, subject.Declaration{Key: e.Key, At: e.At})
		}
	}
	return all
}

func (p Policy) Diff(base subject.Editable) subject.Diff {
	c := diff.Compare(base.(Policy).Policy, p.Policy)
	d := subject.Diff{Edits: findings(c.Edits()), Weakenings: findings(c.Weakenings()), SameDesign: c.SameRules(), Base: Policy{c.Base()}}
	if c.Base().Features != nil || c.Candidate().Features != nil {
		return withFeatures(d, c)
	}
	for _, invariant := range c.Base().Invariants {
		for _, found := range probe.Of(invariant, c.Forbidden(invariant.Name, maxCases)) {
			d.Probes = append(d.Probes, subject.Probe{Invariant: found.Invariant, Negated: found.Negated, Where: found.Where})
		}
	}
	return d
}

func (p Policy) Patch(base subject.Editable) subject.Patch {
	patch := diff.Compare(base.(Policy).Policy, p.Policy).Patch()
	apply := func(edits []int) (subject.Source, error) { return editable(patch.Apply(edits)) }
	return subject.Patch{Edits: findings(patch.Edits), Apply: apply}
}

func (p Policy) Probed(probes []subject.Probe) (*subject.Subject, []string, error) {
	if p.Features != nil || slices.ContainsFunc(probes, func(each subject.Probe) bool { return each.ID != "" }) {
		return p.probedFeatures(probes)
	}
	own, names := make([]probe.Probe, len(probes)), make([]string, len(probes))
	for i, each := range probes {
		own[i], names[i] = probe.Probe{Invariant: each.Invariant, Negated: each.Negated, Where: each.Where}, probe.Name(i)
	}
	probed, err := probe.Policy(p.Policy, own)
	if err != nil {
		return nil, nil, err
	}
	return Policy{probed}.Bare(), names, nil
}

func findings(edits []diff.Edit) []report.Finding {
	var list []report.Finding
	for _, e := range edits {
		list = append(list, report.Finding(e))
	}
	return list
}
