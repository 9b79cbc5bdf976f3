// Package cli gives any machine a command line: check, trace, run, find and
// graph, with every report format and shell completion.
//
//	func main() { cli.Main(machine, properties...) }
//
// An [App] does the same for several models, or for models that are built from
// a file that the user names.
//
// Results go to stdout, progress and errors to stderr. The exit codes are 0 for
// fine, 1 for violated, 2 for bad usage or input, 3 for undecided and 4 for a
// fault in the model itself.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// An App is a program that checks machines. Only Name and Load are required.
type App struct {
	Name string
	// Version is what --version prints. By default it is the main module's.
	Version string
	// Summary is one line about the program, and Description the top of its help.
	Summary, Description string
	// Argument describes what the user names to build the models from. Without
	// one, commands take no such argument and there is no --assume.
	Argument Argument

	// Load builds what is to be checked. o.Name is the argument or its default,
	// and o.Assume holds the key=value overrides. o.Sources is set only to build
	// a trace's models again; Load must then use them and read no file.
	Load func(o traces.Origin) (*Subject, error)

	// Extend, if set, may add commands to the root, and flags to its commands.
	Extend func(root *cobra.Command)
	// AfterCheck, if set, sees the report of check before it is written. Its
	// error is printed after the report and fails a check that passed.
	AfterCheck func(cmd *cobra.Command, s *Subject, r *report.Report) error
}

// Argument describes an [App]'s argument.
type Argument struct {
	// Name stands for it in help, such as "POLICY". In lower case it also names
	// the flag of the commands that take other arguments: --policy.
	Name string
	// Aliases are further names, each with its flag, for an argument that may be one of
	// several kinds of file. A [Subject] says in its Noun, in lower case, which it is.
	Aliases []string
	Default string
	// Names are the values that are not files, and Extension that of the files,
	// without a dot. The shell completes both.
	Names     []string
	Extension string
}

// A Subject is what an [App] loads. Its fields are:
//
//	Origin  *traces.Origin // travels with every trace; nil if there is no argument
//	Models  []Model        // the first is the default of run, find and graph
//	Vacuity func(context.Context, *report.Report) []report.Finding
//	Noun    string         // optional: see [Argument.Aliases]
//
// Vacuity may be nil. After a complete search it lists what never happened,
// beyond actions that never fired. No two models may share a property's name.
type Subject = subject.Subject

// A Model is a machine of any state type, with its properties.
type Model = subject.Model

// NewModel returns a [Model] that calls build at most once, when a command needs
// it. name replaces the machine's own.
func NewModel[S any](name string, build func() (model.Machine[S], []invariants.Property[S], error)) Model {
	return subject.NewModel(name, build)
}

// For returns the [App] of one machine, named after the running program.
func For[S any](m model.Machine[S], props ...invariants.Property[S]) App {
	program := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	if m.Name == "" {
		m.Name = program
	}
	only := NewModel(m.Name, func() (model.Machine[S], []invariants.Property[S], error) { return m, props, nil })
	return App{
		Name:    program,
		Summary: "Check the " + m.Name + " model under every order of events",
		Load:    func(traces.Origin) (*Subject, error) { return &Subject{Models: []Model{only}}, nil },
	}
}

// Main is the whole main function of a program that checks one machine.
func Main[S any](m model.Machine[S], props ...invariants.Property[S]) { For(m, props...).Main() }

// signalEcho is how long a further signal counts as the first, and does not kill
// the process: timeout(1) sends each twice, to the process and to its group.
const signalEcho = 2 * time.Second

// Main runs the process's command line and exits. The first Ctrl-C or SIGTERM
// ends the command within about a second, with its partial result if it has one.
// The memory limit applies to the whole process.
func (a App) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(signalEcho, stop) })
	// A closed pipe then fails the write instead of killing the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(int(console.Execute(ctx, a.root(), console.Process{Args: os.Args[1:], Dedicated: true, DefaultMemory: defaultMemory})))
}

// Run runs one command line, without the program's name, and returns its exit
// code. A run whose ctx has ended never returns 0. Since the process may have
// other work, the memory limit applies only to searches.
func (a App) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := a.root()
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	return int(console.Execute(ctx, root, console.Process{Args: args, DefaultMemory: defaultMemory}))
}
