package latebrake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// ExplainBraking says what is wrong at the end of a counterexample to one of the
// [Braking] properties, and points at the policy lines that decided it. For any
// other path it returns nothing.
func ExplainBraking(m *braking.Model, path model.Path[braking.State]) (summary string, causes []model.Note) {
	p, last := m.Policy(), len(path.Actions)
	end := &path.States[last]
	claims := brakeClaims(&p.Promises.Braking)
	i := slices.IndexFunc(claims, func(c brakeClaim) bool { return c.name == path.Property })
	if i < 0 || claims[i].samples != "" && !measured(&end.Effects) {
		return "", nil
	}
	f := claims[i].fault(end, &end.Effects)
	if f == nil {
		return "", nil
	}
	x := &lastStep{policy: p, passage: &race.Passage{}}
	if last > 0 {
		x.passage = m.Follow(&path.States[last-1], path.Actions[last-1])
	}
	if end.Effects.Drove || end.Effects.Restarted || f.gate > policy.CheckpointGate {
		x.causes = brokenPromises(p, f.settings)
	}
	if f.gate > policy.CheckpointGate {
		x.causes = append(x.causes, race.ExplainGate(p, f.gate, end.Own, braking.HUDFacts(p, end, f.layout)))
	}
	x.blameSteps(f.ops...)
	if x.causes == nil {
		x.blameOmission()
	}
	return withEvidence(f.say(), f.evidence, m, &path.States[max(last-1, 0)], end), x.causes
}

// brokenPromises points at each setting with one of the prefixes that is not as promised.
func brokenPromises(p *policy.Policy, prefixes []string) []model.Note {
	settings := policy.Vocabulary().Settings
	var notes []model.Note
	for _, own := range settings {
		if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(own.Key, prefix) }) {
			continue
		}
		key := "promises." + strings.Replace(own.Key, ".", "_", 1)
		promise := settings[slices.IndexFunc(settings, func(s policy.Setting) bool { return s.Key == key })]
		if entry, ok := p.Find(own.Key); ok && own.Number(p) != promise.Number(p) {
			notes = append(notes, model.Note{Span: entry.Value.At, Role: model.Decided,
				Text: fmt.Sprintf("%s is %s, and %s is %s", own.Key, own.Value(p), key, promise.Value(p))})
		}
	}
	return notes
}

// fault returns a fault whose words are worked out by [say] only if they are needed.
func fault(format string, args ...any) *brakeFault {
	return &brakeFault{say: func() string { return say(format, args...) }}
}

func (f *brakeFault) of(settings ...string) *brakeFault {
	f.settings = settings
	return f
}

func (f *brakeFault) by(ops ...policy.Op) *brakeFault {
	f.ops = ops
	return f
}

func (f *brakeFault) in(gate policy.Output, l braking.Layout) *brakeFault {
	f.gate, f.layout = gate, l
	return f.seen(layoutPrefixes[l] + gate.String())
}

// layoutPrefixes begin the names of the HUD's fields.
var layoutPrefixes = [braking.Layouts]string{braking.Short: "short_", braking.Compact: "compact_", braking.Short | braking.Compact: "short_compact_"}

func (f *brakeFault) seen(fields ...string) *brakeFault {
	f.evidence = fields
	return f
}

// A share is written as a percentage.
type share float64

// say puts each argument in place of a {} in text. Numbers get four digits, or as
// many more as it takes to keep different ones apart.
func say(text string, args ...any) string {
	words := make([]string, len(args))
	for digits := 4; digits <= 17; digits++ {
		meant, apart := map[string]any{}, true
		for i, arg := range args {
			switch x := arg.(type) {
			case share:
				words[i] = rounded(100*float64(x), digits) + "%"
			case float64:
				words[i] = rounded(x, digits)
			default:
				words[i] = fmt.Sprint(arg)
			}
			if earlier, ok := meant[words[i]]; ok && earlier != arg {
				apart = false
			}
			meant[words[i]] = arg
		}
		if apart {
			break
		}
	}
	for _, word := range words {
		text = strings.Replace(text, "{}", word, 1)
	}
	return text
}

func rounded(x float64, digits int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // it reads its own writing
	return braking.Number(x)
}

// interruption says why, after the step that led to s, the braking before it counts no more.
func interruption(s *braking.State) string {
	switch e := &s.Effects; e.Event {
	case braking.Frame, braking.Drive:
		switch {
		case !s.Healthy:
			return "a frame has found the car's physics broken"
		case !e.Drove:
			return "a frame has passed without driving the car"
		case !e.Input.ServiceBrake && !e.Input.Handbrake && e.Promised.Sampling:
			return "both brakes are released"
		}
		return "by the promised numbers these frames do not bear that out"
	case braking.Restart:
		return "the race has been restarted"
	case braking.Recover, braking.RecoverRival, braking.Deliver:
		return "the engine has been asked to teleport the car"
	case braking.PauseKey:
		return "the player has pressed the pause key"
	case braking.OpenMenu, braking.CloseMenu:
		return "the player has been in the menu"
	case braking.LoseFocus, braking.GainFocus:
		return "the window has been out of focus"
	case braking.Possess, braking.Unpossess:
		return "the player has left that car"
	}
	return "the drive has been interrupted"
}
