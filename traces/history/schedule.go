package history

import (
	"cmp"
	"slices"
)

// A schedule is the starts and returns of all calls in one order. At equal
// times starts come first, which makes such calls overlap. A pending call
// "returns" as it starts: its operation only makes the call available.
type schedule struct {
	events  []event
	spans   []span  // by call
	pending []int32 // the pending calls, in the order of their "returns"
}

type event struct {
	call    int32
	returns bool
}

// A span is a call's place in a schedule.
type span struct {
	start, end int32 // indexes into events
	// after is the call that the same client had finished at the very timestamp
	// at which this one started, or noCall.
	after int32
}

const noCall = -1

func newSchedule[I, O any](calls []Call[I, O]) schedule {
	starts := make([]int32, len(calls))
	for i := range starts {
		starts[i] = int32(i)
	}
	slices.SortFunc(starts, func(a, b int32) int { return cmp.Or(cmp.Compare(calls[a].Start, calls[b].Start), int(a-b)) })
	ends := slices.Clone(starts)
	slices.SortStableFunc(ends, func(a, b int32) int { return cmp.Compare(calls[a].end(), calls[b].end()) })

	s := schedule{events: make([]event, 0, 2*len(calls)), spans: make([]span, len(calls))}
	latest := map[string]int32{}
	for _, ended := range ends {
		for ; len(starts) > 0 && calls[starts[0]].Start <= calls[ended].end(); starts = starts[1:] {
			i, call := starts[0], &calls[starts[0]]
			s.spans[i] = span{start: int32(len(s.events)), after: noCall}
			s.events = append(s.events, event{call: i})
			if last, ok := latest[call.Client]; ok && call.Client != "" && calls[last].End == call.Start {
				s.spans[i].after = last
			}
			if !call.Pending {
				latest[call.Client] = i
			} else if s.spans[i].after == noCall {
				s.finish(i) // being available sooner rules nothing out, so no other order need be tried
			}
		}
		s.finish(ended)
	}
	for _, m := range s.events {
		if m.returns && calls[m.call].Pending {
			s.pending = append(s.pending, m.call)
		}
	}
	return s
}

// pendingBefore returns the pending calls that are available at an event.
func (s schedule) pendingBefore(at int32) []int32 {
	n, _ := slices.BinarySearchFunc(s.pending, at, func(call, at int32) int { return cmp.Compare(s.spans[call].end, at) })
	return s.pending[:n]
}

// finish marks the return of call, unless that has been done.
func (s *schedule) finish(call int32) {
	if s.spans[call].end == 0 {
		s.spans[call].end = int32(len(s.events))
		s.events = append(s.events, event{call: call, returns: true})
	}
}

func (c *Call[I, O]) end() int64 {
	if c.Pending {
		return c.Start
	}
	return c.End
}

// A segment holds between fewestReturns and mostReturns returns. Porcupine
// copies a bit for each call at each step, so short segments keep it linear.
const (
	fewestReturns = 24
	mostReturns   = 96
)

// cutAfter returns where the segment that begins at the event from should end:
// where the fewest calls are open, since each open one doubles what is carried.
func (s schedule) cutAfter(from int32, open, fewest, most int) int32 {
	best, least, returns := int32(len(s.events)), len(s.spans)+1, 0
	for at := from; int(at) < len(s.events) && returns < most && least > 0; at++ {
		if !s.events[at].returns {
			open++
			continue
		}
		open--
		returns++
		if returns >= fewest && open < least {
			best, least = at+1, open
		}
	}
	return best
}

// callsIn returns the calls that are open at the event from or start before the
// event to, in order of return.
func (s schedule) callsIn(open []int32, from, to int32) []int32 {
	calls := slices.Clone(open)
	for _, m := range s.events[from:to] {
		if !m.returns {
			calls = append(calls, m.call)
		}
	}
	slices.SortFunc(calls, func(a, b int32) int { return int(s.spans[a].end - s.spans[b].end) })
	return calls
}
