package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

func (a App) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Prove every property, or show the shortest way to break one",
		Long: `Explore every order of events. Each property is proved, or violated with a
shortest trace. A limit or Ctrl-C leaves the rest undecided, which is no pass.

For a model that is too large, --simulate takes random walks instead. They can
find a violation, and never prove anything.`,
		Example: a.examples("check", "check $ARG --assume KEY=VALUE", "check --out traces --report junit=report.xml", "check --format json --timeout 5m", "check --simulate 1000 --seed 7"),
	}
	var plan subject.Plan
	loader := a.takeArgument(cmd, 0)
	console.ModelFlag(cmd, &plan.Models)
	console.PropertyFlag(cmd, &plan.Properties)
	console.SearchFlags(cmd)
	reports := console.ReportFlags(cmd)
	console.CountFlag(cmd, &plan.Walks, "simulate", "take this many random walks instead of searching", math.MaxInt64)
	failFast := cmd.Flags().Bool("fail-fast", false, "stop at the shortest violation, and leave the other properties undecided")
	seed := int64(1)
	console.CountFlag(cmd, &seed, "seed", "picks the walks of --simulate (default 1)", math.MaxInt64)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkSimulation(cmd, plan.Walks); err != nil {
			return err
		}
		s, err := loader.load(cmd, args)
		if err != nil {
			return err
		}
		properties, err := console.Load(cmd, s.Name(), func() ([]invariants.Info, error) { return subject.Planned(s, plan) })
		if err != nil {
			return err
		}
		if err := reports.Expect(cmd, properties); err != nil {
			return err
		}
		plan.Options, plan.Seed = console.SearchOptions(cmd), uint64(seed)
		plan.Options.FailFast = *failFast
		r, err := s.Check(cmd.Context(), plan)
		if err != nil {
			return err
		}
		if len(plan.Properties) > 0 {
			r.Partial = wording.Partial("--property")
		} else if len(r.Models) < len(s.Models) {
			r.Partial = wording.Partial("--model")
		}
		reports.ArgumentFlag = a.flagFor(s)
		after := a.afterCheck(cmd, s, r)
		return errors.Join(reports.Write(cmd, r), after)
	}
	return cmd
}

// checkSimulation refuses the flags that would have no effect.
func checkSimulation(cmd *cobra.Command, walks int64) error {
	given := cmd.Flags().Changed
	switch {
	case given("simulate") && walks == 0:
		return console.UsageError(cmd, "--simulate needs at least one walk")
	case given("seed") && walks == 0:
		return console.UsageError(cmd, "--seed is for --simulate; a search has nothing random in it")
	}
	for _, flag := range []string{"workers", "max-states", "max-memory"} {
		if given(flag) && walks > 0 {
			return console.UsageError(cmd, "--%s is for a search; --simulate runs on one thread and stores no states", flag)
		}
	}
	return nil
}

// afterCheck calls the app's hook, whose error must not hide a failed check's code.
func (a App) afterCheck(cmd *cobra.Command, s *Subject, r *report.Report) error {
	if a.AfterCheck == nil {
		return nil
	}
	r.Tool = console.Tool(cmd)
	console.ShowProgress(cmd, "") // the hook may print by itself
	err := a.AfterCheck(cmd, s, r)
	if _, problems := console.Outcome(err); len(problems) > 0 && !r.Verdict.Passed() {
		return console.Fail(console.CodeFor(r.Verdict), errors.Join(problems...))
	}
	return err
}
