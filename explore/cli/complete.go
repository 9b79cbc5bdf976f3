package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

func (a App) completeArgument(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return console.CompleteFiles(typed, a.Argument.Extension, a.Argument.Names...)
}

// completeNames has the shell offer the names of models, properties and fields
// for their flags, in every command under cmd. They come from the subject that
// the line names so far, or else from the default one.
func (a App) completeNames(cmd *cobra.Command) {
	for flag, names := range map[string]func(*Subject) []string{
		"model":    modelNames,
		"property": propertyNames,
		"fields":   fieldNames,
	} {
		// This fails, rightly, where cmd lacks the flag or completes it itself.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			l := loader{app: a, after: max(len(args)-1, 0)}
			s, err := l.load(cmd, args)
			if err != nil {
				s, err = l.load(cmd, nil)
			}
			if err != nil {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			var earlier string
			if flag == "fields" {
				earlier = typed[:strings.LastIndex(typed, ",")+1]
			}
			var offers []string
			for _, name := range names(s) {
				if strings.HasPrefix(earlier+name, typed) {
					offers = append(offers, earlier+name)
				}
			}
			return offers, cobra.ShellCompDirectiveNoFileComp
		})
	}
	for _, child := range cmd.Commands() {
		a.completeNames(child)
	}
}

func modelNames(s *Subject) []string {
	names := s.ModelNames()
	for i, name := range names {
		names[i] = escape.Line(name)
	}
	return names
}

// propertyNames returns each name with its promise after a tab, as shells want it.
func propertyNames(s *Subject) []string {
	var names []string
	for _, m := range s.Models {
		infos, _ := m.Properties() // a model that cannot be built offers none
		for _, info := range infos {
			names = append(names, cobra.CompletionWithDesc(escape.Line(info.Name), escape.Line(info.Promise)))
		}
	}
	return names
}

func fieldNames(s *Subject) []string {
	var names []string
	for _, m := range s.Models {
		fields, _ := m.Fields() // a broken model offers nothing
		for _, f := range fields {
			names = append(names, escape.Line(f.Name)+"\t"+escape.Line(f.Meaning))
		}
	}
	return names
}
