// Package audit decides whether a log from a running game is a run of the race
// model: whether its overlapping calls can be put in an order in which the
// policy's handlers give all that the game observed.
//
// The handlers are run by package game, as in the proof, and the order is found
// by package history. docs/audit.md has the log's format.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// The defaults of the command's flags.
const (
	DefaultMaxMemory = 1 << 30
	DefaultSlack     = 10 * time.Microsecond
)

// Options limit and tune an audit; its context limits the time.
type Options struct {
	// MaxMemory bounds, by estimate, one session's calls and its search; 0 means DefaultMaxMemory.
	MaxMemory int64
	// Slack is how far a stated clock may be from the policy's at any one call.
	Slack time.Duration
}

// Files audits each session of each log. The path "-" is stdin. A log that cannot
// be read does not stop the others: the report holds what was decided, and the
// error what was not.
func Files(ctx context.Context, p *policy.Policy, paths []string, stdin io.Reader, o Options) (*Report, error) {
	if o.MaxMemory <= 0 {
		o.MaxMemory = DefaultMaxMemory
	}
	a := auditor{p, o, &Report{Format: reportFormat, Policy: p.Name, Sessions: []*Finding{}}}
	var problems []error
	for _, path := range paths {
		if err := a.open(ctx, path, stdin); err != nil {
			problems, a.report.Errors = append(problems, err), append(a.report.Errors, err.Error())
		}
	}
	a.report.conclude()
	return a.report, errors.Join(problems...)
}

type auditor struct {
	policy  *policy.Policy
	options Options
	report  *Report
}

func (a *auditor) open(ctx context.Context, path string, stdin io.Reader) error {
	if path == "-" {
		return a.read(ctx, "stdin", stdin)
	}
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return a.read(ctx, path, file)
}

func (a *auditor) read(ctx context.Context, name string, source io.Reader) error {
	input, stop := textfile.Interruptible(ctx, source)
	defer stop()
	r, before := newReader(a.policy, name, input, a.options.MaxMemory), len(a.report.Sessions)
	err := r.read(func(s *session) error {
		if err := s.link(); err != nil {
			return err
		}
		found, err := s.decide(ctx, a.options)
		if err == nil {
			a.report.add(found)
		}
		return err
	})
	a.report.Warnings = append(a.report.Warnings, r.warnings...)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%s %w", watchdog.Interruption(ctx), errStopped)
	}
	switch {
	case errors.Is(err, errTooLong) || errors.Is(err, errStopped):
		a.report.add(&Finding{File: name, Verdict: Undecided, Reason: err.Error()})
	case err != nil:
		return err
	case len(a.report.Sessions) == before:
		return &textfile.Error{File: name, Message: "there are no calls in it, so nothing was audited"}
	}
	return nil
}

var errStopped = errors.New("while the log was being read")

// A verdict is what one reading of a session gave.
type verdict struct {
	*history.Result[world]
	stepper *stepper
}

// refineMemory bounds a search that can only find an earlier culprit in a log
// that is known to be illegal.
const refineMemory = 32 << 20

// decide tries the cheap readings first. Each can settle the matter one way, and
// the full reading costs far more where a log says little.
func (s *session) decide(ctx context.Context, o Options) (*Finding, error) {
	var failure error
	check := func(r reading, memory int64) verdict {
		v := verdict{stepper: &stepper{session: s, reading: r, slack: o.Slack.Seconds()}}
		spec := history.Spec[world, details, struct{}]{
			Init: s.beginnings(), Step: v.stepper.step, DescribeCall: s.describe, DescribeState: s.describeWorld,
		}
		var err error
		if v.Result, err = history.Check(ctx, spec, s.calls, history.Options{MaxMemory: memory}); err != nil {
			failure, v.Result = err, &history.Result[world]{Verdict: history.Error}
		}
		return v
	}
	memory := max(o.MaxMemory-s.bytes, 1)
	first := check(plain, memory)
	last := first
	if first.Verdict != history.Legal && first.Verdict != history.Error && ctx.Err() == nil {
		var rough verdict
		if slices.ContainsFunc(s.calls, func(c call) bool { return c.In.has(dtField) && !c.In.has(elapsedField) }) {
			rough = check(coarse, memory)
		}
		if rough.Result == nil || rough.Verdict != history.Illegal {
			last = check(full, memory)
		} else if last = rough; first.Verdict != history.Illegal || first.Culprit != rough.Culprit {
			if refined := check(full, min(memory, refineMemory)); refined.Verdict == history.Illegal {
				last = refined
			}
		}
	}
	// The calls took their part of the budget before the search was given the rest.
	last.Reason = strings.Replace(last.Reason, "budget of "+style.Size(memory), "budget of "+style.Size(o.MaxMemory), 1)
	if failure != nil {
		return nil, failure
	}
	return s.finding(first, last), nil
}
