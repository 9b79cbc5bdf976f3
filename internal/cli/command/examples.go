package command

import (
	"strings"

	"github.com/spf13/cobra"
)

// gameExamples replace the placeholders in the generic commands' examples by
// the game's own names.
var gameExamples = map[string][]string{
	"": {
		"check",
		"check fee-before-move --out traces",
		"trace view traces/no-fee-without-teleport.json --out trace.html",
	},
	"check": {
		"check my.toml",
		"check my.toml --out traces --report junit=report.xml",
		"check v0.5.52 --assume late_placement=true",
		"check --assume pawns=3 --simulate 100 --seed 7",
	},
	"find": {
		"find 'guard == rejected-placement && menu_open'",
		"find 'fee_charged && world_paused' my.toml",
		"find 'address_reused' --format scenario --out reuse.scenario",
		"list fields    # what an expression can name",
	},
	"graph": {
		"graph --fields guard | dot -Tsvg -o guard.svg",
		"graph my.toml --fields pause,menu_open --format mermaid",
		"list fields    # what --fields can name",
	},
	"trace show": {
		"trace show trace.json",
		"trace show trace.json --full",
		"trace show trace.json --fields guard,placed",
	},
}

func useGameExamples(root *cobra.Command) {
	for path, lines := range gameExamples {
		if cmd, _, err := root.Find(strings.Fields(path)); err == nil {
			lead := "  " + root.Name() + " "
			cmd.Example = lead + strings.Join(lines, "\n"+lead)
		}
	}
}
