package source

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/policy"
)

const starterFeature = `
# A feature of your own: the rival can stand on the landing, and RECOVER must then do nothing.
# To try it, uncomment these lines and run check. Then make the recover gate
# "racing && !landing_blocked". ` + "`modelcheck list latebrake-next`" + ` shows larger features.
#
# [state]
# landing_blocked = "bool"
#
# [events.rival_moves]
# do = ["landing_blocked = !landing_blocked"]
#
# [denials.clear-landing]
# denies = ["recover"]
# must = "landing_blocked"
`

// Starter returns the file that init writes: the default policy in format 2, for any number of
// pawns and results, with a feature in its comments.
func Starter() string {
	return strings.NewReplacer(
		"\nformat = 1\n", "\nformat = 2\n",
		"\npawns = 2    ", "\npawns = \"any\"",
		"\ncallbacks = 2    ", "\ncallbacks = \"any\"",
	).Replace(policy.Builtins()[0].Source.Text) + starterFeature
}
