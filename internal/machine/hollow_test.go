package machine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/tools/gate"
	"github.com/latebrake-tools/modelcheck/report"
)

func TestNoWayOfWritingHidesAHollowing(t *testing.T) {
	const alarm = `format = 2
machine = "alarm"
constants.LIMIT = 2
state.n = "0..3"
state.told = "bool"
effects.ring = "bool"
events.tick = {}
calls.tell.outcomes = ["done"]
on.tick = ["n = min(n + 1, 3)", "ring = true if n >= LIMIT", "call tell"]
on.tell_result = ["told = true"]
invariants.in-time = "implies(ring, n in 2..3)"
always_possible.tells = "told"`
	for name, c := range map[string]struct {
		pairs []string
		want  string
	}{
		"a constant of the design": {[]string{"LIMIT = 2", "LIMIT = 9"}, "no run now changes ring"},
		"a call with its handler":  {[]string{`"call tell"`, `"told = true"`, `on.tell_result = ["told = true"]`, ""}, "no run now calls tell"},
		"a respelt promise":        {[]string{"n in 2..3", "n >= 2 && n <= 3", "min(n + 1, 3)", "min(n + 2, 3)", "n >= LIMIT", "n == 3"}, "has less to judge"},
	} {
		change := gated(t, edited(t, alarm), edited(t, alarm, c.pairs...)).Change
		if got := fmt.Sprint(change.Weakenings); change.Allowed || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want it refused with %q", name, got, c.want)
		}
	}
	if change := gated(t, edited(t, alarm), edited(t, alarm, "n in 2..3", "n >= 2 && n <= 3", "n >= LIMIT", "n >= LIMIT && told")).Change; !change.Allowed {
		t.Errorf("a respelt promise with a harmless change is refused: %v", change.Weakenings)
	}
}

func TestWhatDiffersIsAnEdit(t *testing.T) {
	const lamp = "format = 2\nmachine = 'm'\nstate = { x = '0..1', o = '0..1?', f = 'bool' }\nevents.e = {}\ngates.lamp = 'x == 1'\non.e = ['f = false']"
	for name, pairs := range map[string][]string{
		"an unread gate that is replaced": {"lamp = 'x == 1'", "light = 'x == 0'"},
		"a bound that may be none":        {"f = false", "f = 0 in 1..o"},
	} {
		if diff := edited(t, lamp, pairs...).Diff(edited(t, lamp)); diff.SameDesign || diff.Edits == nil {
			t.Errorf("%s: got %+v, want an edit", name, diff)
		}
	}
}

func TestNothingNewOrAcceptedCoversForABrokenDesign(t *testing.T) {
	for _, c := range []struct {
		name, tables  string
		pairs, accept []string
		want          string
	}{
		{
			name:   "a new event beside a late call",
			tables: "state.busy = 'bool'\nevents.go.when = '!busy'\ncalls.log = { outcomes = ['ok'], late = true }\non.go = ['clear busy']\nno_deadlock.alive = false",
			pairs:  []string{"on.go = ['clear busy']", "on.go = ['set busy']\nevents.tick = {}"}, want: "events.tick",
		},
		{
			name: "a second watch that moves",
			tables: "state.x = '0..3'\ntruth = { p = '0..3', q = '0..3', last = '0..3', jump = 'bool' }\nevents.e = {}\non.e = ['x = min(x + 1, 3)']\ninvariants.ok = '!jump'\n" +
				"watch = { a = ['p = x'], b = ['q = p'], judge = ['jump = x > last + 1'], record = ['last = x'] }",
			pairs: []string{
				"x + 1", "x + 2", "a = ['p = x'], b = ['q = p']", "b = ['q = p'], a = ['p = x']",
				"judge = ['jump = x > last + 1'], record = ['last = x']", "record = ['last = x'], judge = ['jump = x > last + 1']",
			},
			accept: []string{"watch.b"}, want: "watch.record",
		},
		{
			name:   "new state that starts anywhere",
			tables: "state.open = 'bool'\nevents.push = {}\non.push = ['set open']\nwitnesses.opens = 'open'",
			pairs:  []string{"['set open']", "['require debug', 'set open']\nstate.debug = { type = 'bool', start = 'any' }"}, want: "state.debug",
		},
		{
			name:   "memory that now starts anywhere",
			tables: "state.armed = 'bool'\neffects.fired = 'bool'\nevents = { arm = {}, press = {} }\non.arm = ['set armed']\non.press = ['set fired if armed']\nwitnesses.fires = 'fired'",
			pairs:  []string{"on.arm = ['set armed']", "", "armed = 'bool'", "armed = { type = 'bool', start = 'any' }"}, want: "state.armed",
		},
		{
			name:   "two new interchangeable values",
			tables: "types.w.interchangeable = 2\nstate.open = 'bool'\nevents.push = {}\non.push = ['set open']\nwitnesses.opens = 'open'",
			pairs:  []string{"['set open']", "['set open if p != q']\nstate.p = { type = 'w', start = 'any' }\nstate.q = { type = 'w', start = 'any' }"}, want: "state.q",
		},
		{
			name: "a condition behind a guard",
			tables: "state = { cur = '0..1?', urgent = '[0..1]bool' }\nevents.take = { args = ['i: 0..1', 'u: bool'], when = 'cur == none' }\nevents.done = { when = 'cur != none', fair = 'weak' }\n" +
				"on.take = ['cur = i', 'urgent[i] = u']\non.done = ['urgent[j] = false for j in 0..1', 'cur = none']\nleads_to.served = { from = 'cur != none && (urgent[cur] || cur == 0)', to = 'cur == none' }",
			pairs: []string{"'urgent[i] = u'", "'urgent[i] = false', 'urgent[1 - i] = u'"}, want: "leads_to.served",
		},
		{
			name: "one value of a leads_to",
			tables: "state.wait = '[0..1]bool'\nevents.ask.args = ['i: 0..1']\nevents.serve = { args = ['i: 0..1'], fair = 'weak' }\non.ask = ['set wait[i]']\non.serve = ['clear wait[i]']\n" +
				"leads_to.served = { for = 'i in 0..1', from = 'wait[i]', to = '!wait[i]' }",
			pairs: []string{"'set wait[i]'", "'set wait[i] if i == 0'"}, want: "leads_to.served",
		},
	} {
		text := "format = 2\nmachine = 'm'\n" + c.tables
		change := gated(t, edited(t, text), edited(t, text, c.pairs...), c.accept...).Change
		if change.Allowed || !slices.ContainsFunc(change.Weakenings, func(f report.Finding) bool { return f.Subject == c.want }) {
			t.Errorf("%s: got %v, want it refused for %s", c.name, change.Weakenings, c.want)
		}
	}
}

func TestAnOverrideHidesNoChange(t *testing.T) {
	const text = "format = 2\nmachine = 'm'\nconstants = { N = 2, LIMIT = 1 }\nstate.n = '0..9'\neffects.fired = 'bool'\nevents.tick.when = 'n < N'\n" +
		"on.tick = ['n += 1', 'set fired if n >= LIMIT']\ninvariants.small = 'n <= 2 && implies(fired, n > 0)'"
	for want, c := range map[string]struct {
		from, to string
		options  gate.Options
	}{
		"constants.LIMIT": {"LIMIT = 1", "LIMIT = 7", gate.Options{Assume: []string{"LIMIT=7"}}},
		"events.tick":     {"n < N", "n < 2", gate.Options{Assume: []string{"N=3"}, Accept: []string{"constants.N"}}},
	} {
		r, err := gate.Run(t.Context(), gate.Base{Name: "base", Source: edited(t, text)}, edited(t, text, c.from, c.to), c.options)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(r.Change.Weakenings, func(f report.Finding) bool { return f.Subject == want }) {
			t.Errorf("got %v, want it refused for %s", r.Change.Weakenings, want)
		}
	}
}
