package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/webpage"
)

// MaxHTMLBytes is the most that [Result.WriteHTML] writes.
const MaxHTMLBytes = webpage.MaxAuditSize

// The limits of a timeline.
const (
	maxShownCalls  = 400
	timelineMemory = 64 << 20 // for the search that finds its order
	returnsBeyond  = 4        // how far it goes past the culprit
)

// A Timeline is the calls that lead up to the culprit, or to the end of a legal history,
// with the order of them that gets furthest.
type Timeline struct {
	Calls []TimelineCall // in order of their start
	// Start describes the states that are possible before the first call of the order.
	Start string
	Notes []string // sentences on what is left out

	page webpage.Timeline
}

// A TimelineCall is one call of a [Timeline].
type TimelineCall struct {
	Index int // into the calls of the history
	Text  string
	// Order is its place in the order, from 1, and State describes the states that are possible
	// after it. Order is 0 if the order does not reach the call, or the call is pending.
	Order int
	State string
}

// Timeline searches the calls around the verdict once more, and so calls the Spec again.
//
// Once the context of [Check] has ended, it tries further orders of the calls
// only for a moment. If a function of the Spec is then stuck, it returns an error.
func (r *Result[S]) Timeline() (*Timeline, error) {
	if r.timeline == nil {
		return nil, errors.New("only a Result from Check has a timeline")
	}
	return r.timeline()
}

// WriteHTML writes [Result.Timeline] as one page that works offline, and opens on the culprit.
func (r *Result[S]) WriteHTML(w io.Writer) error {
	t, err := r.Timeline()
	if err != nil {
		return err
	}
	verdict := r.Verdict.String()
	session := webpage.Session{ID: "history", Standing: verdict, Label: verdict, Summary: r.Headline, Timeline: &t.page}
	if r.Headline == "" {
		session.Summary = strings.TrimSuffix("The history is "+verdict+": "+r.Reason, ": ")
	}
	return webpage.Audit{Subject: "Timeline of calls", Outcome: verdict, Sessions: []webpage.Session{session}}.Write(w)
}

// timelineGrace is how long a timeline's search may go on after the context has ended.
const timelineGrace = 250 * time.Millisecond

// attachTimeline lets r draw the calls from a checkpoint on.
func (c *checker[S, I, O]) attachTimeline(ctx context.Context, r *Result[S], from checkpoint[S], allowed pendingBound) {
	summary := *r
	r.timeline = func() (*Timeline, error) {
		drawing, stop := context.WithCancelCause(context.WithoutCancel(ctx))
		defer stop(nil)
		defer context.AfterFunc(ctx, func() { time.AfterFunc(timelineGrace, func() { stop(stopReason(ctx)) }) })()
		limited := *c
		limited.maxMemory, limited.watchdog = min(c.maxMemory, timelineMemory), watchdog.New(drawing)
		to := int32(len(c.events))
		if summary.Culprit != noCall {
			to = c.cutAfter(max(from.at, c.spans[summary.Culprit].end), 0, returnsBeyond, returnsBeyond)
		} else if summary.Verdict != Legal {
			to = c.cutAfter(from.at, 0, mostReturns, mostReturns)
		}
		s := limited.newSegment(drawing, from, to, allowed)
		var t *Timeline
		if fault := limited.watchdog.Run(func() { t = s.timeline(summary.Culprit) }); fault != nil {
			return nil, fmt.Errorf("the timeline was not drawn: %w", fault)
		}
		return t, nil
	}
}

func (s *segment[S, I, O]) timeline(culprit int) *Timeline {
	shown := slices.SortedFunc(slices.Values(s.members), func(a, b int32) int { return int(s.spans[a].start - s.spans[b].start) })
	if len(shown) > maxShownCalls {
		first := slices.Index(shown, int32(culprit)) - maxShownCalls/2
		shown = shown[min(max(0, first), len(shown)-maxShownCalls):][:maxShownCalls]
	}
	t, places := &Timeline{}, map[int32]int{}
	var order []*node[S]
	if s.Step != nil { // see faulted
		order = slices.DeleteFunc(s.furthestOrder(), func(n *node[S]) bool { return n.before != nil && s.calls[n.call].Pending })
		t.Start = s.describeConfigs(order[0].configs)
		for i, n := range order[1:] {
			places[n.call] = i + 1
		}
	}
	for _, i := range shown {
		call := s.calls[i]
		placed := TimelineCall{Index: int(i), Text: s.describeCall(call, maxShownText), Order: places[i]}
		if s.indexes != nil {
			placed.Index = s.indexes[i]
		}
		if placed.Order > 0 {
			placed.State = s.describeConfigs(order[placed.Order].configs)
		}
		t.Calls = append(t.Calls, placed)
		t.page.Calls = append(t.page.Calls, webpage.Call{
			Number: placed.Index + 1, Line: call.Line, Thread: escape.Cut(call.Client, maxCallText), Text: placed.Text,
			Start: call.Start, End: call.End, Pending: call.Pending, Order: placed.Order, State: placed.State, Culprit: int(i) == culprit,
		})
	}

	note := func(applies bool, sentence string) {
		if applies {
			t.Notes = append(t.Notes, sentence)
		}
	}
	note(len(shown) < len(s.calls), "Showing "+style.Number(len(shown))+" of "+style.Count(len(s.calls), "call")+".")
	note(s.indexes != nil, "These are the calls of one key.")
	note(len(s.from.open) > 0, "A call that overlaps those left out may have taken effect among them.")
	note(s.stopped != nil || s.Step == nil, "Not every order of these calls was tried for this page, so another may get further.")
	t.page.Start, t.page.Notes = t.Start, t.Notes
	return t
}

// furthestOrder returns the nodes of the longest order among those that get past the most
// returns. The first node is the segment's start.
func (s *segment[S, I, O]) furthestOrder() []*node[S] {
	var best *node[S]
	model := s.model(func(n *node[S], index int) *node[S] {
		s.charge(0)
		if s.stopped != nil {
			return nil
		}
		next := s.step(n, index)
		if next != nil && cmp.Or(next.firstMissing-best.firstMissing, next.length()-best.length()) > 0 {
			best = next
		}
		return next
	})
	best = model.Init().(*node[S])
	s.withPorcupine(func() { porcupine.CheckOperations(model, s.operations()) })
	var order []*node[S]
	for n := best; n != nil; n = n.before {
		order = append(order, n)
	}
	slices.Reverse(order)
	return order
}

// length returns how many calls have taken effect.
func (n *node[S]) length() (calls int) {
	for _, word := range n.linearized {
		calls += bits.OnesCount64(word)
	}
	return calls
}
