package audit

import (
	"cmp"
	"hash/maphash"
	"os"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/webpage"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

const (
	mostTimelines  = 20 // for the sessions of one verdict
	mostNeighbours = 20 // on each side of a call that the search's timeline lacks
	maxThreadText  = 120
)

// A timeline is all that is kept of a session's calls.
type timeline struct {
	webpage.Timeline
	records map[int]wanted // by line
}

// A wanted is a record to quote: the call that it is of, and the hash of its text.
type wanted struct {
	call int
	hash uint64
}

// draw returns the calls around a finding, which is the nth with its verdict. It returns nil if the search never began.
func (s *Session[D]) draw(f *Finding, nth int) *timeline {
	if f.search == nil {
		return nil
	}
	if nth > mostTimelines {
		note := "Only the first " + style.Number(mostTimelines) + " sessions with one verdict have their calls drawn."
		return &timeline{Timeline: webpage.Timeline{Notes: []string{note}}}
	}
	line := cmp.Or(f.Call, &Call{Line: f.stoppedAt}).Line
	isCulprit := func(c history.TimelineCall) bool { return s.Calls[c.Index].Line == line }
	found, err := f.search()
	if f.Call != nil && (err != nil || !slices.ContainsFunc(found.Calls, isCulprit)) {
		found = f.neighbours()
	} else if err != nil {
		found = &history.Timeline{Notes: []string{err.Error()}}
	}
	t := &timeline{webpage.Timeline{Start: found.Start, Notes: found.Notes}, map[int]wanted{}}
	for i, placed := range found.Calls {
		c := &s.Calls[placed.Index]
		t.Calls = append(t.Calls, webpage.Call{
			Number: placed.Index + 1, Line: c.Line, ReturnLine: int(c.Out.ReturnLine), Thread: escape.Cut(c.Client, maxThreadText), Text: placed.Text,
			Start: c.Start, End: c.End, Pending: c.Pending, Culprit: isCulprit(placed), Order: placed.Order, State: placed.State,
		})
		t.records[c.Line] = wanted{i, c.Out.callHash}
		if c.Out.ReturnLine > 0 {
			t.records[int(c.Out.ReturnLine)] = wanted{i, c.Out.returnHash}
		}
	}
	return t
}

// neighbours returns the calls that start near c. The search ends far from a call
// that leaves the assumptions, if it can explain those after it.
func (s *Session[D]) neighbours(c *Operation[D], describe func(Operation[D]) string) *history.Timeline {
	at := slices.IndexFunc(s.Calls, func(other Operation[D]) bool { return other.Line == c.Line })
	t := &history.Timeline{}
	for i := max(0, at-mostNeighbours); i < min(len(s.Calls), at+mostNeighbours+1); i++ {
		t.Calls = append(t.Calls, history.TimelineCall{Index: i, Text: shown(describe(s.Calls[i]))})
	}
	t.Notes = []string{"Showing " + style.Number(len(t.Calls)) + " of " + style.Count(len(s.Calls), "call") + "."}
	return t
}

// quote reads a log again for the lines of the calls that are drawn, since keeping every line would
// take as much memory as the log. A pipe cannot be read twice, and a line that has changed is left out.
func (r *reader[D]) quote(path string, findings []*Finding) {
	owners := map[int]*timeline{} // by line
	for _, f := range findings {
		if f.timeline != nil {
			for line := range f.timeline.records {
				owners[line] = f.timeline
			}
		}
	}
	if info, err := os.Stat(path); len(owners) == 0 || path == "-" || err != nil || !info.Mode().IsRegular() {
		return
	}
	lines, closeFile, err := textfile.OpenLines(r.ctx, path, nil)
	if err != nil {
		return
	}
	defer closeFile()
	lines.Lenient = true
	for len(owners) > 0 && lines.Scan() {
		t := owners[lines.Line()]
		if t == nil {
			continue
		}
		delete(owners, lines.Line())
		want := t.records[lines.Line()]
		if text, _ := r.findRecord(lines.Bytes()); maphash.Bytes(hashSeed, text) == want.hash {
			call := &t.Calls[want.call]
			call.Records = append(call.Records, webpage.Record{Line: lines.Line(), Text: shown(lines.Text())})
		}
	}
}
