package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/console"
	"github.com/latebrake-tools/modelcheck/internal/gate"
	"github.com/latebrake-tools/modelcheck/policy"
)

func gateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate (BASE CANDIDATE | --base GITREV FILE)",
		Short: "Say whether a change to a policy may merge, and why not",
		Long: `Check the candidate, and compare it with the policy that it replaces: what differs
in meaning, the shortest run on which the two behave differently, the edits to
blame and what was fixed. With --base, the earlier policy is FILE and all that it
extends as of that git revision.

The change is allowed only if every property holds and every witness is reached.
Narrowed [assume], changed [promises], a removed, edited or hollowed-out entry of
[invariants] and a new waiver each refuse it, unless --accept names the key.`,
		Example: `  modelcheck gate --base origin/main race.toml
  modelcheck gate old.toml new.toml --accept assume.pawns
  modelcheck gate --base HEAD race.toml --format github --report junit=gate.xml`,
		ValidArgsFunction: completePolicy,
	}
	var (
		revision   string
		properties []string
		options    gate.Options
		search     console.Search
		reports    console.Reports
	)
	console.PathFlag(cmd, &revision, "base", "GITREV", "compare FILE with what it was at this git revision")
	cmd.Flags().StringArrayVar(&options.Accept, "accept", nil, "allow the weakening of this `KEY`, such as assume.pawns (repeatable)")
	console.Complete(cmd, "base", "HEAD", "origin/main")
	console.Complete(cmd, "accept", gate.Keys()...)
	console.AssumeFlag(cmd, &options.Assume)
	console.ModelFlag(cmd, &options.Models)
	console.PropertyFlag(cmd, &properties)
	_ = cmd.Flags().MarkHidden("property") // it exists only to be refused with a reason
	search.Register(cmd)
	reports.Register(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if slices.Contains(args, "") {
			return errors.New("an argument is empty")
		}
		if revision != "" {
			return cobra.ExactArgs(1)(cmd, args)
		}
		return cobra.ExactArgs(2)(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if properties != nil {
			return errors.New("gate takes no --property, since a change must keep them all; `check --property` looks at one")
		}
		if err := reports.Prepare(); err != nil {
			return err
		}
		candidate, err := policy.Load(args[len(args)-1])
		if err != nil {
			return err
		}
		base, err := loadBase(cmd.Context(), revision, args[0], candidate, &reports)
		if err != nil {
			return err
		}
		ctx, limits, stop := search.Start(cmd)
		options.Search = limits
		r, err := gate.Run(ctx, base, candidate, options)
		stop()
		if err != nil {
			return err
		}
		for _, key := range gate.Unused(options.Accept, r.Change) {
			console.Note(cmd, "--accept %s is not needed: the change does not weaken it.", key)
		}
		return reports.Write(cmd, r)
	}
	return cmd
}

// loadBase returns the named policy, or what it was at a revision.
func loadBase(ctx context.Context, revision, name string, candidate *policy.Policy, reports *console.Reports) (gate.Base, error) {
	if revision != "" && candidate.Sources[0].Builtin {
		return gate.Base{}, fmt.Errorf("%s is a built-in policy, which has no git history: give a file, such as ./%[1]s", name)
	}
	if revision != "" {
		return gate.AtRevision(ctx, revision, name)
	}
	p, err := policy.Load(name)
	for i := 0; err == nil && i < len(p.Sources); i++ {
		err = reports.Spare(p.Sources[i].Name)
	}
	return gate.Base{Name: name, Policy: p}, err
}
