package network_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/network"
	"github.com/latebrake-tools/modelcheck/traces"
)

// In a talk, ann sends the letters of a word to bob, who writes down what arrives.
type talk struct {
	Sent  int
	Heard string
	Net   network.State[string, string]
}

type wire = network.Network[talk, string, string]

const mostHeard = 4

func talkOver(n *wire, word string) model.Machine[talk] {
	n.Nodes, n.State = []string{"ann", "bob"}, func(s *talk) *network.State[string, string] { return &s.Net }
	n.Receive = func(s *talk, e network.Envelope[string, string]) { s.Heard += e.Body }
	return n.Connect(model.Machine[talk]{
		Init: []talk{{}}, Constraint: func(s *talk) bool { return len(s.Heard) <= mostHeard },
		Actions: []model.Action[talk]{n.At("ann", model.Action[talk]{
			Name: "say", Fair: model.Weak("say"), When: func(s *talk) bool { return s.Sent < len(word) },
			Do: func(s *talk) { n.Send(s, "ann", "bob", word[s.Sent:][:1]); s.Sent++ },
		})},
	})
}

// mayBeHeard says from the definitions whether bob can end up with heard, once nothing is in flight.
func mayBeHeard(n *wire, word, heard string) bool {
	fits := func(times int) bool { return times == 1 || times == 0 && n.Lossy || times > 1 && n.Duplicating }
	if word == "" {
		return heard == ""
	}
	for times := range mostHeard + 1 {
		rest, took := strings.CutPrefix(heard, strings.Repeat(word[:1], times))
		if !n.Ordered {
			rest, took = strings.Replace(heard, word[:1], "", times), strings.Count(heard, word[:1]) >= times
		}
		if took && fits(times) && mayBeHeard(n, word[1:], rest) {
			return true
		}
	}
	return false
}

func TestEachKindOfNetworkDeliversWhatItShould(t *testing.T) {
	const word = "aba"
	for kind := range model.Product(slices.Repeat([][]bool{{false, true}}, 3)...) {
		n := &wire{Ordered: kind[0], Lossy: kind[1], Duplicating: kind[2]}
		got, want := map[string]bool{}, map[string]bool{}
		_, err := explore.Visit(t.Context(), talkOver(n, word), nil, explore.Options{}, func(s *talk) {
			if s.Sent == len(word) && s.Net.Len() == 0 {
				got[s.Heard] = true
			}
		})
		for length := range mostHeard + 1 {
			for letters := range model.Product(slices.Repeat([][]string{{"a", "b"}}, length)...) {
				if heard := strings.Join(letters, ""); mayBeHeard(n, word, heard) {
					want[heard] = true
				}
			}
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("ordered, lossy, duplicating = %v: heard %v, want %v (%v)", kind, got, want, err)
		}
	}
}

func TestLivenessRestsOnTheFairnessThatIsPrinted(t *testing.T) {
	for _, c := range []struct {
		wire
		want invariants.Verdict
	}{
		{wire{}, invariants.Violated},
		{wire{FairDelivery: true}, invariants.Proved},
		{wire{FairDelivery: true, Lossy: true}, invariants.Violated},
		{wire{FairDelivery: true, Crashes: 1}, invariants.Violated},
		{wire{FairDelivery: true, Crashes: 2, FairRestart: true}, invariants.Proved},
	} {
		r, err := explore.Check(t.Context(), talkOver(&c.wire, "ab"), []invariants.Property[talk]{
			invariants.Eventually("all-heard", func(s *talk) bool { return len(s.Heard) == 2 }),
		}, explore.Options{})
		if err != nil {
			t.Fatal(err)
		}
		assumed := fmt.Sprint(r.Assumptions)
		if r.Verdict != c.want || strings.Contains(assumed, "delivery (for each argument)") != c.FairDelivery || strings.Contains(assumed, "restart(bob)") != c.FairRestart {
			t.Errorf("%+v: %v under %s", c.wire, r.Verdict, assumed)
		}
	}
}

func TestATraceSaysWhichStepSentEachMessage(t *testing.T) {
	m := talkOver(&wire{Ordered: true, Lossy: true, Duplicating: true}, "aba")
	trace, err := traces.Record(m, 0, []string{
		"say", "say", "say", "lose(ann -> bob: a, behind 2)", "duplicate(ann -> bob: a)", "deliver(ann -> bob: a)", "deliver(ann -> bob: b)",
	}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, step := range trace.Steps {
		got = append(got, fmt.Sprint(step.Actor, step.Messages))
	}
	want := []string{
		"ann[{ann bob a sent 1}]", "ann[{ann bob b sent 2}]", "ann[{ann bob a sent 3}]", "network[{ann bob a lost 3}]",
		"bob[{ann bob a delivered 1}]", "bob[{ann bob a delivered 1}]", "bob[{ann bob b delivered 2}]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANodeThatIsDownTakesNoStep(t *testing.T) {
	n := &wire{Crashes: 2}
	n.Crash, n.Restart = func(s *talk, node string) { s.Heard += "!" }, func(s *talk, node string) { n.Send(s, node, "bob", "hello") }
	m := talkOver(n, "ab")
	for _, steps := range []string{"crash(ann);say", "say;crash(bob);deliver(ann -> bob: a)", "crash(ann);restart(ann);crash(ann);crash(bob)", "restart(ann)"} {
		names := strings.Split(steps, ";")
		if trace, err := traces.Record(m, 0, names, nil, traces.Run); err == nil || len(trace.Steps) != len(names)-1 {
			t.Errorf("%s: %v, want only the last step refused", steps, err)
		}
	}
	trace, err := traces.Record(m, 0, []string{"crash(ann)", "restart(ann)", "deliver(ann -> bob: hello)"}, nil, traces.Run)
	if err != nil || !strings.Contains(fmt.Sprint(trace.Steps[2].Changes), `"!hello"`) {
		t.Errorf("got %+v, %v", trace, err)
	}
	m.Actions = append(m.Actions, model.Action[talk]{Name: "shout", Do: func(s *talk) { n.Send(s, "ann", "bob", "x") }})
	if _, err := traces.Record(m, 0, []string{"crash(ann)", "shout"}, nil, traces.Run); err == nil || !strings.Contains(err.Error(), "Network.At") {
		t.Errorf("a node that is down sent a message: %v", err)
	}
}
