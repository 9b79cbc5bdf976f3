package text

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/values/change"
	"github.com/latebrake-tools/modelcheck/model"
)

func describeValue(name string, v model.Value) style.Text {
	return style.Plain.Sprintf("%s = %s", name, v)
}

// describeChange names the smallest parts of a value that changed.
func describeChange(name string, old, now model.Value) []style.Text {
	var items []style.Text
	for _, part := range change.Parts(name, old, now) {
		lead, result := fmt.Sprintf("%s: %s → ", part.Path, part.Old), part.New.String()
		switch {
		case part.Kind == change.Added:
			lead = part.Path + " added: "
		case part.Kind == change.Removed:
			lead, result = part.Path+" ", "removed"
		case part.Kind == change.RemovedElement:
			lead, result = part.Path+" removed: ", part.Old.String()
		case part.Old.Kind == model.BoolValue && part.New.Kind == model.BoolValue:
			lead = part.Path + " → "
		}
		items = append(items, style.Join(style.Plain.Of(lead), style.Bold.Of(result)))
	}
	return items
}
