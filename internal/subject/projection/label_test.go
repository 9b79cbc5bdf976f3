package projection

import (
	"strings"
	"testing"
)

func TestLabels(t *testing.T) {
	variants := map[string][]string{"pay(": {
		"cash", "card", "voucher", "cash,declined", "card,declined", "voucher,declined", "card,declined,twice", "card,twice",
	}, "go(": {"up", "down"}}
	for actions, want := range map[string]string{
		"tick go(up) pay(cash) pay(card)": "tick; go(up); pay(cash | card)",
		"go(up) go(down)":                 "go(*)",
		"pay(cash,declined) pay(card,declined) pay(voucher,declined)": "pay(*, declined)",
		"pay(card,declined) pay(card,declined,twice)":                 "pay(card, declined, …)",
		"pay(cash) pay(card) pay(card,twice) pay(cash,declined)":      "pay(cash | card, …)",
		"a b c d e f g h i j k":                                       "a; b; c; d; e; f; g; h; i; and more",
	} {
		if got := strings.Join(merge(strings.Fields(actions), variants), "; "); got != want {
			t.Errorf("%s: got %q, want %q", actions, got, want)
		}
	}
}
