package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/subject/projection"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
)

// readableNodes is about the most that fit on a page.
const readableNodes = 100

func (a App) graphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph",
		Short: "Draw the reachable machine as seen through a few fields",
		Long: `Draw one node for each combination of the fields' values that can be reached,
and one edge for all the actions that lead from one to another. In a label,
pay(*) stands for every variant of pay, and pay(card, …) for some of those whose
first argument is card.`,
		Example: a.examples("graph --fields NAME | dot -Tsvg -o graph.svg", "graph $ARG --fields NAME,NAME", "graph --fields NAME --format mermaid"),
	}
	var (
		view   = projection.View{MaxNodes: readableNodes}
		format string
	)
	loader, model := a.takeArgument(cmd, 0), console.OneModelFlag(cmd, "the first that has the fields")
	console.NamesFlag(cmd, &view.Fields, "fields", "the fields that tell nodes apart (default: all)")
	console.ChoiceFlag(cmd, &format, "format", "what to write", "dot", "mermaid")
	cmd.Flags().BoolVar(&view.Loops, "loops", false, "also draw the steps that change none of the fields")
	console.CountFlag(cmd, &view.MaxNodes, "max-nodes", fmt.Sprintf("refuse a graph of more nodes (default %d)", readableNodes), math.MaxInt32)
	out := console.OutFlag(cmd)
	console.SearchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := loader.load(cmd, args)
		if err != nil {
			return err
		}
		if *model == "" {
			*model = s.ModelWith(view.Fields)
		}
		graph, extent, err := s.Project(cmd.Context(), *model, view, console.SearchOptions(cmd))
		if err != nil {
			return inModel(s, *model, err)
		}
		if f := extent.Failure; f != nil && wording.ErrorPlace(s.Origin, f.Message) != "" {
			return console.Fail(console.Broken, errors.New(f.Message))
		} else if f != nil {
			return console.Fail(console.Broken, fmt.Errorf("model %s failed: %s", extent.Name, f.Message))
		}
		write := graph.WriteDOT
		if format == "mermaid" {
			write = graph.WriteMermaid
		}
		var drawing bytes.Buffer
		if err := write(&drawing); err != nil {
			return err
		}
		if !extent.Complete {
			err = console.Fail(console.Undecided, fmt.Errorf("the graph may lack nodes and edges: %s", extent.Stopped))
		}
		return errors.Join(err, out.Write(cmd, func(w io.Writer) error {
			_, err := drawing.WriteTo(w)
			return err
		}))
	}
	return cmd
}
