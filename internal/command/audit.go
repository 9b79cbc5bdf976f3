package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/audit"
	"github.com/latebrake-tools/modelcheck/internal/console"
	"github.com/latebrake-tools/modelcheck/internal/jsonout"
	"github.com/latebrake-tools/modelcheck/internal/models"
	"github.com/latebrake-tools/modelcheck/policy"
)

// auditRun holds the flags of one audit command.
type auditRun struct {
	policy, format, html string
	assume               []string
	timeout              time.Duration
	options              audit.Options
}

func auditCommand() *cobra.Command {
	run := auditRun{options: audit.Options{Slack: audit.DefaultSlack}}
	cmd := &cobra.Command{
		Use:   "audit LOG...",
		Short: "Check that logs from a running game are runs of the race model",
		Long: "Decide whether some order of a log's overlapping calls is a run of the race model under\n" +
			"the policy. What the log leaves out may be anything. A LOG of - is stdin.\n\n" +
			"Exit code 0 is legal, 1 illegal and 2 a log that cannot be read. 3 is a budget that ran\n" +
			"out, or a log that leaves the policy's assumptions.\n\n" +
			"docs/audit.md has the format, and examples/cpp an adapter for C++.",
		Example: "  modelcheck audit Saved/Logs/LateBrake.log\n" +
			"  modelcheck audit --policy race.toml --html timeline.html examples/logs/lost-tick.jsonl",
		RunE: func(cmd *cobra.Command, logs []string) error {
			if err := run.checkArguments(cmd, logs); err != nil {
				return err
			}
			return run.execute(cmd, logs)
		},
	}
	policyFlag(cmd, &run.policy, "the policy that the game should follow")
	console.AssumeFlag(cmd, &run.assume)
	console.ChoiceFlag(cmd, &run.format, "format", "how to print the result", "text", "json")
	console.PathFlag(cmd, &run.html, "html", "FILE", "write a timeline of the calls around the verdict")
	console.TimeFlag(cmd, &run.options.Slack, "clock-slack", "how far a logged clock may be off, as when it is printed with few digits")
	console.TimeFlag(cmd, &run.timeout, "timeout", "stop after this long, such as 30s or 5m")
	console.SizeFlag(cmd, &run.options.MaxMemory, "max-memory", "stop at about this much memory (default 1GiB)")
	return cmd
}

func (r *auditRun) checkArguments(cmd *cobra.Command, logs []string) error {
	switch {
	case len(logs) == 0:
		return console.UsageError(cmd, "name a log to audit, or - for stdin")
	case r.html == "":
		return nil
	case slices.ContainsFunc(logs, func(log string) bool { return console.SameFile(r.html, log) }):
		return fmt.Errorf("will not write over %s, which is a log to audit", r.html)
	}
	return console.PrepareFile(r.html)
}

func (r *auditRun) execute(cmd *cobra.Command, logs []string) error {
	p, err := policy.Load(r.policy, r.assume...)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	report, unread := audit.Files(ctx, p, logs, cmd.InOrStdin(), r.options)
	for _, warning := range report.Warnings {
		console.Note(cmd, "warning: %s", warning)
	}
	if len(report.Sessions) == 0 {
		return unread
	}
	err = console.Print(cmd, func(w io.Writer) error {
		if r.format == "json" {
			return jsonout.Write(w, report)
		}
		return report.WriteText(w, console.Style(cmd))
	})
	if r.html != "" && report.HasTimeline() {
		err = errors.Join(err, console.WriteFile(r.html, models.Origin(p), report.WriteHTML))
	} else if r.html != "" {
		console.Note(cmd, "warning: %s was not written, since the search never began", r.html)
	}
	return errors.Join(unread, err, console.Exit(auditCode(report.Verdict)))
}

func auditCode(v audit.Verdict) console.Code {
	switch v {
	case audit.Legal:
		return console.OK
	case audit.Illegal:
		return console.Failed
	case audit.Error:
		return console.Broken
	}
	return console.Undecided
}
