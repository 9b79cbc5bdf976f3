package diff

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Digest returns the SHA-256 of what p means, in hex, and that of each part: a
// table of numbers, a gate that the game reads, an event or an invariant.
//
// Comments, layout, the division into files, waivers, and the names of helper
// gates and handlers do not count. The names of latches do.
//
// A policy with features also has a part for each variable, event, call, promise, denial and
// excuse, and one for all its watch lists. Its conditions and steps count in a normal form that
// only everyday refactorings keep.
func Digest(p *policy.Policy) (whole string, parts map[string]string) {
	parts = map[string]string{}
	for _, setting := range words.Settings {
		table := tableOf(setting.Key)
		parts[table] = hash(parts[table], setting.Key, setting.Value(p))
	}
	parts[tableOf(checksKey)] = hash(append(checks(p), parts[tableOf(checksKey)])...)
	var all []string
	if p.Features == nil {
		digestRules(p, parts)
	} else {
		all = append(all, digestFeatures(p, parts))
	}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		all = append(all, key, parts[key])
	}
	return hash(all...), parts
}

// digestFeatures adds the parts of a policy with features, and returns the sum of its normal form.
func digestFeatures(p *policy.Policy, parts map[string]string) string {
	form := meaning.Of(p.Features.Machine)
	for key, sum := range form.Entries {
		if tableOf(key) == lang.WatchTable { // the order of those lists counts, and their names do not
			key, sum = lang.WatchTable, form.Watch
		}
		parts[key] = sum.String()
	}
	for _, v := range p.Features.Machine.Variables {
		if v.Builtin {
			delete(parts, v.Key())
		}
	}
	return form.Whole.String()
}

func digestRules(p *policy.Policy, parts map[string]string) {
	s := newSide(p, p.Latches)
	for o, term := range words.Outputs {
		parts[policy.GateTable+"."+term.Name] = s.digestOf(p.Output(policy.Output(o)).Expr, s.when(p.Output(policy.Output(o)).Expr))
	}
	for e, term := range words.Events {
		form, _ := s.fingerprint(p.On(policy.Event(e)), nil)
		parts[policy.HandlerTable+"."+term.Name] = hash(form)
	}
	for _, invariant := range p.Invariants {
		parts[policy.InvariantTable+"."+invariant.Name] = s.digestOf(invariant.Expr, s.claim(invariant))
	}
}

// digestOf returns the digest of e's meaning, or, if that was too large to work
// out, of the condition that e was compiled to.
func (s *side) digestOf(e *policy.Expr, c policy.Cond) string {
	if c.TooLarge() {
		c = s.cond(e.Cond)
	}
	return s.digest(c)
}

func (s *side) digest(c policy.Cond) string {
	return hash(bdd.Fold(c, "false", "true", func(v policy.Fact, low, high string) string { return hash(s.name(v), low, high) }))
}

// name returns how a policy writes a variable.
func (s *side) name(v policy.Fact) string {
	switch {
	case v >= bdd.Before:
		return "before(" + s.name(v-bdd.Before) + ")"
	case v == feeRefused:
		return "(fee refused)"
	case v >= firstOutput:
		return policy.Output(v - firstOutput).String()
	case v >= firstSpareLatch, v >= policy.FirstLatch && v < policy.FirstLatch+policy.MaxLatches:
		return s.latchName(v)
	}
	return s.FactName(v)
}

func hash(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

const checksKey = "teleport.checks"

// checks returns the verifier's checks that are on, in a fixed order.
func checks(p *policy.Policy) []string {
	entry, listed := p.Find(checksKey)
	var on []string
	for _, check := range words.Checks {
		if !listed || slices.ContainsFunc(entry.Value.Items, func(v policy.Value) bool { return v.Text.String() == check.Name }) {
			on = append(on, check.Name)
		}
	}
	return on
}

func tableOf(key string) string {
	table, _ := policy.Entry{Key: key}.Split()
	return table
}
