package design

import "strings"

// Labels numbers the labels of a graph, each with what else the graph keeps of it.
type Labels[T any] struct {
	Details []T

	labels                 []*Label
	numbers, events, kinds Numbering
}

// A Numbering gives lists of words the numbers from 0 on. The zero value is empty.
type Numbering map[string]uint32

// Of returns the number of a list.
func (n *Numbering) Of(parts ...string) uint32 {
	if *n == nil {
		*n = Numbering{}
	}
	key := strings.Join(parts, "\n")
	number, known := (*n)[key]
	if !known {
		number = uint32(len(*n))
		(*n)[key] = number
	}
	return number
}

// A Sketch is a step in words.
type Sketch struct {
	Event string
	// Class is equal for actions that the design treats alike.
	Class string
	// Request is all that the step's details have, and Want lacks.
	Request string
	Want    Answer
}

// Add returns the number of a step's label.
func (l *Labels[T]) Add(outputs []Output, s Sketch, details T) uint32 {
	calls := CallsJSON(s.Want.Calls)
	number := l.numbers.Of(append([]string{s.Event, s.Class, s.Request, calls}, s.Want.Values...)...)
	if int(number) < len(l.labels) {
		return number
	}
	kind := []string{s.Event, s.Class, calls}
	for i, output := range outputs {
		if output.Section == Effects {
			kind = append(kind, s.Want.Values[i])
		}
	}
	l.labels, l.Details = append(l.labels, &Label{l.events.Of(s.Event), l.kinds.Of(kind...), s.Want}), append(l.Details, details)
	return number
}

// Label returns the one with a number.
func (l *Labels[T]) Label(number uint32) *Label { return l.labels[number] }
