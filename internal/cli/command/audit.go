package command

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/racelog"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
)

// auditRun holds the flags of one audit command.
type auditRun struct {
	policy, format, html string
	assume               []string
	slack                time.Duration
}

func auditCommand() *cobra.Command {
	run := auditRun{slack: racelog.DefaultSlack}
	cmd := &cobra.Command{
		Use:   "audit LOG...",
		Short: "Check that logs from running code are runs of the race model, or of a machine",
		Long: "Decide whether some order of a log's overlapping calls is a run of the race model under\n" +
			"the policy, with any events and calls of its own, or of the machine file that --policy\n" +
			"names. What the log leaves out may be anything. A LOG of - is stdin.\n\n" +
			"Exit code 0 is legal, 1 illegal and 2 a log that cannot be read. 3 is a budget that ran\n" +
			"out, or a log that leaves the policy's assumptions.\n\n" +
			"docs/audit.md has the format, and examples/cpp an adapter for C++.",
		Example: "  modelcheck audit Saved/Logs/LateBrake.log\n" +
			"  modelcheck audit --policy race.toml --html timeline.html examples/logs/lost-tick.jsonl\n" +
			"  modelcheck audit --policy examples/machines/guard.toml examples/logs/guard.jsonl",
		RunE: run.execute,
	}
	policyFlag(cmd, &run.policy, "the policy or machine file that the code should follow")
	console.AssumeFlag(cmd, &run.assume)
	console.SetFlag(cmd)
	console.ChoiceFlag(cmd, &run.format, "format", "how to print the result", "text", "json")
	console.HTMLFlag(cmd, &run.html, "write a page with each session's verdict, and the calls around it")
	console.TimeFlag(cmd, &run.slack, "clock-slack", "how far a logged clock may be off, as when it is printed with few digits")
	console.TimeoutFlag(cmd)
	console.MemoryFlag(cmd, audit.DefaultMaxMemory)
	return cmd
}

func (r *auditRun) execute(cmd *cobra.Command, logs []string) error {
	if len(logs) == 0 {
		return console.UsageError(cmd, "name a log to audit, or - for stdin")
	}
	err := console.InputsAs(cmd, "a log to audit", logs...)
	if err == nil && r.html != "" {
		err = console.Output(cmd, "--html", r.html)
	}
	if err != nil {
		return err
	}
	files, err := r.auditor(cmd)
	if err != nil {
		return err
	}
	report, unread := files(cmd.Context(), logs, cmd.InOrStdin(), console.MaxMemory(cmd))
	for _, warning := range report.Warnings {
		console.Note(cmd, "warning: %s", warning)
	}
	if len(report.Sessions) == 0 {
		return unread
	}
	err = console.PrintAs(cmd, r.format, report)
	// If a log cannot be read and none is illegal, the page gets the error, not "legal" for a part.
	if r.html != "" && (unread == nil || report.Verdict == audit.Illegal) {
		err = errors.Join(err, console.WriteOutput(cmd, r.html, func(w io.Writer) error { return report.WriteHTML(w, console.Tool(cmd).Name) }))
	}
	return errors.Join(unread, err, console.Exit(auditCode(report.Verdict)))
}

// An auditor is [audit.Subject.Files] of any subject.
type auditor func(ctx context.Context, paths []string, stdin io.Reader, maxMemory int64) (*audit.Report, error)

func (r *auditRun) auditor(cmd *cobra.Command) (auditor, error) {
	loaded, err := machinesAndPolicies.load(cmd, r.policy, r.assume...)
	if err != nil {
		return nil, err
	}
	file, isMachine := loaded.(*machine.Source)
	if !isMachine {
		race := racelog.Subject(loaded.(source.Policy).Policy, r.slack)
		race.Timelines = r.html != ""
		return race.Files, nil
	}
	if cmd.Flags().Changed("clock-slack") {
		return nil, console.UsageError(cmd, "--clock-slack is for the race's clock, and %s is a machine", r.policy)
	}
	subject, err := runlog.Subject(file.Program())
	if err != nil {
		return nil, err
	}
	subject.Timelines = r.html != ""
	return subject.Files, nil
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
