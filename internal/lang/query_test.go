package lang

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
)

func job(owner string, tries int64) model.Value {
	return model.Value{
		Kind:  model.RecordValue,
		Keys:  []model.Value{model.Text("Owner"), model.Text("Tries")},
		Items: []model.Value{model.Text(owner), model.Int(tries)},
	}
}

type fixture struct {
	QueryScope
	now []model.Value
}

func (f fixture) Action() string { return "push(1)" }

func (f fixture) Field(i int, before bool) model.Value {
	if before {
		return f.Sample[i]
	}
	return f.now[i]
}

func newFixture() fixture {
	f := fixture{QueryScope: QueryScope{Actions: []string{"push(1)", "pop"}}}
	add := func(info model.FieldInfo, before, now model.Value) {
		f.Fields, f.Sample, f.now = append(f.Fields, info), append(f.Sample, before), append(f.now, now)
	}
	leases := model.Value{Kind: model.MapValue, Keys: []model.Value{model.Text("a")}, Items: []model.Value{model.Int(3)}}
	add(model.FieldInfo{Name: "door", Choices: []string{"shut", "open", "locked", "who", "half-open", "locked-out"}}, model.Text("shut"), model.Text("open"))
	add(model.FieldInfo{Name: "locked"}, model.Bool(true), model.Bool(false))
	add(model.FieldInfo{Name: "who"}, model.Text(""), model.Text("ann"))
	add(model.FieldInfo{Name: "n"}, model.Int(0), model.Int(5))
	add(model.FieldInfo{Name: "big"}, model.Int(0), model.Int(math.MaxInt64))
	add(model.FieldInfo{Name: "huge"}, model.Uint(0), model.Uint(math.MaxInt64+1))
	add(model.FieldInfo{Name: "heat"}, model.Float(0), model.Float(math.NaN()))
	add(model.FieldInfo{Name: "lamp.on"}, model.Bool(false), model.Bool(true))
	add(model.FieldInfo{Name: "a|b"}, model.Int(0), model.Int(1))
	add(model.FieldInfo{Name: "jobs"}, model.List(), model.List(job("ann", 1), job("bob", 2)))
	add(model.FieldInfo{Name: "last"}, job("", 0), job("bob", 2))
	add(model.FieldInfo{Name: "leases"}, model.Value{Kind: model.MapValue}, leases)
	add(model.FieldInfo{Name: "rang", Effect: true}, model.Bool(false), model.Bool(true))
	return f
}

func TestValues(t *testing.T) {
	f := newFixture()
	for text, want := range map[string]bool{
		`door == "open"`: true, `door == open`: true, `shut == door`: false, `door != locked`: true,
		`door == half-open`: false, `half-open != door`: true, `door not in [locked-out, half-open]`: true, `n-1 == 4`: true,
		`door in [shut, "open"]`: true, `door not in [open]`: false,
		`not locked and (n > 4 or n < 0)`: true, `locked || n <= 4`: false,
		`n >= 5 && n <= 5.0 && n == 5.0`: true, `n / 2 == 2.5 && n % 2 == 1 && -n * 2 + 1 == -9`: true,
		`big > big - 1`: true, `big == big - 1`: false,
		`huge > big && huge - 1 == big && huge + 1 > huge && huge % 10 == 8 && huge / 2 > 1.0`: true, `huge == big`: false,
		`heat < 1 || heat >= 1`: false, `heat == heat`: true,
		`lamp.on`: true, `field("a|b") == 1`: true,
		`jobs[1].Owner == "bob" && jobs[-2].Tries == 1`: true, `last == jobs[n - 4]`: true,
		`jobs[2] == nil`: true, `jobs[2].Tries < 9`: false, `jobs[2].Tries + 1 == nil`: true,
		`len(jobs) == 2`: true, `any(jobs, .Owner == "bob")`: true, `all(jobs, #.Tries > 1)`: false,
		`none(jobs, .Tries > 2)`: true, `count(jobs, any(leases, # == 3) && .Tries == 2) == 1`: true,
		`"a" in leases && leases["a"] == 3 && leases.b == nil`: true,
		`before(door) == shut && before(n) < n`:                true, `rang && action == "push(1)"`: true, `action == pop`: false,
	} {
		q, err := NewCondition(text, f.QueryScope)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got, err := q.Holds(f); got != want || err != nil {
			t.Errorf("%s = %v, %v; want %v", text, got, err, want)
		}
		onStep := strings.Contains(text, "before") || strings.Contains(text, "action")
		if q.OnStep != onStep {
			t.Errorf("%s: OnStep = %v", text, q.OnStep)
		}
	}
}

func TestAnEffectMakesAQueryOnSteps(t *testing.T) {
	q, err := NewCondition("rang && before(n) != n && n > 0", newFixture().QueryScope)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := q.Explain(newFixture()), "rang = true, before(n) = 0, n = 5"; got != want {
		t.Errorf("Explain = %q, want %q", got, want)
	}
	if q, _ := NewCondition("rang", newFixture().QueryScope); !q.OnStep {
		t.Error("an effect alone is not a query on steps")
	}
}

func TestMistakesAreCaughtBeforeAnySearch(t *testing.T) {
	for _, c := range []struct {
		text   string
		offset int
		want   string
	}{
		{`n > 0 && lockd`, 9, `unknown field "lockd"; did you mean "locked"?`},
		{`lamp.onn`, 0, `did you mean "lamp.on"?`},
		{`door == "opne"`, 8, `door is never "opne"; did you mean "open"?`},
		{`"Open" != before(door)`, 0, `letter case matters`},
		{`door in [shut, opne]`, 15, `door is never "opne"`},
		{`action == "push(2)"`, 10, `did you mean "push(1)"?`},
		{`door == locked-ot`, 8, `did you mean "locked-out"?`},
		{`door == who`, 8, `both a field and a value`},
		{`who == ann`, 7, `put it in quotes`},
		{`open`, 0, `write door == open`},
		{`door`, 0, `compare it, as in door == shut`},
		{`!n`, 1, `n is a number, but true or false is needed`},
		{`n == "5"`, 5, `is text, but it is compared with a number`},
		{`locked < 1`, 0, `a number is needed`},
		{`last.Ownr == "x"`, 5, `did you mean "Owner"?`},
		{`n.x`, 0, `has no parts`},
		{`jobs["a"]`, 5, `whole number`},
		{`before(rang)`, 7, `no value before`},
		{`upper(who) == "A"`, 0, `unknown function upper`},
		{`field(who)`, 0, `write field as in`},
		{`n ** 2 > 1`, 0, `not supported`},
	} {
		_, err := NewCondition(c.text, newFixture().QueryScope)
		if problem, ok := errors.AsType[*syntax.Error](err); !ok || problem.Offset != c.offset || !strings.Contains(problem.Message, c.want) {
			t.Errorf("%s: got %#v, want %q at %d", c.text, err, c.want, c.offset)
		}
	}
}

func TestMistakesThatOnlyAStateRevealsAreErrorsNotFalse(t *testing.T) {
	f := newFixture()
	for text, want := range map[string]string{
		`jobs[0].Ownr == "ann"`:   `did you mean "Owner"?`,
		`any(jobs, .Tries == "")`: `compared with a number`,
		`jobs[0].Tries`:           `true or false is needed`,
		`leases[1] == 3`:          `text is needed`,
		`1 in leases`:             `compared with text`,
		`1 / (n - 5) > 0`:         `divided`,
		`big + 1 < 0`:             `does not fit`,
		strings.Repeat("any(jobs, ", 40) + "true" + strings.Repeat(")", 40): `more than a million`,
	} {
		q, err := NewCondition(text, f.QueryScope)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if _, err := q.Holds(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		`door in [shut, "open"] and not locked`, `count(jobs, .Tries % 2 == 1) > len(leases)`,
		`before(last).Owner != jobs[-1].Owner`, `field("a|b") / -heat <= 1e3`, `lamp.on ? 1 : nil`, `jobs?.[0]?.Owner`, `1 < n < 9`,
	} {
		f.Add(seed)
	}
	fixture := newFixture()
	f.Fuzz(func(t *testing.T, text string) {
		q, err := NewQuery(text, fixture.QueryScope)
		if err == nil {
			q.Explain(fixture)
			_, err = q.Eval(fixture)
		}
		if err == nil {
			return
		}
		if problem, ok := errors.AsType[*syntax.Error](err); !ok || problem.Offset < 0 || problem.Offset > len(text) || problem.Message == "" {
			t.Errorf("error without a place in the text: %#v", err)
		}
	})
}

// A search over a sampled field proves nothing, so no way to read one may be missed.
func TestReadsSeesEachWayToNameAField(t *testing.T) {
	for text, want := range map[string]bool{`heat > 1`: true, `before(field("heat")) > 1`: true, `any(jobs, heat > 1)`: true, `heater`: false} {
		if got := Reads(text, "heat"); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
