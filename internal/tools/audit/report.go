package audit

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// reportFormat is the version of a [Report]'s JSON.
const reportFormat = 1

// A Verdict is what an audit found. Of several, the greatest stands for all.
type Verdict uint8

// The verdicts. The zero value is no pass.
const (
	none      Verdict = iota
	Legal             // some order of the calls is a run of the model
	Undecided         // time or memory ran out
	Outside           // the log leaves the policy's assumptions, so the proof says nothing of it
	Illegal           // no order is
	Error             // the audit itself failed
)

// verdicts has each verdict's name, and how the text shows it.
var verdicts = [...]struct {
	name, title string
	tone        style.Tone
}{
	none:      {"undecided", "Not decided", style.Warn},
	Legal:     {"legal", "Legal", style.Good},
	Undecided: {"undecided", "Not decided", style.Warn},
	Outside:   {"outside-assumptions", "Outside the assumptions", style.Warn},
	Illegal:   {"illegal", "Illegal", style.Bad},
	Error:     {"error", "Error", style.Bad},
}

func (v Verdict) String() string { return verdicts[v].name }

// MarshalText gives the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// A Report is the result of an audit.
type Report struct {
	Format   int        `json:"format"`
	Verdict  Verdict    `json:"verdict"`
	Policy   string     `json:"policy"`
	Sessions []*Finding `json:"sessions"`
	Warnings []string   `json:"warnings,omitempty"`
	Errors   []string   `json:"errors,omitempty"` // of logs that could not be read

	conclusions map[Verdict]string
	drawn       map[Verdict]int // sessions so far, if they get timelines
}

// A Finding is the result of one session of a log.
type Finding struct {
	File    string  `json:"file"`
	Line    int     `json:"line"` // of its begin record
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`

	Calls         int `json:"calls"`
	NeverReturned int `json:"never_returned"`
	Threads       int `json:"threads"`
	Pawns         int `json:"pawns"` // alive at once, if the subject has any

	// Call is the first that nothing explains, or that leaves the assumptions.
	Call        *Call        `json:"call,omitempty"`
	Context     []Call       `json:"context,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	Because     []Reason     `json:"because,omitempty"`
	// Assume is the KEY=VALUE under which a proof would cover Call.
	Assume string   `json:"assume,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	// Empty: no return says what was observed, so the session could hardly be illegal.
	Empty bool `json:"empty,omitempty"`

	stoppedAt int // the line of the call that the search did not get past, or 0
	// These two hold all the session's calls, and so are dropped once it is drawn.
	search     func() (*history.Timeline, error) // nil if the search never began
	neighbours func() *history.Timeline          // of Call, in no order
	timeline   *timeline
}

// A Call is one call of a log.
type Call struct {
	Line       int    `json:"line"`
	ReturnLine int    `json:"return_line,omitempty"` // 0 if it never returned
	Thread     string `json:"thread,omitempty"`
	Text       string `json:"text"`
	Overlaps   bool   `json:"overlaps,omitempty"` // the finding's call
}

// A Difference is a field in which the log contradicts the nearest legal outcomes.
type Difference struct {
	Field    string   `json:"field"`
	Logged   string   `json:"logged"`
	Expected []string `json:"expected"` // any one would do
}

// A Reason is a part of the policy that decided what was expected.
type Reason struct {
	Place string `json:"place"`
	Text  string `json:"text"`
}

// Notef adds a note.
func (f *Finding) Notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// NoteEmpty notes that no return says what the program, of which who is the noun, observed.
func (f *Finding) NoteEmpty(who string) {
	f.Empty = true
	f.Notef("No return says what the %s observed, so the log shows next to nothing.", who)
}

// isEmptyPass reports whether f is legal, but shows next to nothing.
func (f *Finding) isEmptyPass() bool { return f.Verdict == Legal && f.Empty }

func (r *Report) add(f *Finding) {
	r.Sessions = append(r.Sessions, f)
	r.Verdict = max(r.Verdict, f.Verdict)
	f.search, f.neighbours = nil, nil
}
