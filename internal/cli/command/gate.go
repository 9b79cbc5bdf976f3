package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/tools/gate"
)

func (s sources) gateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate (BASE CANDIDATE | --base GITREV FILE)",
		Short: "Say whether a change to a " + s.nouns() + " may merge, and why not",
		Long: `Check the candidate, and compare it with the file that it replaces: what differs
in meaning, the shortest run on which the two behave differently, the edits to
blame and what was fixed. With --base, the earlier version is FILE and all that it
extends as of that git revision. REV... is the commit at which this branch left REV.

The change is allowed only if every property holds and every witness is reached.
A weakening refuses it, unless --accept names the key:

  in a machine  any change to the world or the promises that does more than add
  in a policy   narrowed [assume], changed [promises], or a removed, edited or
                hollowed-out entry of [invariants]
  in both       a new waiver, or a FILE that seems new while another of its kind
                has vanished: its key is "base"`,
		Example: `  modelcheck gate --base origin/main... race.toml
  modelcheck gate old.toml new.toml --accept assume.pawns
  modelcheck gate --base HEAD editor.toml --accept calls.write
  modelcheck gate --base HEAD race.toml --format github --report junit=gate.xml`,
		ValidArgsFunction: s.complete,
	}
	var (
		revision   string
		properties []string
		options    gate.Options
	)
	console.PathFlag(cmd, &revision, "base", "GITREV", "compare FILE with what it was at this git revision; REV... is the merge base")
	cmd.Flags().StringArrayVar(&options.Accept, "accept", nil, "allow the weakening of this `KEY`, such as assume.pawns (repeatable)")
	console.Complete(cmd, "base", "HEAD", "origin/main", "origin/main...")
	var keys []string
	for _, kind := range s.kinds {
		keys = append(keys, gate.Keys(kind)...)
	}
	console.Complete(cmd, "accept", slices.Compact(slices.Sorted(slices.Values(keys)))...)
	console.AssumeFlag(cmd, &options.Assume)
	console.ModelFlag(cmd, &options.Models)
	console.PropertyFlag(cmd, &properties)
	_ = cmd.Flags().MarkHidden("property") // it exists only to be refused with a reason
	console.SearchFlags(cmd)
	reports := console.ReportFlags(cmd)
	verbose := cmd.Flags().Bool("verbose", false, "print the whole check for an allowed change too")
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
		candidate, err := s.load(cmd, args[len(args)-1])
		if err != nil {
			return err
		}
		base, err := s.loadBase(cmd, revision, args[0], candidate)
		if err != nil {
			return err
		}
		options.Search = console.SearchOptions(cmd)
		r, err := gate.Run(cmd.Context(), base, candidate, options)
		if _, undecided := errors.AsType[gate.UndecidedError](err); undecided {
			return console.Fail(console.Undecided, err)
		} else if err != nil {
			return err
		}
		if assumed, _, err := candidate.Assuming(options.Assume...); err == nil && base.Source != nil && r.Change.Allowed && len(r.Change.Edits) > 0 {
			if bounds := comparedWithin(assumed); bounds != nil {
				r.Change.Summary += " Any comparison of behaviour assumes " + spelled(bounds) + "."
			}
		}
		for _, key := range gate.Unused(options.Accept, r.Change) {
			console.Note(cmd, "--accept %s is not needed: the change does not weaken it.", key)
		}
		if base.Ahead && len(r.Change.Weakenings) > 0 && !strings.Contains(revision, "...") {
			console.Note(cmd, "%s has commits that this branch lacks. To judge only the branch's own, use --base %s.", revision, escape.ShellWord(revision+"..."))
		}
		reports.ArgumentFlag, reports.Brief = candidate.Kind().Noun, !*verbose
		return reports.Write(cmd, r)
	}
	return cmd
}

// loadBase returns the named source, or what it was at a revision.
func (s sources) loadBase(cmd *cobra.Command, revision, name string, candidate subject.Source) (gate.Base, error) {
	kind := candidate.Kind()
	unlike := func(base string, other *subject.Kind) error {
		return fmt.Errorf("%s is a %s and %s is a %s, so neither is a change to the other; `modelcheck check` takes each by itself",
			base, other.Noun, candidate.Origin().Name, kind.Noun)
	}
	if revision != "" && !candidate.Origin().IsFile() {
		return gate.Base{}, fmt.Errorf("%s is a built-in %s, which has no git history: give a file, such as ./%[1]s", name, kind.Noun)
	}
	if revision != "" {
		ctx := cmd.Context()
		base, err := gate.AtRevision(ctx, s.only(kind), revision, name)
		if ctx.Err() != nil { // whatever git seemed to say
			err = console.Fail(console.Undecided, fmt.Errorf("git had not given the earlier %s: %w", kind.Noun, context.Cause(ctx)))
		} else if other, is := errors.AsType[otherKind](base.Fault); is && err == nil {
			err = unlike(base.Name, other.kind)
		}
		return base, err
	}
	base, err := s.load(cmd, name)
	if err == nil && base.Kind() != kind {
		err = unlike(name, base.Kind())
	}
	return gate.Base{Name: name, Source: base}, err
}
