// Package compose checks the race of a policy with features in parts, so that features which
// cannot affect each other add to the work, and do not multiply it.
//
// The core is the game with those of the policy's variables that can affect it. It is searched
// once, for every promise that needs no more. Each other group of variables is an observer: it
// follows the core's steps, and changes nothing there (package cone).
//
// An observer takes only a few values from each state and step of the core. So the core's
// graph is labelled with those (graph.go), and its states are merged wherever no run can tell
// them apart (package bisim). The observer is then searched beside the few that are left
// (product.go). Nothing is approximated: verdicts and the lengths of traces are those of the
// whole. Each trace is played on the whole race before it is shown (lift.go).
//
// Where a policy has no bound on pawns or results, each part is an abstraction of its race, and what that
// finds is confirmed on a real one (unbounded.go). A policy with no features is then one part.
package compose

import (
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Plan divides one policy. It is safe for concurrent use.
type Plan struct {
	policy    *policy.Policy
	core      *cone.Cone
	observers []*cone.Cone
	undivided *part // if not nil, it is the only one

	mu       sync.Mutex
	searched []*packed.Guest // by the latest complete check of every part
	model    *race.Model     // of the core in that check
}

// New returns the plan for a policy that has features.
func New(p *policy.Policy) *Plan {
	plan := &Plan{policy: p}
	plan.core, plan.observers = cone.Split(game.RaceCone(p))
	return plan
}

// Undivided returns the plan that searches m as its only part, for any property of its states.
func Undivided(m *race.Model) *Plan { return &Plan{policy: m.Policy(), undivided: asPart(m)} }

// ForPromise returns a plan that has only what one of p's promises needs.
func ForPromise(p *policy.Policy, promise *lang.Promise) *Plan {
	plan := &Plan{policy: p}
	plan.core, plan.observers = cone.Around(game.RaceCone(p), cone.Roots{Promises: []*lang.Promise{promise}})
	return plan
}

// Around returns p with only what can affect the game and the roots.
func Around(p *policy.Policy, roots cone.Roots) *policy.Policy {
	part, _ := game.Restricted(p, game.RaceCone(p).With(roots)) // with no observers, it is smaller than p
	return part
}

// Coverage reports which steps have run, by their Index, and which events have fired. ok is
// false until a check has searched every part to its end.
func (p *Plan) Coverage() (ran, fired []bool, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.policy.Features.Machine
	all := make([]bool, m.StepCount+len(m.Events))
	for _, guest := range p.searched {
		for i, covered := range slices.Concat(guest.Coverage()) {
			all[i] = all[i] || covered
		}
	}
	return all[:m.StepCount], all[m.StepCount:], p.searched != nil
}

// Searched returns the core's model once a check has searched every part to its end, and else nil.
func (p *Plan) Searched() *race.Model {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.model
}
