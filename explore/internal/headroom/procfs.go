package headroom

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A hierarchy names the files of one version of control groups.
type hierarchy struct{ root, limit, usage, prefix string }

var (
	version1 = hierarchy{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}
	version2 = hierarchy{"sys/fs/cgroup", "memory.max", "memory.current", ""}
)

// availableIn returns the least of what the machine has free and what each
// control group above this process has left.
func availableIn(root fs.FS) (int64, bool) {
	left := leftInGroup(root)
	if kib, ok := number(root, "proc/meminfo", "MemAvailable:"); ok {
		left = min(left, kib<<10)
	}
	return left, left < math.MaxInt64
}

func leftInGroup(root fs.FS) int64 {
	bounds := []int64{math.MaxInt64}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // none is no limit
	for line := range strings.Lines(string(groups)) {
		switch parts := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(parts) < 3:
		case parts[1] == "":
			bounds = version2.appendLeft(bounds, root, parts[2])
		case slices.Contains(strings.Split(parts[1], ","), "memory"):
			bounds = version1.appendLeft(bounds, root, parts[2])
		}
	}
	return slices.Min(bounds)
}

// appendLeft appends what group and each of its ancestors has left. Cached
// files do not count as used, since the kernel drops them before it kills.
func (h hierarchy) appendLeft(bounds []int64, root fs.FS, group string) []int64 {
	for group = path.Join("/", group); ; group = path.Dir(group) {
		dir := path.Join(h.root, group)
		if limit, ok := number(root, path.Join(dir, h.limit), ""); ok {
			usage, _ := number(root, path.Join(dir, h.usage), "")
			active, _ := number(root, path.Join(dir, "memory.stat"), h.prefix+"active_file ")
			inactive, _ := number(root, path.Join(dir, "memory.stat"), h.prefix+"inactive_file ")
			bounds = append(bounds, limit-max(0, usage-active-inactive))
		}
		if group == "/" {
			return bounds
		}
	}
}

// number reads the number that follows prefix at the start of a line.
func number(root fs.FS, name, prefix string) (int64, bool) {
	text, _ := fs.ReadFile(root, name) // a missing file has no number
	for line := range strings.Lines(string(text)) {
		rest, found := strings.CutPrefix(line, prefix)
		if words := strings.Fields(rest); found && len(words) > 0 {
			n, err := strconv.ParseInt(words[0], 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
