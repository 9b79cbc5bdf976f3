// Package racelog tells package audit what the records of the game's log mean.
//
// A session is decided in three stages. Its records are read into details
// (call.go). The calls are then linked: results to their moves, and names to pawns
// (link.go). Last, package history searches for an order of the calls, and each
// call is run through the policy's handlers by package game, as in the proof
// (step.go). Whatever the log leaves out may be anything that the race model
// allows, so one call can lead to many worlds. A policy's own events, calls and
// variables are joined to this in features.go.
package racelog

import (
	"context"
	"slices"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// DefaultSlack is how far a stated clock may be off, unless the user says otherwise.
const DefaultSlack = 10 * time.Microsecond

// Subject returns the race model under p. slack is how far a stated clock may be
// from the policy's at any one call.
func Subject(p *policy.Policy, slack time.Duration) *audit.Subject[details] {
	fields := fieldsOf(p)
	var own *runlog.Words
	s := &audit.Subject[details]{
		Model: "race", Name: p.Name,
		Conclusions: map[audit.Verdict]string{
			audit.Legal:   "some order of the calls is a run of the race model under policy " + p.Name + ".",
			audit.Illegal: "the game did what policy " + p.Name + " does not.",
			audit.Outside: "the proof of policy " + p.Name + " does not cover what happened.",
		},
		NewChecker: func() audit.Checker[details] {
			s := &session{policy: p, fields: fields, slack: slack.Seconds(), labels: []string{""}, labelOf: map[string]label{"": 0}}
			if own != nil {
				s.reader = own.NewReader()
			}
			return s
		},
	}
	for _, e := range events[:begin] {
		s.Calls = append(s.Calls, e.name)
	}
	for _, f := range fields {
		s.Fields = append(s.Fields, f.name)
	}
	if p.Features == nil {
		s.Advice = map[string]string{}
		for _, key := range runlog.Sections() {
			s.Advice[key] = "policy " + p.Name + ` has no features of its own, so name the log's file with --policy; latches and gates are "latch.NAME" and "gate.NAME"`
		}
		return s
	}
	own = ownWords(p, fields)
	s.Calls, s.Fields, s.Advice = append(s.Calls, own.Calls...), append(s.Fields, own.Fields[:len(own.Fields)-1]...), own.Advice // the game has an attempt too
	return s
}

// A session is the [audit.Checker] of one run of the game.
type session struct {
	*audit.Session[details] // once it is whole
	links

	policy *policy.Policy
	fields []field
	slack  float64 // seconds by which a stated time may be off

	// These are nil unless the policy has features. The second is set once the session is whole.
	reader   *runlog.Reader
	features *features

	labels     []string // the names of pawns, addresses and attempts
	labelOf    map[string]label
	labelBytes int64
}

func (s *session) Bytes() int64 {
	if s.reader != nil {
		return s.labelBytes + s.reader.Bytes()
	}
	return s.labelBytes
}

// A search is what one approximation of a session gave.
type search struct {
	*history.Result[world]
	stepper *stepper
}

// refineMemory bounds a search that can only find an earlier culprit in a log
// that is known to be illegal.
const refineMemory = 32 << 20

// Decide tries the two approximations first. Each can settle the matter one way,
// and the precise search costs far more where a log says little.
func (s *session) Decide(ctx context.Context, whole *audit.Session[details]) (*audit.Finding, error) {
	s.Session = whole
	if s.reader != nil {
		s.foldOwnResults()
	}
	s.foldResults()
	if s.reader != nil {
		s.linkFeatures()
	}
	s.linkResults()
	if err := s.linkPawns(); err != nil {
		return nil, err
	}
	starts := s.initialWorlds()
	if starts == nil {
		f := s.Totals()
		s.features.ExplainStart(f, s.Begin.own)
		return f, nil
	}
	check := func(a approximation, memory int64) search {
		v := search{stepper: &stepper{session: s, approximation: a}}
		spec := history.Spec[world, details, audit.Origin]{
			Init: starts, Step: v.stepper.step, DescribeCall: s.describe, DescribeState: s.describeWorld,
		}
		if s.features != nil && a != under {
			spec.Internal = v.stepper.unlogged
		}
		var err error
		if v.Result, err = history.Check(ctx, spec, s.Calls, history.Options{MaxMemory: memory}); err != nil {
			v.Result = &history.Result[world]{Verdict: history.Error, Reason: err.Error(), Culprit: -1}
		}
		return v
	}
	memory := s.SearchMemory()
	first := check(under, memory)
	last := first
	if first.Verdict != history.Legal && first.Verdict != history.Error && ctx.Err() == nil {
		if slices.ContainsFunc(s.Calls, func(c call) bool { return c.In.has(dtField) && !c.In.has(elapsedField) }) {
			last = check(over, memory)
		}
		switch {
		case last == first || last.Verdict != history.Illegal:
			last = check(precise, memory)
		case first.Verdict != history.Illegal || first.Culprit != last.Culprit:
			if refined := check(precise, min(memory, refineMemory)); refined.Verdict == history.Illegal {
				last = refined
			}
		}
	}
	return s.finding(first, last), nil
}
