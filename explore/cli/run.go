package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/cli/stepper"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

const scenarioExtension = "scenario"

// A runner runs scenarios. Its flags override what they state.
type runner struct {
	app             App
	argument, model *string
	assume          []string
	subjects        map[string]*Subject // by origin, since many scenarios share one
}

func (a App) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FILE|DIR]...",
		Short: "Run scenarios, or step through events by hand",
		Long: `Run scenario files, and the .scenario files under each folder, with every
property watching. A scenario has an action's name or an expectation on each line:

  expect EXPR               the expression holds
  expect violated PROPERTY  the events so far break the property
  expect reached WITNESS    they reach the witness
  expect disabled ACTION    the action cannot happen now

With no scenario, step through events by hand, and save them as a scenario.`,
		Example: a.examples("run bug.scenario", "run scenarios $FLAG $ARG", "run"),
		ValidArgsFunction: func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return console.CompleteFiles(typed, scenarioExtension)
		},
	}
	r := runner{app: a, model: console.OneModelFlag(cmd, "the one that a scenario names, or the first"), subjects: map[string]*Subject{}}
	r.argument = a.argumentFlag(cmd, "run on this, whatever a scenario names")
	if a.hasArgument() {
		console.AssumeFlag(cmd, &r.assume)
	}
	if a.Argument.Extension != "" {
		cmd.Long += "\n\nA ." + a.Argument.Extension + " file among the arguments is what to run on."
	}
	var format string
	console.ChoiceFlag(cmd, &format, "format", "what to print", "text", "json")
	show := cmd.Flags().Bool("show", false, "print the steps of the scenarios that pass, too")
	console.LimitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := r.takeArgument(cmd, args)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return r.interact(cmd)
		}
		results, problems := r.runAll(cmd, args, *show)
		return errors.Join(problems, console.Exit(results.code()), console.PrintAs(cmd, format, results))
	}
	return cmd
}

// takeArgument takes the app's own argument out of args, and returns the scenarios.
func (r *runner) takeArgument(cmd *cobra.Command, args []string) (scenarios []string, _ error) {
	for _, arg := range args {
		switch {
		case !r.app.isArgumentFile(arg):
			scenarios = append(scenarios, arg)
		case *r.argument != "":
			return nil, console.UsageError(cmd, "%s and %s both say what to run on; name one", *r.argument, arg)
		default:
			*r.argument = arg
		}
	}
	return scenarios, nil
}

func (r *runner) interact(cmd *cobra.Command) error {
	if cmd.Flags().Changed("format") || cmd.Flags().Changed("show") {
		return console.UsageError(cmd, "--format and --show are for scenario files; name at least one")
	}
	s, err := r.load(cmd, "", &scenario.Scenario{})
	if err != nil {
		return err
	}
	return stepper.Run(cmd, s, *r.model)
}

// runAll goes on after a file that cannot be run, and returns all such errors.
func (r *runner) runAll(cmd *cobra.Command, args []string, show bool) (results runResults, problems error) {
	results = runResults{Format: runFormat, Scenarios: []runResult{}}
	add := func(result runResult, err error) {
		result.Status = statusOf(result.Failure, err)
		if result.Status == invalid {
			result.Error, problems = err.Error(), errors.Join(problems, err)
		} else if result.Status == stopped {
			result.Error = watchdog.Interruption(cmd.Context())
			if stuck, is := errors.AsType[*textfile.Error](err); is {
				result.Error = stuck.Error()
			}
		}
		results.Scenarios = append(results.Scenarios, result)
	}
	for _, arg := range args {
		files, err := scenarioFiles(arg)
		if err != nil {
			add(runResult{File: arg}, err)
		}
		for _, file := range files {
			add(r.run(cmd, file, show))
		}
	}
	return results, problems
}

func scenarioFiles(arg string) (files []string, err error) {
	if info, err := os.Stat(arg); err != nil || !info.IsDir() {
		return []string{arg}, nil
	}
	// The separator makes the walk follow arg if it is a link.
	err = filepath.WalkDir(arg+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(path), "."+scenarioExtension) {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder has no .%s files", arg, scenarioExtension)
	}
	return files, err
}

func (r *runner) run(cmd *cobra.Command, file string, show bool) (result runResult, err error) {
	ctx := cmd.Context()
	result.File = file
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if err := console.Inputs(cmd, file); err != nil {
		return result, err
	}
	sc, err := console.Load(cmd, file, func() (*scenario.Scenario, error) {
		text, err := textfile.ReadAtMost(file, scenario.MaxSize)
		if err != nil {
			return nil, err
		}
		result.source = text
		return scenario.Parse(file, text)
	})
	if err != nil {
		return result, err
	}
	s, err := r.load(cmd, file, sc)
	if err != nil {
		return result, err
	}
	model := *r.model
	for _, line := range sc.All(scenario.Model) {
		if _, err := s.Model(line.Text); err != nil {
			return result, errorAt(line, err)
		}
		model = cmp.Or(model, line.Text)
	}
	session, failure, err := play(ctx, s, model, sc)
	if err == nil {
		result.Failure = failure
		result.record(s, session, show)
		if result.Failure == nil {
			result.source = "" // only a failure is quoted
		}
	} else if model == "" && ctx.Err() == nil {
		err = suggestModel(ctx, s, sc, err)
	}
	return result, err
}

// play runs a scenario. Its error is for a fault in the text, or ctx's.
func play(ctx context.Context, s *Subject, model string, sc *scenario.Scenario) (*scenario.Session, *scenario.Failure, error) {
	session, err := s.Start(model, sc)
	if err == nil {
		err = session.Run(ctx, sc)
	}
	if failure, failed := errors.AsType[*scenario.Failure](err); failed {
		return session, failure, nil
	}
	return session, nil, err
}

// suggestModel adds to the first model's error about a scenario that names
// no model, if another one understands it.
func suggestModel(ctx context.Context, s *Subject, sc *scenario.Scenario, firstErr error) error {
	for i, name := range s.ModelNames() {
		if i == 0 {
			continue
		}
		if _, _, err := play(ctx, s, name, sc); err == nil {
			return fmt.Errorf("%w\nIf the scenario is meant for another model, begin it with: %s", firstErr, scenario.Line{Kind: scenario.Model, Text: name})
		}
	}
	return firstErr
}

// load builds the subject that the scenario in file asks for.
func (r *runner) load(cmd *cobra.Command, file string, sc *scenario.Scenario) (*Subject, error) {
	origin := traces.Origin{Name: r.app.Argument.Default}
	for _, line := range slices.Concat(sc.All(scenario.Policy), sc.All(scenario.Machine), sc.All(scenario.Assume)) {
		var err error
		switch {
		case !r.app.hasArgument():
			err = fmt.Errorf("%s has its model built in, so a scenario for it states no %s", r.app.Name, line.Kind)
		case line.Kind != scenario.Assume:
			origin.Name = r.app.beside(file, line.Text)
		default:
			origin.Assume, err = console.AddAssumption(origin.Assume, line.Text)
		}
		if err != nil {
			return nil, errorAt(line, err)
		}
	}
	origin.Name, origin.Assume = cmp.Or(*r.argument, origin.Name), console.Overriding(origin.Assume, r.assume)
	key := fmt.Sprintf("%q %q", origin.Name, origin.Assume)
	if r.subjects[key] == nil {
		s, err := r.app.load(cmd, origin)
		if err != nil && file != "" {
			return nil, fmt.Errorf("%s: %w", file, err)
		} else if err != nil {
			return nil, err
		}
		r.subjects[key] = s
	}
	return r.subjects[key], nil
}

// beside returns the path of a file that a scenario names, which is looked for
// in the scenario's own folder first.
func (a App) beside(scenarioFile, name string) string {
	path := filepath.Join(filepath.Dir(scenarioFile), name)
	if info, err := os.Stat(path); err != nil || info.IsDir() || filepath.IsAbs(name) || slices.Contains(a.Argument.Names, name) {
		return name
	}
	if slices.Contains(a.Argument.Names, path) {
		return "./" + path
	}
	return path
}

func errorAt(line scenario.Line, err error) error {
	return textfile.Errorf(line.At.File, line.At.Line, line.At.Column, "%v", err)
}
