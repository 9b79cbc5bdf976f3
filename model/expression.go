package model

// An Expression is a question about a state or a step, in a machine's own language:
// see [Machine.Expression]. Its functions may be called from several goroutines at once.
type Expression[S any] struct {
	// OnStep is set if it is about a step. Otherwise before is not read, and may be nil.
	OnStep bool
	// Condition is set if its value is true or false.
	Condition bool
	Eval      func(before, after *S) (Value, error)
	// Regardless, if set, reports whether a condition about steps is true in s whatever
	// the step. It then counts as true in an initial state, to which no step leads.
	Regardless func(s *S) bool
	// Reads gives the value of each variable that it names: "guard = rejected, tries = 2".
	Reads func(before, after *S) string
}
