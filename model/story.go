package model

// A Path is a run of a machine, handed to [Machine.Narrate].
type Path[S any] struct {
	// Property names what the path breaks or witnesses. It is empty for a
	// scenario or a query.
	Property string
	// Failed is set if the model has an error at the end of the path. That is in
	// FailedProperty, or if that is empty, in an action that would come next.
	Failed         bool
	FailedProperty string
	Actions        []string
	// Steps are those actions themselves, for [Arg].
	Steps []Action[S]
	// States[0] is the initial state and States[i+1] follows Actions[i], with
	// the effects of that step still set.
	States []S
}

// A Story is a [Path] in plain words.
type Story struct {
	Steps []Telling // one for each action
	// Summary says in a sentence what is wrong, or shown, at the end.
	Summary string
	// Causes are the source lines that let it happen, the most telling first.
	Causes []Note
	// Advice, if not nil, says how to declare that what happened is meant.
	Advice *Advice
}

// Advice is a sentence or two, and the lines of source that they ask the reader to write.
type Advice struct {
	Text  string   `json:"text"`
	Lines []string `json:"lines,omitempty"`
}

// A Telling is one step of a [Story].
type Telling struct {
	Description string `json:"description,omitempty"`
	// Perform and Force tell a tester how to repeat the step: what to do, and
	// which fault to inject for it.
	Perform string `json:"perform,omitempty"`
	Force   string `json:"force,omitempty"`
	// Answers is the number, from 1, of the earlier step whose request this
	// step answers; 0 for none.
	Answers int `json:"answers,omitempty"`
	// Notes are the source lines that this step went through, in order.
	Notes []Note `json:"notes,omitempty"`
	// Messages are those that this step took out of a network, and then those that it sent.
	Messages []Message `json:"messages,omitempty"`
}

// A Message is what one step did with a message between two actors. Diagrams draw an arrow for each.
type Message struct {
	From string `json:"from"`
	To   string `json:"to"`
	Text string `json:"text"`
	Fate Fate   `json:"fate"`
	// SentAt is the number, from 1, of the step that sent it; 0 if it was in flight at the start.
	SentAt int `json:"sent_at,omitempty"`
}

// Fate is what a step did with a [Message].
type Fate string

// The fates of a [Message]. A network that duplicates can deliver one many times.
const (
	Sent      Fate = "sent"
	Delivered Fate = "delivered"
	Lost      Fate = "lost"
)

// A Note points at source text and says what part it played.
type Note struct {
	Span
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// A Span is a place in a source file. Lines and columns count from 1, columns
// in characters, and EndColumn is one past the end. A Span lies on one line.
type Span struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"end_column"`
}

// Role is the part that a [Note]'s source text played.
type Role string

// The roles of a [Note].
const (
	Ran     Role = "ran"     // a step that was carried out
	Skipped Role = "skipped" // a step whose condition was false
	Decided Role = "decided" // a condition or a value that settled the outcome
)
