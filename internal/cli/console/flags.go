package console

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// A value is a flag whose text a function parses into target.
type value[T any] struct {
	kind, text string
	target     *T
	parse      func(text string) error
}

func (v *value[T]) Type() string   { return v.kind }
func (v *value[T]) String() string { return v.text }

func (v *value[T]) Set(text string) error {
	v.text = text
	return v.parse(text)
}

// addFlag adds a flag whose value help calls kind. Its default is none.
func addFlag[T any](cmd *cobra.Command, target *T, name, kind, usage string, parse func(text string) error) {
	cmd.Flags().Var(&value[T]{kind, "", target, parse}, name, usage)
}

// targetOf returns what a flag parses into, or nil if cmd has no such flag of that type.
func targetOf[T any](cmd *cobra.Command, name string) *T {
	if flag := cmd.Flags().Lookup(name); flag != nil {
		if v, ok := flag.Value.(*value[T]); ok {
			return v.target
		}
	}
	return nil
}

// valueOf returns a flag's value, which is zero if cmd has no such flag.
func valueOf[T any](cmd *cobra.Command, name string) T {
	return *cmp.Or(targetOf[T](cmd, name), new(T))
}

// ChoiceFlag adds a flag that takes one of choices. The first is the default.
func ChoiceFlag(cmd *cobra.Command, chosen *string, name, usage string, choices ...string) {
	*chosen = choices[0]
	cmd.Flags().Var(&value[string]{strings.ToUpper(name), choices[0], chosen, func(text string) error {
		*chosen = text
		return checkChoice(text, choices)
	}}, name, usage+": "+strings.Join(choices, ", "))
	Complete(cmd, name, choices...)
}

func checkChoice(text string, choices []string) error {
	if slices.Contains(choices, text) {
		return nil
	}
	return errors.New(strings.TrimSuffix("the choices are "+strings.Join(choices, ", ")+"; "+suggest.HintOr(text, choices, ""), "; "))
}

// AssumeFlag adds --assume KEY=VALUE, which may be repeated for different keys.
func AssumeFlag(cmd *cobra.Command, overrides *[]string) {
	addFlag(cmd, overrides, "assume", "KEY=VALUE", "override an assumption (repeatable)", func(text string) (err error) {
		*overrides, err = AddAssumption(*overrides, text)
		return err
	})
	Complete(cmd, "assume")
}

// SetFlag adds --set to a command that has --assume. It is that flag, in the words of
// a file that has constants.
func SetFlag(cmd *cobra.Command) {
	assume := cmd.Flags().Lookup("assume").Value
	addFlag(cmd, new(string), "set", "NAME=NUMBER", "override one of the file's constants (repeatable)", func(text string) error {
		if _, err := AddAssumption(nil, text); err != nil {
			return errors.New("write it as NAME=NUMBER, such as N=5")
		}
		return assume.Set(text)
	})
}

// AddAssumption appends one override, without the spaces around its parts.
func AddAssumption(overrides []string, text string) ([]string, error) {
	key, setting, _ := strings.Cut(text, "=")
	key, setting = strings.TrimSpace(key), strings.TrimSpace(setting)
	if key == "" || setting == "" {
		return nil, errors.New("write it as KEY=VALUE")
	}
	if slices.ContainsFunc(overrides, func(o string) bool { return strings.HasPrefix(o, key+"=") }) {
		return nil, fmt.Errorf("%s is given twice", key)
	}
	return append(overrides, key+"="+setting), nil
}

// Overriding returns the key=value settings of base and top, with top's winning.
func Overriding(base, top []string) []string {
	merged := slices.Clone(top)
	for _, setting := range base {
		if added, err := AddAssumption(merged, setting); err == nil {
			merged = added
		}
	}
	return merged
}

// ModelFlag adds --model for a command that works on all models by default.
func ModelFlag(cmd *cobra.Command, names *[]string) {
	NamesFlag(cmd, names, "model", "search only this model (repeatable)")
}

// OneModelFlag adds --model for a command that works on one model. otherwise
// says which that is without the flag.
func OneModelFlag(cmd *cobra.Command, otherwise string) *string {
	name := new(string)
	addFlag(cmd, name, "model", "NAME", "the model to work on (default: "+otherwise+")", func(text string) error {
		switch {
		case text == "":
			return errors.New("it is empty")
		case *name != "" && *name != text:
			return errors.New("this command works on one model at a time")
		}
		*name = text
		return nil
	})
	return name
}

// PropertyFlag adds --property. A name may hold a comma, so each takes one.
func PropertyFlag(cmd *cobra.Command, names *[]string) {
	addFlag(cmd, names, "property", "NAME", "check only this property (repeatable)", func(text string) error {
		*names = append(*names, text)
		return nil
	})
}

// NamesFlag adds a flag that takes names, repeated or with commas between them.
func NamesFlag(cmd *cobra.Command, names *[]string, flag, usage string) {
	addFlag(cmd, names, flag, "NAME", usage, func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			name = strings.TrimSpace(name)
			if name == "" {
				return errors.New("a name is missing")
			}
			*names = append(*names, name)
		}
		return nil
	})
}

// CountFlag adds a flag that takes a whole number from 0 to most.
func CountFlag[N int | int64](cmd *cobra.Command, n *N, name, usage string, most N) {
	addFlag(cmd, n, name, "N", usage, func(text string) error {
		parsed, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		switch {
		case err != nil || parsed < 0:
			return errors.New("give a whole number that is not negative")
		case parsed > int64(most):
			return fmt.Errorf("the most is %s", style.Number(most))
		}
		*n = N(parsed)
		return nil
	})
	Complete(cmd, name)
}

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmgt])(i?b)?|b)?$`)

// parseSize reads a number of bytes. KB, MB, GB and TB are powers of 1000; KiB
// and the like, and a letter alone, are powers of 1024.
func parseSize(text string) (int64, error) {
	parts := sizePattern.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, errors.New("give a size such as 512MiB or 2GiB")
	}
	size, _ := strconv.ParseFloat(parts[1], 64) // out of range gives an infinity, refused below
	if unit, base := parts[2], 1024.0; unit != "" {
		if parts[3] == "b" {
			base = 1000
		}
		size *= math.Pow(base, float64(strings.Index("kmgt", unit)+1))
	}
	switch {
	case size >= math.MaxInt64:
		return 0, errors.New("the size is too large")
	case size != 0 && size < 1<<20:
		return 0, errors.New("the least is 1MiB; give a size with its unit, such as 512MiB or 2GiB")
	}
	return int64(size), nil
}

// TimeFlag adds a flag that takes a length of time. Its default is what d holds.
func TimeFlag(cmd *cobra.Command, d *time.Duration, name, usage string) {
	flag := &value[time.Duration]{kind: "TIME", target: d, parse: func(text string) (err error) {
		*d, err = time.ParseDuration(text)
		if err != nil || *d < 0 {
			return errors.New("give a time with its unit, such as 200ms, 30s or 5m")
		}
		return nil
	}}
	if *d > 0 {
		flag.text = d.String()
	}
	cmd.Flags().Var(flag, name, usage)
	Complete(cmd, name)
}

// PathFlag adds a flag that takes a path or a name. An empty one, as from a variable that
// a script forgot to set, is refused rather than taken for no flag.
func PathFlag[S ~string](cmd *cobra.Command, path *S, name, kind, usage string) {
	addFlag(cmd, path, name, kind, usage, func(text string) error {
		*path = S(text)
		if text == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}
