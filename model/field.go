package model

// A Field is one named view of a state.
type Field[S any] struct {
	FieldInfo
	Get func(s *S) Value
}

// FieldInfo describes a [Field] to a reader.
type FieldInfo struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning,omitempty"`
	// Group is the heading under which the field is shown. Viewers put groups
	// side by side, such as what a program believes and what is true.
	Group string `json:"group,omitempty"`
	// Effect marks a field that says what one step did. It is shown where it
	// is not zero, never as a change.
	Effect bool `json:"effect,omitempty"`
	// Quiet fields are left out of text traces unless they are asked for.
	Quiet bool `json:"quiet,omitempty"`
	// Choices, for a text field, lists every value that it can take, so that a
	// misspelt one in an expression is an error.
	Choices []string `json:"choices,omitempty"`
}
