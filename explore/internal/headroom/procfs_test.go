package headroom

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func TestCacheThatTheKernelCanDropIsNotUsedMemory(t *testing.T) {
	const mib = 1 << 20
	stat := func(prefix string) string {
		return fmt.Sprintf("%sinactive_file %d\n%[1]sactive_file %[3]d\nshmem %d\n", prefix, 500*mib, 3000*mib, 100*mib)
	}
	for name, c := range map[string]struct {
		files map[string]any
		want  int64
	}{
		"no group": {nil, 8192 * mib},
		"version 2": {map[string]any{
			"proc/self/cgroup": "0::/job/step", "sys/fs/cgroup/job/step/memory.max": "max", "sys/fs/cgroup/job/memory.max": 4096 * mib,
			"sys/fs/cgroup/job/memory.current": 4000 * mib, "sys/fs/cgroup/job/memory.stat": stat(""),
		}, 3596 * mib},
		"version 1": {map[string]any{
			"proc/self/cgroup": "4:memory:/job", "sys/fs/cgroup/memory/memory.limit_in_bytes": 4096 * mib,
			"sys/fs/cgroup/memory/memory.usage_in_bytes": 4000 * mib, "sys/fs/cgroup/memory/memory.stat": "active_file 1\n" + stat("total_"),
		}, 3596 * mib},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemFree: 1 kB\nMemAvailable: 8388608 kB\n")}}
		for path, content := range c.files {
			root[path] = &fstest.MapFile{Data: fmt.Appendln(nil, content)}
		}
		if got, ok := availableIn(root); !ok || got != c.want {
			t.Errorf("%s: %d MiB, %v; want %d", name, got/mib, ok, c.want/mib)
		}
	}
}
