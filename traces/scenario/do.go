package scenario

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Do fires an event or tests an expectation, and ignores other lines. It leaves
// the properties that an event breaks to the caller: see [Session.NewFindings].
func (s *Session) Do(line Line) error {
	switch line.Kind {
	case Event, Disabled:
		return s.fire(line)
	case Expect:
		return s.expect(line)
	case Violated, Reached:
		return s.expectSettled(line)
	}
	return nil
}

// DoContext is [Session.Do] that returns soon after ctx ends, as [Session.Run] does.
func (s *Session) DoContext(ctx context.Context, line Line) error {
	return s.within(ctx, &line, func() error { return s.Do(line) })
}

// within calls work, which keeps *at at the line that it has come to, and gives
// it up if one of the machine's functions does not return to it.
func (s *Session) within(ctx context.Context, at *Line, work func() error) error {
	w := watchdog.New(ctx)
	s.player.Watch(w)
	defer s.player.Watch(nil)
	var err error
	fault := w.Run(func() { err = work() })
	if fault == nil {
		return err
	}
	message := fault.Where(watchdog.After(s.player.Events()))
	if fault.Exited {
		return at.modelError(message)
	}
	return &textfile.Error{File: at.At.File, Line: at.At.Line, Column: at.At.Column, Message: message, Err: ctx.Err()}
}

// fire takes the step of an Event line. For a Disabled line it only tries it.
func (s *Session) fire(line Line) error {
	name, fire := s.spelling(line.Text), s.advance
	if line.Kind == Disabled {
		var err error
		if name, err = s.likeliest(name); err != nil {
			return line.modelError(err.Error())
		}
		fire = s.player.Fire
	}
	switch err := fire(name); {
	case errors.Is(err, traces.ErrUnknownAction):
		return s.unknownAction(line)
	case errors.Is(err, traces.ErrOutside):
		return line.errorf(0, "%v, so nothing is known of %s; widen that, or end the scenario here", traces.ErrOutside, name)
	case err != nil && !errors.Is(err, traces.ErrNotEnabled):
		return line.modelError(err.Error())
	case err != nil && line.Kind == Event:
		return line.failf("%s cannot happen in this state%s", name, s.enabledLike(name))
	case err == nil && line.Kind == Disabled:
		s.player.Undo()
		return line.failf("%s can happen in this state", name)
	}
	return nil
}

// likeliest returns the action to try, to see whether the named event can happen: with any argument if
// it is a family's, and with any answers to the calls that the name leaves out.
func (s *Session) likeliest(name string) (string, error) {
	var variants []string
	isFamily := slices.Contains(s.families, name)
	if !isFamily {
		if variants = s.declared().Covered(name); variants == nil {
			return name, nil
		}
	}
	enabled, err := s.player.Enabled()
	i := slices.IndexFunc(enabled, func(a Action) bool {
		return isFamily && s.families.Bare(a.Name) == name || slices.Contains(variants, a.Name)
	})
	switch {
	case i >= 0:
		return enabled[i].Name, nil
	case isFamily:
		return name + "()", err // which no argument is, so only the Constraint is left to ask
	case s.names[name] == "":
		return variants[0], err
	}
	return name, err
}

// spelling returns the machine's spelling of a name. An argument that the state chooses has one only while it is offered.
func (s *Session) spelling(typed string) string {
	name := s.names.find(typed)
	if s.families.Bare(typed) == typed && s.families.Bare(name) == name {
		return name
	}
	enabled, _ := s.player.Enabled() // firing meets the same fault
	for _, same := range []func(Action) bool{
		func(a Action) bool { return a.Name == typed },
		func(a Action) bool { return unspaced(a.Name) == unspaced(typed) },
	} {
		if i := slices.IndexFunc(enabled, same); i >= 0 {
			return enabled[i].Name
		}
	}
	if s.families.Bare(typed) != typed {
		return typed
	}
	return name
}

var spaceOrQuoted = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|\s+`)

// unspaced drops the spaces that are not between quotes.
func unspaced(name string) string { return spaceOrQuoted.ReplaceAllString(name, "$1") }

func (s *Session) unknownAction(line Line) error {
	// An action's name seldom has a space, so this may be a misspelt keyword.
	if word, rest, spaced := strings.Cut(stripSpaces(line.Text), " "); spaced && line.Kind == Event {
		if word == string(Machine) {
			return line.errorf(0, "machine takes the path of a file, as in: %s", MachineLine(strings.TrimSpace(rest)+".toml"))
		}
		keywords := []string{string(Expect), string(Given), string(Assume), string(Policy), string(Model), string(format), string(Init), string(Machine)}
		return line.errorf(0, "unknown action or keyword %q; %s", word, suggest.Hint(word, append(keywords, s.scope.Actions...)))
	}
	typed, _ := model.ParseEvent(line.Text)
	if enabled := s.enabledLike(stripSpaces(line.Text)); enabled != "" && typed.Name == line.Text || slices.Contains(s.families, line.Text) {
		return line.errorf(0, "%s cannot happen without arguments%s", line.Text, enabled)
	}
	return line.errorf(0, "unknown action %q; %s", line.Text, suggest.Hint(stripSpaces(line.Text), s.scope.Actions))
}

// enabledLike names the enabled actions that differ from name only in arguments.
func (s *Session) enabledLike(name string) string {
	const most = 6
	typed, _ := model.ParseEvent(name)
	enabled, _ := s.player.Enabled() // without them the message is only shorter
	var names []string
	for _, a := range enabled {
		if s.EventOf(a.Name).Name == typed.Name {
			names = append(names, a.Name)
		}
	}
	if len(names) > most {
		names = append(names[:most], "…")
	}
	if len(names) == 0 {
		return ""
	}
	return "; these can: " + strings.Join(names, ", ")
}

func (s *Session) expect(line Line) error {
	e, err := s.compile(line, true)
	if err != nil {
		return err
	}
	holds, err := e.eval()
	if err != nil || holds.Bool {
		return line.place(err)
	}
	if values := e.explain(); values != "" {
		return line.failf("this is false: %s", values)
	}
	return line.failf("this is false")
}

func (s *Session) expectSettled(line Line) error {
	s.judgeStart()
	switch err := s.checkProperty(line); {
	case err != nil || s.settled[line.Text]:
		return err
	case line.Kind == Reached:
		return line.failf("%s has not been reached", line.Text)
	}
	return line.failf("these events do not break %s; if that is the fix, delete this line", line.Text)
}

// checkProperty returns an error unless a run can settle the property that the
// line names in the way that it expects.
func (s *Session) checkProperty(line Line) error {
	i := slices.IndexFunc(s.props, func(p invariants.Info) bool { return p.Name == line.Text })
	if i < 0 {
		return line.errorf(0, "%s", strings.TrimSuffix("unknown property "+line.Text+"; "+suggest.Hint(line.Text, namesOf(s.props)), "; "))
	}
	switch kind := s.props[i].Kind; {
	case !oneRunDecides(kind):
		return line.errorf(0, "%s is about all that could follow, so only a search can decide it", line.Text)
	case kind.IsWitness() && line.Kind != Reached:
		return line.errorf(0, "%s is a witness; write %s", line.Text, Line{Kind: Reached, Text: line.Text})
	case !kind.IsWitness() && line.Kind != Violated:
		return line.errorf(0, "%s is not a witness; write %s", line.Text, Line{Kind: Violated, Text: line.Text})
	}
	return nil
}

func namesOf(props []invariants.Info) (names []string) {
	for _, p := range props {
		names = append(names, p.Name)
	}
	return names
}

func oneRunDecides(kind invariants.Kind) bool {
	return kind != invariants.KindAlwaysPossible && !kind.IsLiveness()
}

// actionNames maps each action's name, with and without its spaces, to itself.
type actionNames map[string]string

func newActionNames(names []string) actionNames {
	known := actionNames{}
	for _, name := range slices.Backward(names) {
		known[stripSpaces(name)] = name
	}
	for _, name := range names {
		known[name] = name
	}
	return known
}

// find returns the machine's spelling of a name, or the one to offer its Resolve.
func (known actionNames) find(name string) string {
	if spelling, ok := known[name]; ok {
		return spelling
	}
	return cmp.Or(known[stripSpaces(name)], stripSpaces(name))
}

// stripSpaces drops the spaces inside a name's brackets, and those before them.
func stripSpaces(name string) string {
	open := strings.IndexAny(name, "([")
	if open < 0 {
		return name
	}
	return strings.TrimRightFunc(name[:open], unicode.IsSpace) + strings.Join(strings.Fields(name[open:]), "")
}
