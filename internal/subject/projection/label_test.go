package projection

import (
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
)

func TestLabels(t *testing.T) {
	var m model.Machine[int]
	for name := range strings.FieldsSeq(`pay(cash) pay(card) pay(voucher) pay(cash,declined) pay(card,declined)
		pay(voucher,declined) pay(card,declined,twice) pay(card,twice) go(up) go(down)`) {
		m.Actions = append(m.Actions, model.Action[int]{Name: name})
	}
	for actions, want := range map[string]string{
		"tick go(up) pay(cash) pay(card)": "tick; go(up); pay(cash | card)",
		"go(up) go(down)":                 "go(*)",
		"pay(cash,declined) pay(card,declined) pay(voucher,declined)": "pay(*, declined)",
		"pay(card,declined) pay(card,declined,twice)":                 "pay(card, declined, …)",
		"pay(cash) pay(card) pay(card,twice) pay(cash,declined)":      "pay(cash | card, …)",
		"a b c d e f g h i j k":                                       "a; b; c; d; e; f; g; h; i; and more",
	} {
		if got := strings.Join(newLabeller(m.Events()).merge(strings.Fields(actions)), "; "); got != want {
			t.Errorf("%s: got %q, want %q", actions, got, want)
		}
	}
}
