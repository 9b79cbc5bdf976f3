package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/report"
)

func (a App) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Prove every property, or show the shortest way to break one",
		Long: `Explore every order of events. Each property is proved, or violated with a
shortest trace. A limit or Ctrl-C leaves the rest undecided, which is no pass.`,
		Example: a.examples("check", "check $ARG --assume KEY=VALUE", "check --out traces --report junit=report.xml", "check --format json --timeout 5m"),
	}
	var (
		plan    subject.Plan
		search  console.Search
		reports console.Reports
	)
	loader := a.takeArgument(cmd, 0)
	console.ModelFlag(cmd, &plan.Models)
	console.PropertyFlag(cmd, &plan.Properties)
	search.Register(cmd)
	reports.Register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := reports.Prepare(); err != nil {
			return err
		}
		s, err := loader.load(args)
		if err != nil {
			return err
		}
		ctx, options, stop := search.Start(cmd)
		plan.Options = options
		r, err := s.Check(ctx, plan)
		stop()
		if err != nil {
			return err
		}
		after := a.afterCheck(cmd, s, r)
		return errors.Join(reports.Write(cmd, r), after)
	}
	return cmd
}

// afterCheck calls the app's hook, whose error must not hide a failed check's code.
func (a App) afterCheck(cmd *cobra.Command, s *Subject, r *report.Report) error {
	if a.AfterCheck == nil {
		return nil
	}
	r.Tool = console.Tool(cmd)
	err := a.AfterCheck(cmd, s, r)
	if _, problems := console.Outcome(err); len(problems) > 0 && !r.Verdict.Passed() {
		return console.Fail(console.CodeFor(r.Verdict), errors.Join(problems...))
	}
	return err
}
