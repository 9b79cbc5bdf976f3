package instance

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/each/family"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/panics"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// A List holds the arguments that some states offer for one family. It is for one goroutine.
// Its methods call the machine's functions, and panic with a [panics.Misuse] at arguments that break a rule.
type List[S any] struct {
	family.Batch[S]
	action *model.Action[S]
	inside *family.Action[S]
	shape  *deep.Shape
	// sorts is set if states have maps, over which the arguments may range in any order.
	sorts bool
	keep  func(arg any)

	key    []byte
	events map[string]*named // by key
}

type named struct {
	name  string
	event model.Event
}

// mostNames is how many names a List remembers.
const mostNames = 1 << 14

// NewList returns an empty list for a, which has passed [Validate], or nil if that is no family.
func NewList[S any](a *model.Action[S]) *List[S] {
	if !IsFamily(a) {
		return nil
	}
	inside := insideOf(a)
	l := &List[S]{Batch: inside.NewBatch(), action: a, inside: inside}
	l.shape, _ = deep.ShapeOf(inside.Type)
	if state, err := deep.ShapeOf(reflect.TypeFor[S]()); err == nil {
		l.sorts = state.Maps
	}
	if !l.shape.Flat {
		l.keep = l.detach
	}
	return l
}

// detach makes an argument a value of its own, since a sequence may use one slice for all.
func (l *List[S]) detach(arg any) {
	v := reflect.ValueOf(arg).Elem()
	if l.shape.Immutable(v) {
		return
	}
	if err := l.shape.Validate(v, "it"); err != nil {
		panic(panics.Misuse(fmt.Sprintf("offers an argument that is no plain value: %v", err)))
	}
	if l.shape.HoldsPointer(v) {
		panic(panics.Misuse("offers an argument with a pointer in it" + pointerCure))
	}
	l.shape.Clone(v)
}

// Add appends the arguments that s offers, and returns how many. It does not ask the family's When.
func (l *List[S]) Add(s *S) int {
	first := l.Len()
	l.Collect(s, l.keep)
	if l.sorts && l.Len() > first+1 {
		order := byKey[S]{batch: l.Batch, first: first}
		for i := first; i < l.Len(); i++ {
			order.keys = append(order.keys, bytes.Clone(l.Key(i)))
		}
		sort.Sort(order)
	}
	return l.Len() - first
}

type byKey[S any] struct {
	batch family.Batch[S]
	first int
	keys  [][]byte
}

func (o byKey[S]) Len() int           { return len(o.keys) }
func (o byKey[S]) Less(i, j int) bool { return bytes.Compare(o.keys[i], o.keys[j]) < 0 }
func (o byKey[S]) Swap(i, j int) {
	o.keys[i], o.keys[j] = o.keys[j], o.keys[i]
	o.batch.Swap(o.first+i, o.first+j)
}

func (l *List[S]) value(i int) reflect.Value { return reflect.ValueOf(l.Arg(i)).Elem() }

// Private returns a pointer to the i-th argument, or to a copy if the model could edit that.
func (l *List[S]) Private(i int) any {
	if l.shape.Flat {
		return l.Arg(i)
	}
	return private(l.shape, l.value(i))
}

func private(shape *deep.Shape, v reflect.Value) any {
	if !shape.Immutable(v) {
		v = deep.Addressable(v)
		shape.Clone(v)
	}
	return v.Addr().Interface()
}

// Take takes the step with the i-th argument.
func (l *List[S]) Take(s *S, i int) {
	if l.shape.Flat {
		l.Do(s, l.Arg(i))
	} else {
		take(l.Batch, l.shape, s, l.value(i))
	}
}

// take refuses an edit to the argument, which in plain Go might have been one to the state.
func take[S any](batch family.Batch[S], shape *deep.Shape, s *S, arg reflect.Value) {
	if shape.Immutable(arg) {
		batch.Do(s, arg.Addr().Interface())
		return
	}
	dup := private(shape, arg)
	batch.Do(s, dup)
	if after := reflect.ValueOf(dup).Elem(); shape.Validate(after, "") != nil || !bytes.Equal(shape.AppendKey(nil, after), shape.AppendKey(nil, arg)) {
		panic(panics.Misuse("edited its argument, which is only a copy; edit the state by an index or a key, or clone the argument first"))
	}
}

// Key returns bytes that are the same for equal arguments only. They last until it is called again.
func (l *List[S]) Key(i int) []byte {
	l.key = l.shape.AppendKey(l.key[:0], l.value(i))
	return l.key
}

// Name returns the name of the instance with the i-th argument.
func (l *List[S]) Name(i int) string { return l.named(i).name }

func (l *List[S]) named(i int) *named {
	n := l.events[string(l.Key(i))]
	if n == nil {
		if l.events == nil || len(l.events) == mostNames {
			l.events = map[string]*named{}
		}
		v := deep.Addressable(l.value(i))
		arg := model.Positional("", l.shape.Value(v))
		if _, named := v.Addr().Interface().(fmt.Stringer); named && arg.Value.Kind == model.TextValue && fitsAName(arg.Value.Text) {
			arg.Text = arg.Value.Text
		}
		if arg.Value.Kind == model.TextValue {
			arg.Value = l.shape.Structure(v)
		}
		e := model.Event{Name: l.action.Name, Args: []model.Argument{arg}}
		n = &named{e.String(), e}
		l.events[string(l.key)] = n
	}
	return n
}

// fitsAName reports whether what a String method gave can stand in a name, and in a line of a scenario, with no quotes.
func fitsAName(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return r == '#' || r == '\'' || !unicode.IsPrint(r) })
}

// Instance returns the action with the i-th argument, which outlasts the list. It has no When.
func (l *List[S]) Instance(i int) model.Action[S] {
	a, n, arg, shape, batch := *l.action, l.named(i), deep.Addressable(l.value(i)), l.shape, l.Batch
	inside := family.Action[S]{Type: l.inside.Type, Key: string(l.key), Arg: func() any { return private(shape, arg) }}
	hidden.Put(&a, inside)
	a.Name, a.Event, a.When = n.name, n.event, nil
	a.Do = func(s *S) { take(batch, shape, s, arg) }
	if watch, do := l.inside.Watch, a.Do; watch != nil {
		a.Do = func(s *S) { watch(fmt.Sprintf("Do of action %q", n.name), func() { do(s) }) }
	}
	if acting, is := arg.Interface().(interface{ Actor() string }); is {
		a.Actor = cmp.Or(a.Actor, acting.Actor())
	}
	return a
}

// Instances empties l, and returns an action for each argument that s offers, repeats included.
func (l *List[S]) Instances(s *S) (all []model.Action[S]) {
	list := func() {
		l.Reset()
		keys := map[string]string{}
		for i := range l.Add(s) {
			a := l.Instance(i)
			if key, taken := keys[a.Name]; taken && key != insideOf(&a).Key {
				panic(panics.Misuse(fmt.Sprintf("offers two arguments that a trace could not tell apart, both as %s; make their String methods show all of them", a.Name)))
			}
			all, keys[a.Name] = append(all, a), insideOf(&a).Key
		}
	}
	if l.inside.Watch != nil {
		l.inside.Watch(Function(l.action.Name), list)
	} else {
		list()
	}
	return all
}
