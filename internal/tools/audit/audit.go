// Package audit decides whether the log of a running program is a run of a model:
// whether its overlapping calls can be put in an order in which the model gives
// all that the program observed.
//
// It finds the records among a log's other lines, cuts the log into sessions,
// joins each return to its call, and writes the report. What a call's fields mean
// is left to a [Subject], which finds the order with package history.
// docs/audit.md has the log's format.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
)

// DefaultMaxMemory is the budget of an audit that is given none.
const DefaultMaxMemory = 1 << 30

// A Subject is what logs are audited against. D is what the records of one call say.
type Subject[D any] struct {
	Model  string   // what a session's first record must have under "begin"
	Calls  []string // the names of the calls, of which there must be one at least
	Fields []string // the keys that a record may have beside those of every log
	// Advice has the fix for some keys that a record may not have.
	Advice map[string]string

	// Name is the report's "policy", and Conclusions has the sentence that ends it
	// for each of [Legal], [Illegal] and [Outside].
	Name        string
	Conclusions map[Verdict]string

	// Timelines keeps what [Report.WriteHTML] needs to draw the calls of a session.
	Timelines bool

	// NewChecker is called for each session.
	NewChecker func() Checker[D]
}

// A Checker reads and decides one session.
type Checker[D any] interface {
	// Read reads a record's fields, and tells line of any fault. values has one for each
	// of [Subject.Fields], which may be absent, and is valid only during the call. call
	// is an index into [Subject.Calls], and means nothing for a [BeginRecord].
	Read(line *jsonline.Line, kind RecordKind, call int, values []jsonfile.Value) D
	// Join adds what a return says to its call. If they contradict each other, it
	// returns the name of the field.
	Join(call *D, returned D) (conflict string)
	// Bytes returns about how much memory the checker holds.
	Bytes() int64
	// Decide gives the verdict on a whole session, which has a call at least.
	// Its error is for a log that makes no sense.
	Decide(ctx context.Context, s *Session[D]) (*Finding, error)
}

// Files audits each session of each log. The path "-" is stdin. A log that cannot
// be read does not stop the others: the report holds what was decided, and the
// error what was not.
//
// maxMemory bounds, by estimate, one session's calls and its search; 0 means
// [DefaultMaxMemory]. ctx limits the time.
func (s *Subject[D]) Files(ctx context.Context, paths []string, stdin io.Reader, maxMemory int64) (*Report, error) {
	r := newReader(ctx, s, cmp.Or(maxMemory, DefaultMaxMemory))
	var problems []error
	for _, path := range paths {
		if err := r.audit(path, stdin); err != nil {
			problems = append(problems, err)
			r.report.Errors = append(r.report.Errors, err.Error())
		}
	}
	if len(problems) > 0 { // a log that could not be read must not count as legal
		r.report.Verdict = max(r.report.Verdict, Undecided)
	}
	return r.report, errors.Join(problems...)
}

// audit adds one log's findings to the report. It works on a copy of r, so that each log starts afresh.
func (r reader[D]) audit(path string, stdin io.Reader) error {
	lines, closeFile, err := textfile.OpenLines(r.ctx, path, stdin)
	if err != nil {
		return err
	}
	defer closeFile()
	before := len(r.report.Sessions)
	err = r.read(lines)
	r.quote(path, r.report.Sessions[before:])
	if err != nil && r.ctx.Err() != nil {
		err = fmt.Errorf("%s %w", watchdog.Interruption(r.ctx), errStopped)
	}
	switch {
	case errors.Is(err, errStopped):
		r.report.add(&Finding{File: lines.Name(), Verdict: Undecided, Reason: err.Error()})
	case err != nil:
		return err
	case len(r.report.Sessions) == before:
		return &textfile.Error{File: lines.Name(), Message: "there are no calls in it, so nothing was audited"}
	}
	return nil
}

// errStopped ends the message of a limit that came before a log's end.
var errStopped = errors.New("while the log was being read")
