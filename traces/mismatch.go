package traces

// A Mismatch says how a program that stood in for the design answered the last step of a
// [Trace]. The steps and the fields are the design's.
type Mismatch struct {
	Command []string `json:"command"`
	// Request is the last that the program was sent, without its numbers.
	Request string `json:"request,omitempty"`
	// Answers has the calls, each effect that either had, and all else that differs. It is
	// empty if the program failed in some other way.
	Answers []Answers `json:"answers,omitempty"`
	Breaks  []Breach  `json:"breaks,omitempty"`
	// Older says, for each step that brings a late result, how many newer ones that look the
	// same it passes over. It ends at the last that passes over any.
	Older []int `json:"older,omitempty"`
}

// Answers is one part of the two answers.
type Answers struct {
	Name    string `json:"name"`
	Design  string `json:"design"`
	Program string `json:"program"`
}

// Differs reports whether this part is a reason for the mismatch.
func (a Answers) Differs() bool { return a.Design != a.Program }

// A Breach is a promise that the program's own behaviour breaks.
type Breach struct {
	Property string `json:"property"`
	// After, if not empty, is the further step that breaks it.
	After string `json:"after,omitempty"`
}
