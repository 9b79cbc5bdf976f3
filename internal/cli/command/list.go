package command

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/policy"
)

func listCommand() *cobra.Command {
	var names []string
	for _, topic := range source.Topics {
		names = append(names, topic.Name)
	}
	name := policy.Default
	cmd := &cobra.Command{
		Use:       "list [TOPIC...]",
		Short:     "List the built-in policies, the properties and the policy vocabulary",
		Long:      fmt.Sprintf("List names, each with a line of meaning. With no TOPIC it lists them all.\n\nTopics: %v", names),
		Example:   "  modelcheck list policies\n  modelcheck list facts steps\n  modelcheck list properties --policy v0.5.52",
		ValidArgs: names,
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, wanted []string) error {
			if len(wanted) == 0 {
				wanted = names
			}
			p, err := loadPolicy(cmd, name)
			if err != nil {
				return err
			}
			var all []source.Section
			for _, topic := range wanted {
				i := slices.Index(names, topic)
				if i < 0 {
					return console.UsageError(cmd, "unknown topic %q; %s", topic, suggest.Hint(topic, names))
				}
				sections, err := source.Topics[i].Sections(source.Policy{Policy: p})
				if err != nil {
					return err
				}
				all = append(all, sections...)
			}
			return console.Print(cmd, func(w io.Writer) error { return writeSections(w, console.Style(cmd), all) })
		},
	}
	policyFlag(cmd, &name, "the policy whose properties and settings to list")
	return cmd
}

func writeSections(w io.Writer, s style.Style, sections []source.Section) error {
	const widest = 32
	page := style.NewPage(s)
	for _, section := range sections {
		if len(section.Terms) == 0 {
			continue
		}
		page.Gap()
		page.Line(style.Bold.Of(section.Heading))
		width := 0
		for _, term := range section.Terms {
			if len(term.Name) <= widest {
				width = max(width, len(term.Name))
			}
		}
		for _, term := range section.Terms {
			name := style.Accent.Of(term.Name)
			if name.Width() > width {
				page.Indent(2).Paragraph(name)
				name = nil
			}
			page.Indent(2).Hang(name.Pad(width+2), style.Plain.Of(term.Meaning))
		}
	}
	return page.Flush(w)
}
