package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// A Session is the log of one run of the program, from its begin record on.
type Session[D any] struct {
	File  string
	Line  int // of the begin record
	Begin D   // what that says
	// Calls are in order of their start. A checker may merge some, as long as it keeps the order.
	Calls []Operation[D]

	subject   *Subject[D]
	checker   Checker[D]
	maxMemory int64
	bytes     int64 // about what the calls and the names of their threads take
}

// An Operation is a call with its return. All that the two records say is its In.
type Operation[D any] = history.Call[D, Origin]

// An Origin identifies the two records of a call.
type Origin struct {
	ReturnLine int32 // 0 if it never returned

	name                 int32  // an index into Subject.Calls
	callHash, returnHash uint64 // of the records' text, to know one that comes twice
}

// NameBytes is about what a name from a log costs, with its entries in maps, beside its text.
const NameBytes = 160

// callBytes is about what a call costs, with its slice's slack and its place in the search.
func (s *Session[D]) callBytes() int64 { return int64(unsafe.Sizeof(s.Calls[0]))*3/2 + 48 }

// growthBytes returns what the calls take while one more is added, if that moves them:
// the old array, and a new one that is a quarter longer. Otherwise it returns 0.
func (s *Session[D]) growthBytes() int64 {
	if len(s.Calls) < cap(s.Calls) {
		return 0
	}
	return int64(len(s.Calls)) * int64(unsafe.Sizeof(s.Calls[0])) * 9 / 4
}

func (s *Session[D]) usedBytes() int64 { return s.bytes + s.checker.Bytes() }

// SearchMemory returns what the calls have left of the memory budget.
func (s *Session[D]) SearchMemory() int64 { return max(s.maxMemory-s.usedBytes(), 1) }

// Errorf returns an error at a line of the log.
func (s *Session[D]) Errorf(line int, format string, args ...any) error {
	return textfile.Errorf(s.File, line, 0, format, args...)
}

// Mention names a call in a sentence: "tick on line 7".
func (s *Session[D]) Mention(c *Operation[D]) string {
	return fmt.Sprintf("%s on line %d", s.subject.Calls[c.Out.name], c.Line)
}

// Deadline returns the time by which c has taken effect, if it ever does.
func Deadline[D any](c *Operation[D]) int64 {
	if c.Pending {
		return math.MaxInt64
	}
	return c.End
}

// LastSeen returns the time of the last record of c.
func LastSeen[D any](c *Operation[D]) int64 { return max(c.Start, c.End) }

// sortCalls sorts the calls by their start, and finds one that is logged again after
// its return. Only a clock that stood still throughout could give two such calls the same record.
func (s *Session[D]) sortCalls() error {
	slices.SortStableFunc(s.Calls, func(a, b Operation[D]) int { return cmp.Compare(a.Start, b.Start) })
	var lines map[uint64]int // of the calls that started at this time, and took some
	for i := 1; i < len(s.Calls); i++ {
		before, c := &s.Calls[i-1], &s.Calls[i]
		if before.Start != c.Start {
			lines = nil
			continue
		}
		if lines == nil {
			lines = map[uint64]int{}
		}
		if before.End > before.Start && !before.Pending {
			lines[before.Out.callHash] = before.Line
		}
		if first, seen := lines[c.Out.callHash]; seen {
			return s.repeated(c.Line, first)
		}
	}
	return nil
}

func (s *Session[D]) repeated(line, first int) error {
	return s.Errorf(line, "the record repeats that of line %d; the log has lines twice, as when two outputs of the game are merged, so keep one of each", first)
}

// NewFinding returns a finding with the totals of s, and the timeline of the
// search that decided it. The verdict is left to the caller.
func NewFinding[D, S any](s *Session[D], search *history.Result[S]) *Finding {
	// The calls took their part of the budget before the search was given the rest.
	search.Reason = strings.Replace(search.Reason, "budget of "+style.Size(s.SearchMemory()), "budget of "+style.Size(s.maxMemory), 1)
	f := s.Totals()
	f.search = search.Timeline
	if search.Culprit >= 0 {
		f.stoppedAt = s.Calls[search.Culprit].Line
	}
	return f
}

// Totals returns a finding with those of s alone, for a session that needs no search.
func (s *Session[D]) Totals() *Finding {
	f := &Finding{File: s.File, Line: s.Line, Calls: len(s.Calls)}
	threads := map[string]bool{}
	for i := range s.Calls {
		threads[s.Calls[i].Client] = true
		if s.Calls[i].Pending {
			f.NeverReturned++
		}
	}
	f.Threads = len(threads)
	return f
}

// The most calls that a finding shows beside its own.
const (
	mostEarlier     = 3 // that had returned before it began
	mostOverlapping = 6
)

// PointAt makes c the finding's call, among those that overlap it and the last before it.
func (s *Session[D]) PointAt(f *Finding, c *Operation[D], describe func(Operation[D]) string) {
	var earlier, beside []*Operation[D]
	for i := range s.Calls {
		switch other := &s.Calls[i]; {
		case other == c || other.Start > LastSeen(c):
		case Deadline(other) < c.Start:
			earlier = append(earlier[max(0, len(earlier)+1-mostEarlier):], other)
		default:
			beside = append(beside[max(0, len(beside)+1-mostOverlapping):], other)
		}
	}
	show := func(c *Operation[D]) Call {
		return Call{Line: c.Line, ReturnLine: int(c.Out.ReturnLine), Thread: c.Client, Text: describe(*c)}
	}
	f.Call, f.neighbours = new(show(c)), func() *history.Timeline { return s.neighbours(c, describe) }
	for _, other := range slices.Concat(earlier, beside) {
		shown := show(other)
		shown.Overlaps = Deadline(other) >= c.Start
		f.Context = append(f.Context, shown)
	}
	slices.SortFunc(f.Context, func(a, b Call) int { return a.Line - b.Line })
}
