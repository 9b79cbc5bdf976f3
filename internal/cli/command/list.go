package command

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [FILE] [TOPIC...]",
		Short: "List what a file declares, the built-in policies and the game's vocabulary",
		Long: "List names, each with a line of meaning. With no TOPIC it lists them all. FILE is a\n" +
			"machine or a policy; without one it takes " + policy.Default + ".\n\n" +
			"Topics of a machine: " + strings.Join(machine.Topics, ", ") + "\n" +
			"Topics of a policy:  " + strings.Join(policyTopics()[:7], ", ") + ",\n                     " + strings.Join(policyTopics()[7:], ", "),
		Example:           "  modelcheck list editor.toml\n  modelcheck list policies\n  modelcheck list facts steps\n  modelcheck list latebrake-next denials events\n  modelcheck list properties --policy v0.5.52",
		ValidArgsFunction: completeTopics,
		Args:              cobra.ArbitraryArgs,
	}
	var (
		name   string
		assume []string
	)
	policyFlag(cmd, &name, "the policy whose properties and settings to list")
	console.PathFlag(cmd, &name, "machine", "MACHINE", "the same as FILE")
	_ = cmd.MarkFlagFilename("machine", machinesAndPolicies.extension()) // the flag is new
	cmd.MarkFlagsMutuallyExclusive("policy", "machine")
	console.AssumeFlag(cmd, &assume)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, topics := filesAndTopics(args)
		if cmd.Flags().Changed("policy") || cmd.Flags().Changed("machine") {
			files = append(files, name)
		}
		if len(files) > 1 {
			return console.UsageError(cmd, "list takes one file, and %s and %s are two", files[0], files[1])
		}
		loaded, err := machinesAndPolicies.load(cmd, append(files, name)[0], assume...)
		if err != nil {
			return err
		}
		known, sectionsOf := glossaryOf(loaded)
		if i := slices.IndexFunc(topics, isDeclared); i >= 0 && len(files) == 0 {
			return console.UsageError(cmd, "only a file of yours has %s; name it, as in: %s my.toml %[1]s", topics[i], cmd.CommandPath())
		}
		if len(topics) == 0 {
			topics = known
		}
		var all []source.Section
		for _, topic := range topics {
			if !slices.Contains(known, topic) {
				return unknownTopic(cmd, topic, known, len(files) > 0)
			}
			sections, err := sectionsOf(topic)
			if err != nil {
				return err
			}
			all = append(all, sections...)
		}
		if !slices.ContainsFunc(all, func(s source.Section) bool { return len(s.Terms) > 0 }) {
			console.Note(cmd, "%s has no %s.", loaded.Origin().Name, strings.Join(topics, " or "))
		}
		return console.Print(cmd, func(w io.Writer) error { return writeSections(w, console.Style(cmd), all) })
	}
	return cmd
}

// isDeclared reports whether the game has nothing of its own under a topic.
func isDeclared(topic string) bool {
	return topic == "constants" || topic == "types" || topic == "calls"
}

func policyTopics() (names []string) {
	for _, topic := range source.Topics {
		names = append(names, topic.Name)
	}
	return names
}

// filesAndTopics takes a word for a file if it is no topic, and looks like a path or is one.
func filesAndTopics(args []string) (files, topics []string) {
	for _, arg := range args {
		_, err := os.Stat(arg)
		isTopic := slices.Contains(policyTopics(), arg) || slices.Contains(machine.Topics, arg)
		if !isTopic && (err == nil || strings.ContainsAny(arg, `./\`) || slices.Contains(builtinPolicies, arg)) {
			files = append(files, arg)
		} else {
			topics = append(topics, arg)
		}
	}
	return files, topics
}

func unknownTopic(cmd *cobra.Command, topic string, known []string, hasFile bool) error {
	switch {
	case hasFile:
		return console.UsageError(cmd, "unknown topic %q; the topics of this file are %s", topic, strings.Join(known, ", "))
	}
	return console.UsageError(cmd, "unknown topic %q; %s", topic, suggest.Hint(topic, known))
}

// glossaryOf returns a source's topics, and a function that gives the sections of each.
func glossaryOf(loaded subject.Source) ([]string, func(topic string) ([]source.Section, error)) {
	m, isMachine := loaded.(*machine.Source)
	if !isMachine {
		return policyTopics(), func(topic string) ([]source.Section, error) {
			return source.Topics[slices.Index(policyTopics(), topic)].Sections(loaded.(source.Policy))
		}
	}
	byTopic := map[string][]source.Section{}
	for _, s := range machine.Glossary(m.Machine()) {
		section := source.Section{Heading: s.Heading}
		for _, term := range s.Terms {
			section.Terms = append(section.Terms, policy.Term(term))
		}
		byTopic[s.Topic] = append(byTopic[s.Topic], section)
	}
	return machine.Topics, func(topic string) ([]source.Section, error) { return byTopic[topic], nil }
}

func completeTopics(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	files, _ := filesAndTopics(args)
	if flag := cmd.Flags().Lookup("machine"); flag.Changed {
		files = append(files, flag.Value.String())
	}
	if len(files) == 0 {
		return console.CompleteFiles(typed, machinesAndPolicies.extension(), policyTopics()...)
	}
	topics := policyTopics()
	if loaded, err := machinesAndPolicies.open(traces.Origin{Name: files[0]}); err == nil {
		topics, _ = glossaryOf(loaded)
	}
	return topics, cobra.ShellCompDirectiveNoFileComp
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
