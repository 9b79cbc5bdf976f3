package cli

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/latebrake-tools/modelcheck/explore/internal/headroom"
)

// defaultMemory returns most of what the machine has available, reclaimable cache
// included, or of what the process's control group allows if that is less.
func defaultMemory() int64 {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return headroom.Usable()
	}
	free := machine.Available
	if group, err := memlimit.FromCgroup(); err == nil {
		free = min(free, group)
	}
	// A group's limit says nothing of what its other processes have taken.
	return headroom.Share(min(int64(min(free, math.MaxInt64)), headroom.LeftInGroup()))
}
