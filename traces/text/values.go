package text

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/style"
	"github.com/latebrake-tools/modelcheck/model"
)

func describeValue(name string, v model.Value) style.Text {
	return style.Plain.Sprintf("%s = %s", name, v)
}

// describeChange names the smallest parts of a value that changed, so that one
// element of a large state does not hide among the others.
func describeChange(name string, old, now model.Value) []style.Text {
	switch {
	case old.Equal(now):
		return nil
	case old.Kind != now.Kind:
	case now.Kind == model.BoolValue:
		return []style.Text{style.Join(style.Plain.Of(name+" → "), style.Bold.Of(now.String()))}
	case now.Kind == model.ListValue && len(old.Items) == len(now.Items):
		var items []style.Text
		for i := range now.Items {
			items = append(items, describeChange(fmt.Sprintf("%s[%d]", name, i), old.Items[i], now.Items[i])...)
		}
		return items
	case now.Kind == model.MapValue || now.Kind == model.RecordValue:
		return describeEntries(name, old, now)
	}
	return []style.Text{style.Join(style.Plain.Sprintf("%s: %s → ", name, old), style.Bold.Of(now.String()))}
}

func describeEntries(name string, old, now model.Value) []style.Text {
	path := func(key model.Value) string {
		if now.Kind == model.RecordValue {
			return name + "." + key.Text
		}
		return fmt.Sprintf("%s[%s]", name, key)
	}
	gone := map[string]model.Value{}
	for i, key := range old.Keys {
		gone[path(key)] = old.Items[i]
	}
	var items []style.Text
	for i, key := range now.Keys {
		if was, ok := gone[path(key)]; ok {
			items = append(items, describeChange(path(key), was, now.Items[i])...)
			delete(gone, path(key))
		} else {
			items = append(items, style.Join(style.Plain.Of(path(key)+" added: "), style.Bold.Of(now.Items[i].String())))
		}
	}
	for _, key := range old.Keys {
		if _, ok := gone[path(key)]; ok {
			items = append(items, style.Join(style.Plain.Of(path(key)+" "), style.Bold.Of("removed")))
		}
	}
	return items
}
