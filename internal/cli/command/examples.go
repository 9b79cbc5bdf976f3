package command

import (
	"strings"

	"github.com/spf13/cobra"
)

// examples replace the placeholders in the generic commands' examples by real names:
// those of the machine that init writes, and the game's.
var examples = map[string][]string{
	"": {
		"init --machine editor.toml",
		"check editor.toml",
		"check fee-before-move --out traces",
		"trace view traces/no-fee-without-teleport.json --out trace.html",
	},
	"check": {
		"check my.toml",
		"check my.toml --out traces --report junit=report.xml",
		"check lock.toml --set N=5",
		"check v0.5.52 --assume late_placement=true",
		"check --assume pawns=3 --simulate 100 --seed 7",
	},
	"find": {
		"find 'status == dirty && on_disk' editor.toml",
		"find 'guard == rejected-placement && menu_open'",
		"find 'fee_charged && world_paused' my.toml",
		"find 'address_reused' --format scenario --out reuse.scenario",
		"list fields editor.toml    # what an expression can name",
	},
	"graph": {
		"graph editor.toml | dot -Tsvg -o editor.svg",
		"graph --fields guard | dot -Tsvg -o guard.svg",
		"graph my.toml --fields pause,menu_open --format mermaid",
		"list fields editor.toml    # what --fields can name",
	},
	"run": {
		"run bug.scenario",
		"run scenarios --policy my.toml",
		"run editor.toml    # step through it by hand",
	},
	"trace replay": {
		"trace replay trace.json",
		"trace replay trace.json --machine editor.toml",
		"trace replay trace.json --policy my.toml",
	},
	"trace show": {
		"trace show trace.json",
		"trace show trace.json --full",
		"trace show trace.json --fields guard,placed",
	},
}

func useExamples(root *cobra.Command) {
	for path, lines := range examples {
		if cmd, _, err := root.Find(strings.Fields(path)); err == nil {
			lead := "  " + root.Name() + " "
			cmd.Example = lead + strings.Join(lines, "\n"+lead)
		}
	}
}
