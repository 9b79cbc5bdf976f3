// Package design is the seam between a source and a program that takes the place of its
// design half. The source gives graphs of steps, with what the program is told in each
// and what it must answer. docs/lockstep-protocol.md has the protocol.
package design

import "github.com/latebrake-tools/modelcheck/model"

// Graphs are those of one source. They have the same outputs and starts, and their runs name
// actions alike. Each is built when it is called, and all may be the same.
type Graphs struct {
	// Proof is the one whose states the proof counts.
	Proof func() Graph
	// Unreduced, if not nil, tells apart all that the proof forgets because the design never reads it.
	Unreduced func() Graph
	// Whole has every order of requests that there is, with no step standing for another.
	Whole func() Graph
	// Exact is for single runs. Only its runs have [Run.Breaks].
	Exact func() Graph
}

// A Graph numbers its states from 0, in the order in which they are first reached. It is
// for one goroutine.
type Graph interface {
	Outline() *Outline
	// AppendEdges appends the steps from a state. The error is a run-time error of the source.
	AppendEdges(edges []Edge, state uint32) ([]Edge, error)
	Label(number uint32) *Label
}

// An Outline is what does not depend on a state.
type Outline struct {
	Model string // whose actions the steps are
	// About names the graph in a report, and Remark is any clause that follows its size.
	About, Remark string
	Assumptions   []model.Assumption
	Outputs       []Output
	// Unseen names what the source describes, but no answer can show.
	Unseen []string
	Starts []Start // as the model's Init
}

// An Output is a value that an answer can have.
type Output struct {
	Section Section
	Name    string
	// Start is what an effect is if an answer leaves it out, as JSON.
	Start string
}

func (o Output) String() string { return string(o.Section) + "." + o.Name }

// A Section is a key of an answer.
type Section string

// The sections that hold outputs.
const (
	Effects Section = "effects"
	Gates   Section = "gates"
	State   Section = "state"
)

// A Start is an initial state. Its Edge leads there, with the answer to Request.
type Start struct {
	Edge
	Request string // the members of a "new" that follow its id
	Run     Run
}

// An Edge is a step.
type Edge struct{ To, Label uint32 }

// A Label is what the steps have in common that ask the same and get the same answer.
type Label struct {
	// Event numbers the events from 0. Kind numbers the ways in which one can go: steps of one
	// kind make the same calls, get answers that the design treats alike, and have the same effects.
	Event, Kind uint32
	Want        Answer
}

// An Answer is what a design has done in a step.
type Answer struct {
	Calls []Call
	// Values has the JSON of each of [Outline.Outputs], or "" if it is not given.
	Values []string
}

// A Call is one that a design has made.
type Call struct {
	Name string
	Args []Member
}

// A Run is a path from a start, with all that the program was told on it and the state leaves
// out, such as identities and the numbers of late calls. It never changes. The edges that its
// methods take are those of its last state.
type Run interface {
	// Results returns the numbers of the late calls that an edge can answer, the newest first, if its
	// state does not tell those apart. A way is an index into them, and otherwise 0.
	Results(e Edge) []int
	// Recalls returns the late call whose answer an edge repeats, with that answer, if its state
	// does not keep all of it. Otherwise the answer is "".
	Recalls(e Edge) (number int, answer string)
	// LateCalls counts those that were made.
	LateCalls() int
	// AppendRequest appends the members of a "step" that follow its id.
	AppendRequest(request []byte, e Edge, way int) []byte
	After(e Edge) Run
	// Question is equal for two steps that ask the same of a program but for names, in whatever
	// states. It is false where that cannot be said.
	Question(e Edge) (uint64, bool)
	// Action names the model's action.
	Action(e Edge) string
	// Named undoes Action. It is false if the action is unknown or cannot happen now, and the error is as in [Graph].
	Named(action string) (Edge, bool, error)
	// Breaks names the promises that a step breaks if the design does what got says, having
	// last answered before. got has the calls of the edge's label. It is false if the world
	// cannot follow the design there.
	Breaks(e Edge, before, got *Answer) ([]string, bool)
}
