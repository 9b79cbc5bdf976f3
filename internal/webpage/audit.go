package webpage

import (
	"fmt"
	"io"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// MaxAuditSize is the most bytes in the page of an [Audit].
const MaxAuditSize = 4 << 20

// An Audit is the page for histories of calls.
type Audit struct {
	Tool     string    `json:"tool"`
	Subject  string    `json:"subject"`
	Outcome  string    `json:"outcome"` // a standing
	Headline string    `json:"headline"`
	Sessions []Session `json:"entries"` // the most telling first
	Warnings []string  `json:"warnings"`
	LeftOut  []string  `json:"leftOut"`
}

// A Session is the verdict on one history.
type Session struct {
	ID string `json:"id"` // unique in the page
	// Standing is "legal", "empty", "undecided", "outside-assumptions", "illegal" or "error", and Label says it in words.
	Standing    string       `json:"standing"`
	Label       string       `json:"label"`
	Summary     string       `json:"summary"`
	Details     []string     `json:"details,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	Timeline    *Timeline    `json:"timeline,omitempty"`
}

// A Difference is a field in which a call contradicts the model.
type Difference struct {
	Field    string `json:"field"`
	Expected string `json:"expected"`
	Seen     string `json:"seen"`
}

// A Timeline is some calls of a history, with an order of them that the model allows.
type Timeline struct {
	Calls []Call   `json:"calls"` // in order of their start
	Start string   `json:"start"` // the states before the order
	Notes []string `json:"notes,omitempty"`
}

// A Call is a bar on a [Timeline].
type Call struct {
	Number     int      `json:"number"` // in its history, from 1
	Line       int      `json:"line,omitempty"`
	ReturnLine int      `json:"returnLine,omitempty"`
	Records    []Record `json:"records,omitempty"`
	Thread     string   `json:"thread"`
	Text       string   `json:"text"`
	// Start and End, which a script's numbers could not hold exactly, are strings to it.
	Start   int64  `json:"start,string"`
	End     int64  `json:"end,string"`
	Pending bool   `json:"pending,omitempty"`
	Culprit bool   `json:"culprit,omitempty"` // the verdict is about this call
	Order   int    `json:"order,omitempty"`   // its place in the order, from 1
	State   string `json:"state,omitempty"`   // the states after it
}

// A Record is a line of a log.
type Record struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Write writes the page. To stay under [MaxAuditSize] it leaves out the timelines of the last
// sessions, then those sessions, and at last the first one's timeline; the page says so.
func (a Audit) Write(w io.Writer) error {
	const maxFallback = 200 // lines
	page := struct {
		Audit
		IsAudit  bool      `json:"audit"`
		Overview *struct{} `json:"overview"` // nil for a lone session
	}{Audit: a, IsAudit: true}
	page.Sessions = slices.Clone(a.Sessions)
	if len(a.Sessions) > 1 {
		page.Overview = &struct{}{}
	}
	for {
		fallback := page.fallback()
		html, err := Render(a.Subject+": "+a.Outcome, fallback[:min(len(fallback), maxFallback)], page)
		if err != nil {
			return err
		}
		if html.Len() <= MaxAuditSize {
			_, err = html.WriteTo(w)
			return err
		}
		if !page.shorten() {
			return fmt.Errorf("the verdict does not fit in a page of %s", style.Bytes(MaxAuditSize))
		}
		if len(page.Sessions) < len(a.Sessions) {
			page.LeftOut = []string{"The last " + style.Count(len(a.Sessions)-len(page.Sessions), "session") + " did not fit."}
		}
	}
}

// shorten leaves something out, and reports whether there was anything to.
func (a *Audit) shorten() bool {
	for i, s := range slices.Backward(a.Sessions) {
		if s.Timeline != nil && len(s.Timeline.Calls) > 0 && (i > 0 || len(a.Sessions) == 1) {
			a.Sessions[i].Timeline, a.Sessions[i].Details = nil, append(slices.Clip(s.Details), "Its calls did not fit in this page.")
			return true
		}
	}
	a.Sessions = a.Sessions[:len(a.Sessions)/2]
	return len(a.Sessions) > 0
}

func (a Audit) fallback() []string {
	lines := []string{a.Headline}
	for _, s := range a.Sessions {
		lines = append(lines, s.ID+": "+s.Label+": "+s.Summary)
		for _, d := range s.Differences {
			lines = append(lines, "    "+d.Field+" is "+d.Seen+", expected "+d.Expected)
		}
	}
	return lines
}
