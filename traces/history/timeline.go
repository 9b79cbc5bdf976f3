package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// MaxHTMLBytes is the most that [Result.WriteHTML] writes.
const MaxHTMLBytes = 4 << 20

// The limits of a timeline.
const (
	maxShownCalls  = 400
	maxShownSteps  = 4000     // over all the orders that are drawn
	timelineMemory = 64 << 20 // for the search that finds those orders
	maxLabel       = 20       // characters on a call's bar, which is as wide as its label; its tooltip has them all
	returnsBeyond  = 4        // how far the timeline goes past the culprit
)

// WriteHTML writes porcupine's timeline of the calls that lead up to the
// culprit, or to the end of a legal history, as one page that works offline. The
// page says what it leaves out. It calls the Spec again.
//
// Once the context of [Check] has ended, it tries further orders of the calls
// only for a moment. If a function of the Spec is then stuck, it returns an error.
func (r *Result[S]) WriteHTML(w io.Writer) error {
	if r.timeline == nil {
		return errors.New("only a Result from Check has a timeline")
	}
	page, err := r.timeline(r.Headline)
	if err == nil {
		_, err = w.Write(page)
	}
	return err
}

// timelineGrace is how long a timeline's search may go on after the context has ended.
const timelineGrace = 250 * time.Millisecond

// attachTimeline lets r draw the calls from a checkpoint on.
func (c *checker[S, I, O]) attachTimeline(ctx context.Context, r *Result[S], from checkpoint[S], allowed pendingBound) {
	summary := *r
	r.timeline = func(headline string) ([]byte, error) {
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
		var page []byte
		var err error
		if fault := limited.watchdog.Run(func() { page, err = limited.timeline(s, summary, headline) }); fault != nil {
			return nil, fmt.Errorf("the timeline was not drawn: %w", fault)
		}
		return page, err
	}
}

func (c *checker[S, I, O]) timeline(s *segment[S, I, O], r Result[S], headline string) ([]byte, error) {
	label := "stuck here"
	if headline == "" {
		label, headline = r.Verdict.String(), strings.TrimSuffix("The history is "+r.Verdict.String()+": "+r.Reason, ": ")
	}
	if c.Step == nil { // see faulted
		s.stopped = errEffort
	}
	var notes []string
	if len(s.members) > maxShownCalls {
		// With calls missing, an order of the rest would mislead.
		middle := max(0, slices.Index(s.members, int32(r.Culprit)))
		first := min(max(0, middle-maxShownCalls/2), len(s.members)-maxShownCalls)
		s.members, s.indexOf, s.stopped = s.members[first:first+maxShownCalls], nil, errMemory
	}
	ops, lanes := s.timelineOperations()
	searching := true
	model := s.model(func(n *node[S], index int) *node[S] {
		if searching {
			s.charge(0)
			if s.stopped != nil {
				return nil
			}
		}
		return s.step(n, index)
	})
	model.DescribeOperation = func(index, _ any) string {
		return escape.CutLine(c.describeCall(c.calls[s.members[index.(int)]]), maxLabel)
	}
	// Porcupine sets a call's description as text, but these two as HTML.
	model.DescribeState = func(n any) string { return html.EscapeString(c.describeConfigs(n.(*node[S]).configs)) }
	model.DescribeOperationMetadata = func(call any) string { return html.EscapeString(c.locate(int(call.(int32)))) }
	var info porcupine.LinearizationInfo
	s.withPorcupine(func() { _, info = porcupine.CheckOperationsVerbose(model, ops, 0) })
	searching = false

	if left := len(c.calls) - len(s.members); left > 0 {
		notes = append(notes, fmt.Sprintf("Showing %d of %d calls; %d are left out.", len(s.members), len(c.calls), left))
	}
	if c.indexes != nil {
		notes = append(notes, "These are the calls of one key.")
	}
	if s.stopped != nil {
		notes = append(notes, "Not every order of these calls was tried for this page, so the longest may be left out.")
	}
	if r.Culprit != noCall {
		call := c.calls[r.Culprit]
		info.AddAnnotations([]porcupine.Annotation{{
			Tag: "verdict", Start: call.Start, End: call.end(), Description: label, Details: r.Reason, BackgroundColor: "#ffb3b3",
		}})
	}
	return render(model, info, escape.CutLine(headline, maxStateText), append(notes, lanes))
}

// timelineOperations returns the members with their own times, a lane for each
// client, and a sentence that names the lanes.
func (s *segment[S, I, O]) timelineOperations() ([]porcupine.Operation, string) {
	var clients []string
	for _, call := range s.members {
		clients = append(clients, s.calls[call].Client)
	}
	slices.Sort(clients)
	clients = slices.Compact(clients)
	ops := make([]porcupine.Operation, len(s.members))
	for index, i := range s.members {
		call := s.calls[i]
		ops[index] = porcupine.Operation{ClientId: slices.Index(clients, call.Client), Input: index, Call: call.Start, Return: call.end(), Metadata: i}
	}
	for lane, client := range clients {
		clients[lane] = fmt.Sprintf("%d is %s", lane, cmp.Or(escape.CutLine(client, maxCallText), "unnamed"))
	}
	return ops, "Clients: " + strings.Join(clients, ", ") + "."
}

// render draws as many of the longest orders as fit in the page.
func render(model porcupine.Model, info porcupine.LinearizationInfo, headline string, notes []string) ([]byte, error) {
	partitions := info.PartialLinearizations() // porcupine's own slice, edited in place
	orders := partitions[0]
	// Porcupine has them in map order; sorting makes the page repeat.
	slices.SortFunc(orders, func(a, b []int) int { return cmp.Or(len(b)-len(a), slices.Compare(a, b)) })
	for budget := maxShownSteps; ; budget /= 2 {
		kept, steps := 0, 0
		for ; kept < len(orders) && steps+len(orders[kept]) <= budget; kept++ {
			steps += len(orders[kept])
		}
		partitions[0] = slices.Clone(orders[:kept])
		shown := notes
		if kept < len(orders) {
			shown = append(slices.Clip(notes), fmt.Sprintf("%d shorter orders of these calls are left out.", len(orders)-kept))
		}
		var page bytes.Buffer
		if err := porcupine.Visualize(model, info, &page); err != nil {
			return nil, err
		}
		whole := bytes.Replace(page.Bytes(), []byte("<title>Porcupine</title>"), []byte("<title>Timeline of calls</title>"), 1)
		body := fmt.Appendf(nil, header, html.EscapeString(headline), html.EscapeString(strings.Join(shown, " ")))
		whole = bytes.Replace(whole, []byte("<body>"), body, 1)
		if len(whole) <= MaxHTMLBytes || budget == 0 {
			return whole, nil
		}
	}
}

const header = `<body>
<style>
#verdict { position: sticky; left: 8px; max-width: calc(100vw - 40px); overflow-wrap: anywhere; }
#verdict h1 { font-size: 1.15rem; }
#legend { position: sticky; top: auto; width: fit-content; }
#canvas { margin-top: 8px; }
body { width: max-content; }
</style>
<header id="verdict"><h1>%s</h1><p>%s</p></header>`
