package viewer

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// maxText is the most bytes of one name or sentence.
const maxText = 4 << 10

// content is all that a page could show.
type content struct {
	header
	origin  *traces.Origin
	entries []present.Entry
}

// A page is the part of the content that fits, as the script reads it.
type page struct {
	header
	Entries []entry         `json:"entries"`
	Sources []traces.Source `json:"sources"`
	Own     []int           `json:"own"` // the report's own sources, as indexes into Sources
	LeftOut []string        `json:"leftOut"`
}

type header struct {
	Tool     string    `json:"tool"`
	Version  string    `json:"version"`
	Subject  string    `json:"subject"`
	Outcome  string    `json:"outcome"`
	Headline string    `json:"headline"`
	Overview *overview `json:"overview"` // nil for a lone trace
}

type overview struct {
	Tally   string           `json:"tally"`
	Models  []modelView      `json:"models"`
	Vacuity []report.Finding `json:"vacuity"`
	Change  *report.Change   `json:"change"`
}

type modelView struct {
	report.Model
	Extent string `json:"extent"`
}

type entry struct {
	ID       string           `json:"id"`
	Model    string           `json:"model"`
	Standing present.Standing `json:"standing"`
	Fails    bool             `json:"fails"`
	Label    string           `json:"label"`
	Summary  string           `json:"summary"`
	Promise  string           `json:"promise"`
	Witness  bool             `json:"witness"`
	Omission bool             `json:"omission,omitempty"`
	Details  []string         `json:"details,omitempty"`
	Blame    []report.Finding `json:"blame,omitempty"`
	At       *model.Span      `json:"at,omitempty"`
	Command  string           `json:"command"`
	Trace    *traceView       `json:"trace,omitempty"`
	Unsaved  string           `json:"unsaved,omitempty"` // why a trace has no Saved
	Saved    *saved           `json:"saved,omitempty"`
	LeftOut  []string         `json:"leftOut,omitempty"`
}

// saved is a trace in its own format, for the reader to save and replay.
type saved struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Command string `json:"command"`
}

func overviewOf(r *report.Report) *overview {
	o := &overview{Models: []modelView{}, Vacuity: present.NeverHappened(r), Tally: present.Assuming(r)}
	for _, m := range r.Models {
		m.Failure = nil // an entry of its own
		o.Models = append(o.Models, modelView{m, present.Extent(m)})
	}
	if r.Change != nil {
		change := *r.Change
		change.Differences = nil // entries of their own
		o.Change = &change
	}
	return o
}

// size is about how many bytes v adds to a page.
func size[T any](v T) int {
	data, _ := json.Marshal(v) // plain data; write reports a failure
	return len(data) + 1
}

func cut(s string) string { return escape.Cut(s, maxText) }

// pack returns a page of about room bytes at most: up to a quarter each for the
// entries and the sources, and the rest for the traces.
func (c content) pack(room int) *page {
	p := &page{header: c.header, Entries: []entry{}, Sources: []traces.Source{}, LeftOut: []string{}}
	entryRoom, sourceRoom := room/4, room/4
	p.Own = p.addSources(c.origin, &sourceRoom)
	var traced []int
	sources := map[*traces.Origin][]int{}
	for i, e := range c.entries {
		view := entry{
			ID: e.ID, Model: cut(e.Model), Standing: e.Standing, Fails: e.Standing.Fails(), Label: e.Label,
			Summary: cut(e.Summary), Promise: cut(e.Promise), Witness: e.Property != nil && e.Property.Kind.IsWitness(),
			Details: e.Details, Blame: e.Blame, At: e.At, Command: e.Command, Omission: e.Topic == present.Omission,
		}
		entryRoom -= size(view)
		if entryRoom < 0 && i > 0 {
			p.LeftOut = append(p.LeftOut, "The last "+style.Count(len(c.entries)-i, "property")+" did not fit.")
			break
		}
		p.Entries = append(p.Entries, view)
		if e.Trace != nil {
			traced = append(traced, i)
			if origin := e.Trace.Origin; sources[origin] == nil {
				sources[origin] = p.addSources(cmp.Or(origin, c.origin), &sourceRoom)
			}
		}
	}

	// Short traces go first, and leave what they do not need to the long ones.
	room -= size(p)
	slices.SortStableFunc(traced, func(a, b int) int { return len(c.entries[a].Trace.Steps) - len(c.entries[b].Trace.Steps) })
	for done, i := range traced {
		view, t, share := &p.Entries[i], c.entries[i].Trace, room/(len(traced)-done)
		room += size(view)
		view.Trace, view.LeftOut = packTrace(t, sources[t.Origin], share)
		if len(view.LeftOut) == 0 {
			view.Saved = c.save(view.ID, t, share-size(view))
		}
		if view.Saved == nil {
			view.Unsaved = "The trace is too large for this page to hold a copy. Add --out DIR to the command to save it."
			if c.Overview == nil {
				view.Unsaved = "The trace is too large for this page to hold a copy. Replay the file that the page was made from."
			}
		}
		room -= size(view)
	}
	return p
}

// addSources adds each source that is new and fits, and returns where they all are.
func (p *page) addSources(origin *traces.Origin, room *int) []int {
	indexes := []int{}
	for _, source := range cmp.Or(origin, &traces.Origin{}).Sources {
		notice := "The text of " + cut(source.Name) + " did not fit."
		switch i := slices.Index(p.Sources, source); {
		case i >= 0:
			indexes = append(indexes, i)
		case size(source) <= *room:
			*room -= size(source)
			indexes, p.Sources = append(indexes, len(p.Sources)), append(p.Sources, source)
		case !slices.Contains(p.LeftOut, notice):
			p.LeftOut = append(p.LeftOut, notice)
		}
	}
	return indexes
}

var notInFileName = regexp.MustCompile(`^-|[^A-Za-z0-9_-]+`)

// save returns t as a file, or nil if that would take more than room.
func (c content) save(id string, t *traces.Trace, room int) *saved {
	data, err := t.Encode()
	if err != nil || size(string(data)) > room {
		return nil
	}
	s := &saved{Name: notInFileName.ReplaceAllString(escape.Cut(id, 80), "_") + ".json", Text: string(data)}
	if t.Mismatch != nil {
		s.Command = present.LockstepCommand(c.Tool, nil, t.Mismatch.Command, "--replay", s.Name)
	} else if c.Tool != "" {
		s.Command = present.Shell(c.Tool, "trace", "replay", s.Name)
	}
	return s
}

// fallback is what shows where scripts are forbidden.
func (c content) fallback() (lines []string) {
	const maxEntries = 50
	if c.Overview != nil {
		lines = append(lines, c.Subject+": "+c.Outcome+". "+c.Headline, "")
	}
	for _, e := range c.entries[:min(len(c.entries), maxEntries)] {
		if e.Standing.Alarms() || e.Standing == present.Excused || c.Overview == nil {
			lines = append(lines, e.Lead())
			if e.Trace != nil {
				lines = append(lines, "    "+text.Brief(e.Trace))
			}
		}
	}
	return lines
}
