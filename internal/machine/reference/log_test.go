package reference

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
)

// An entry is one call of a log. Each of its fields is KEY or KEY.NAME, with its JSON.
type entry struct {
	name   string
	fields map[string]string
}

// A logger has all that a log can say of each step of a machine.
type logger struct {
	*interpreter
	// attempts: each call's answer has its serial number, and so has its result.
	attempts bool
}

// A logged step has the world that it leads to.
type logged struct {
	entry
	after world
}

func (m *Machine) writes(name string, lists ...[]*Step) bool {
	return slices.ContainsFunc(slices.Concat(lists...), func(s *Step) bool { return s.Target != nil && s.Target.root() == name })
}

func (m *Machine) watchSteps() []*Step {
	return slices.Concat(each(m.Watches, func(l *List) []*Step { return l.Steps })...)
}

func (m *Machine) specSteps() []*Step {
	steps := m.watchSteps()
	for _, e := range m.Events {
		steps = append(steps, e.Do...)
	}
	for _, c := range m.Calls {
		steps = slices.Concat(steps, c.Do, c.Delivered)
	}
	return steps
}

func makesCall(steps []*Step) bool {
	return slices.ContainsFunc(steps, func(s *Step) bool { return s.Verb == "call" })
}

// steps returns every step from w, and false if one has a run-time error.
func (l logger) steps(w world, wanted func(name string) bool) (all []logged, ok bool) {
	m, ok := l.machine, true
	add := func(name string, args names, attempt string, first []*Step, firstArgs func(*turn) names) {
		told, ended := map[*turn]names{}, map[*turn]names{}
		for _, t := range l.turns(w, func(t *turn) {
			t.did[name] = true
			args := firstArgs(t)
			t.run(first, args)
			if !makesCall(first) && len(m.Handlers) > 0 {
				told[t] = maps.Clone(t.now)
			}
			t.run(t.handler(name), args)
			ended[t] = maps.Clone(t.now)
		}) {
			if t.fault != "" {
				ok = false
				return
			}
			fields := l.observe(t, told[t], ended[t])
			for arg, value := range args {
				fields["args."+arg] = asJSON(value)
			}
			if attempt != "" {
				fields["attempt"] = attempt
			}
			all = append(all, logged{entry{name, fields}, t.world})
		}
	}
	for _, e := range m.Events {
		for _, values := range product(each(e.Args, func(p Parameter) []Value { return p.Type.values() })) {
			args, ev := bind(e.Args, values), evaluator{Machine: m, now: w.variables}
			if wanted(e.Name) && ev.holds(e.When, args) {
				add(e.Name, args, "", e.Do, func(*turn) names { return args })
			}
		}
	}
	for _, r := range w.late {
		if args := bind(r.call.Args, r.args).with("outcome", r.outcome); wanted(r.call.result()) {
			add(r.call.result(), args, l.attempt(r), r.call.Delivered, func(*turn) names {
				return args.with("current_attempt", Bool(w.isCurrent(r))).with("latest", Bool(w.isLatest(r)))
			})
		}
	}
	return all, ok
}

func (l logger) attempt(r result) string {
	if !l.attempts {
		return ""
	}
	return fmt.Sprint(r.serial)
}

func (l logger) observe(t *turn, told, ended names) map[string]string {
	m, fields := l.machine, map[string]string{}
	var calls, answers, effects []string
	for _, r := range t.made {
		var args []string
		for i, arg := range r.call.Args {
			args = append(args, fmt.Sprintf("%q:%s", arg.Name, asJSON(r.args[i])))
		}
		late := slices.ContainsFunc(t.world.late, func(other result) bool { return other.call == r.call && other.serial == r.serial })
		answer := fmt.Sprintf(`"outcome":%s,"late":%t`, asJSON(r.outcome), late)
		if l.attempts {
			answer += `,"attempt":` + l.attempt(r)
		}
		calls, answers = append(calls, fmt.Sprintf(`{"name":%q,"args":{%s}}`, r.call.Name, strings.Join(args, ","))), append(answers, "{"+answer+"}")
	}
	fields["calls"], fields["answers"] = "["+strings.Join(calls, ",")+"]", "["+strings.Join(answers, ",")+"]"
	for _, v := range m.Variables {
		switch {
		case v.Table == Truth:
			fields["truth."+v.Name] = asJSON(t.now[v.Name])
		case v.Table != Effects:
			if fields["state."+v.Name] = asJSON(ended[v.Name]); told != nil && m.writes(v.Name, m.specSteps()) {
				fields["inputs."+v.Name] = asJSON(told[v.Name])
			}
		case m.writes(v.Name, m.specSteps()) || asJSON(t.now[v.Name]) != asJSON(l.noEffects[v.Name]):
			effects = append(effects, fmt.Sprintf("%q:%s", v.Name, asJSON(t.now[v.Name])))
		}
	}
	fields["effects"] = "{" + strings.Join(effects, ",") + "}"
	for _, g := range m.Gates {
		ev := evaluator{Machine: m, now: ended}
		if value := ev.eval(g.Value, nil); ev.fault == "" {
			fields["gates."+g.Name] = asJSON(value)
		}
	}
	return fields
}

// isQuiet reports whether a program may never learn of an event or a result.
func (l logger) isQuiet(name string) bool {
	m := l.machine
	return len(m.Handlers) > 0 && !slices.ContainsFunc(m.Handlers, func(h *List) bool { return h.Name == name }) &&
		!slices.ContainsFunc(m.Events, func(e *Event) bool { return e.Name == name && makesCall(e.Do) })
}

// explains follows every run that a log can be. ok is false if those are too many.
func (l logger) explains(log []entry) (legal, ok bool) {
	const mostWorlds = 150
	unlogged := func(name string) bool {
		return l.isQuiet(name) && !slices.ContainsFunc(log, func(e entry) bool { return e.name == name })
	}
	worlds := l.machine.initial()
	for _, e := range log {
		var before, after []world
		seen := map[string]bool{}
		add := func(w world) {
			key := w.key(l.machine, nil)
			for _, r := range w.late {
				if l.attempts {
					key += fmt.Sprint(r.call.Name, r.serial, w.describe(l.machine, r, nil))
				}
			}
			if !seen[key] {
				before, seen[key] = append(before, w), true
			}
		}
		for _, w := range worlds {
			add(w)
		}
		for i := 0; i < len(before); i++ {
			steps, ok := l.steps(before[i], func(name string) bool { return name == e.name || unlogged(name) })
			if !ok || len(before) > mostWorlds {
				return false, false
			}
			for _, s := range steps {
				if s.name != e.name {
					add(s.after)
				} else if !slices.ContainsFunc(slices.Collect(maps.Keys(e.fields)), func(key string) bool { return s.fields[key] != e.fields[key] }) {
					after = append(after, s.after)
				}
			}
		}
		worlds = after
	}
	return len(worlds) > 0, true
}

// walk returns a random run, and all the steps that it could have taken.
func (l logger) walk(random *rand.Rand, length int) (run, others []entry) {
	starts := l.machine.initial()
	w := starts[random.IntN(len(starts))]
	for range length {
		steps, ok := l.steps(w, func(string) bool { return true })
		if !ok || steps == nil {
			break
		}
		name := steps[random.IntN(len(steps))].name
		others = append(others, each(steps, func(s logged) entry { return s.entry })...)
		steps = only(steps, func(s logged) bool { return s.name == name })
		taken := steps[random.IntN(len(steps))]
		run, w = append(run, taken.entry), taken.after
	}
	return run, others
}

// writeLog spreads each call over up to so many of its neighbours.
func writeLog(name string, log []entry, random *rand.Rand, spread int) string {
	text := fmt.Sprintf(`{"modelcheck":1,"begin":%q}`+"\n", name)
	for i, e := range log {
		members, sections := "", map[string][]string{}
		for _, key := range slices.Sorted(maps.Keys(e.fields)) {
			if section, name, nested := strings.Cut(key, "."); nested {
				sections[section] = append(sections[section], fmt.Sprintf("%q:%s", name, e.fields[key]))
			} else {
				members += fmt.Sprintf(",%q:%s", key, e.fields[key])
			}
		}
		for _, section := range slices.Sorted(maps.Keys(sections)) {
			members += fmt.Sprintf(",%q:{%s}", section, strings.Join(sections[section], ","))
		}
		text += fmt.Sprintf(`{"modelcheck":1,"call":%q,"thread":%d,"at":%d}`+"\n", e.name, i, i-random.IntN(spread+1))
		text += fmt.Sprintf(`{"modelcheck":1,"return":%q,"thread":%d,"at":%d%s}`+"\n", e.name, i, i+random.IntN(spread+1), members)
	}
	return text
}

// A log of a run must be legal, whatever it leaves out and however its calls overlap. One with a
// value or a call spoiled must be legal exactly if some other run explains it.
func TestAuditAgreesOnLogsOfRandomMachines(t *testing.T) {
	seen := tally{}
	// Few random machines have a late result whose attempt matters.
	all := slices.Repeat([]*Machine{guard(op("&&", "current_attempt", is("guard", "awaiting")))}, *machines)
	for _, m := range randomMachines(Careful) {
		all = append(all, m)
	}
	for i, m := range all {
		seed := *firstSeed + uint64(i%*machines)
		random := rand.New(rand.NewPCG(seed, 17))
		source, err := oneFile(m).load()
		if err != nil {
			t.Fatal(err)
		}
		subject, err := runlog.Subject(source.(*machine.Source).Program())
		if err != nil {
			t.Fatal(err)
		}
		check := func(log []entry, spread int, legal bool) {
			text := writeLog(m.Name, log, random, spread)
			report, err := subject.Files(t.Context(), []string{"-"}, strings.NewReader(text), 0)
			if err != nil || (report.Verdict == audit.Legal) != legal || report.Verdict == audit.Error || report.Verdict == audit.Undecided {
				var said strings.Builder
				_ = report.WriteText(&said, style.Style{})
				t.Fatalf("seed %d: legal is %t, but got %v, %v\n%s\n%s\n%s", seed, legal, report.Verdict, err, &said, text, m)
			}
		}
		l := logger{newInterpreter(m, nil), random.IntN(2) == 0}
		run, others := l.walk(random, 8)
		if random.IntN(3) == 0 {
			run = only(run, func(e entry) bool { return !l.isQuiet(e.name) })
		}
		if len(run) == 0 {
			continue
		}
		kept := []float64{1, 1, 0.7, 0.3}[random.IntN(4)]
		for _, e := range run {
			for _, key := range slices.Sorted(maps.Keys(e.fields)) {
				if random.Float64() > kept && !(l.attempts && (key == "calls" || key == "answers")) {
					delete(e.fields, key)
				}
			}
		}
		check(run, 0, true)
		check(run, 1, true)
		for range 10 {
			spoiled, i := slices.Clone(run), random.IntN(len(run))
			e, what := entry{run[i].name, maps.Clone(run[i].fields)}, "call"
			if keys := slices.Sorted(maps.Keys(e.fields)); len(keys) == 0 || random.IntN(8) == 0 && !l.attempts && len(run) > 1 {
				spoiled = slices.Delete(spoiled, i, i+1)
			} else {
				key := keys[random.IntN(len(keys))]
				unlike := only(others, func(o entry) bool { return o.name == e.name && o.fields[key] != "" && o.fields[key] != e.fields[key] })
				if len(unlike) == 0 || l.attempts && (key == "calls" || key == "answers") {
					continue
				}
				other := unlike[random.IntN(len(unlike))]
				if e.fields[key] = other.fields[key]; key == "calls" {
					delete(e.fields, "answers")
				} else if key == "answers" {
					delete(e.fields, "calls")
				}
				spoiled[i] = e
				what, _, _ = strings.Cut(key, ".")
			}
			if legal, ok := l.explains(spoiled); ok && len(spoiled) > 0 {
				check(spoiled, 0, legal)
				seen.note(what, !legal)
				seen.note("another run", legal)
			}
		}
	}
	seen.expect(t, "call", "args", "inputs", "answers", "attempt", "truth", "calls", "effects", "gates", "state", "another run")
}
