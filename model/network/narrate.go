package network

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// narrator returns a Narrate that adds each step's messages to the story of the machine's own, if it has one.
// A step has sent whatever is in flight after it, and was not before.
func (n *Network[S, N, M]) narrator(own func(model.Path[S]) model.Story) func(model.Path[S]) model.Story {
	return func(path model.Path[S]) (story model.Story) {
		if own != nil {
			story = own(path)
		}
		story.Steps = slices.Concat(story.Steps, make([]model.Telling, max(0, len(path.Steps)-len(story.Steps))))
		var flying ledger[N, M]
		flying.catchUp(n.State(&path.States[0]), 0)
		for i, step := range path.Steps {
			told := &story.Steps[i].Messages
			if e, is := model.Arg[Envelope[N, M]](step); is && (step.Event.Name == deliver || step.Event.Name == duplicate) {
				*told = append(*told, flying.take(placed[N, M]{Envelope: e}, model.Delivered, step.Event.Name == duplicate))
			} else if p, is := model.Arg[placed[N, M]](step); is {
				*told = append(*told, flying.take(p, model.Lost, false))
			}
			*told = append(*told, flying.catchUp(n.State(&path.States[i+1]), i+1)...)
		}
		return story
	}
}

// A ledger has the messages in flight, oldest first.
type ledger[N, M comparable] []flight[N, M]

type flight[N, M comparable] struct {
	Envelope[N, M]
	sentAt int
}

func (f flight[N, M]) message(fate model.Fate) model.Message {
	return model.Message{From: fmt.Sprint(f.From), To: fmt.Sprint(f.To), Text: words(f.Body), Fate: fate, SentAt: f.sentAt}
}

// take returns the oldest message that p can be, and strikes it out unless it stays in flight.
func (l *ledger[N, M]) take(p placed[N, M], fate model.Fate, stays bool) model.Message {
	ahead := 0
	for i, f := range *l {
		if ahead >= p.ahead && model.SetOf(f.Envelope).Has(p.Envelope) { // a NaN is not == itself
			if !stays {
				*l = slices.Delete(*l, i, i+1)
			}
			return f.message(fate)
		}
		if f.From == p.Envelope.From && f.To == p.Envelope.To {
			ahead++
		}
	}
	return flight[N, M]{Envelope: p.Envelope}.message(fate)
}

// catchUp makes l what s has in flight, and returns the messages that this adds, which a step has sent.
func (l *ledger[N, M]) catchUp(s *State[N, M], step int) (sent []model.Message) {
	var unknown model.Bag[Envelope[N, M]]
	for e := range s.All() {
		unknown.Add(e)
	}
	var known model.Bag[Envelope[N, M]]
	*l = slices.DeleteFunc(*l, func(f flight[N, M]) bool {
		if unknown.Count(f.Envelope) == 0 {
			return true
		}
		unknown.Remove(f.Envelope)
		known.Add(f.Envelope)
		return false
	})
	for e := range s.All() {
		if known.Count(e) > 0 {
			known.Remove(e)
			continue
		}
		f := flight[N, M]{e, step}
		*l, sent = append(*l, f), append(sent, f.message(model.Sent))
	}
	return sent
}

// valueOf returns v as a trace shows it.
func valueOf[T any](v T) model.Value {
	shape, err := deep.ShapeOf(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	return shape.Value(reflect.ValueOf(&v).Elem())
}

// show is for a name, in which text must not be taken for another value.
func show[T any](v T) string {
	value := valueOf(v)
	if reflect.TypeFor[T]().Kind() == reflect.Interface && len(value.Keys) == 1 && value.Items[0].Kind == model.RecordValue {
		return value.Keys[0].Text + value.Items[0].String() // Vote{Term: 1}
	}
	return value.String()
}

// words is for a label, which needs no quotes.
func words[T any](v T) string {
	if value := valueOf(v); value.Kind == model.TextValue {
		return value.Text
	}
	return show(v)
}
