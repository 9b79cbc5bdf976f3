package memlimit

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
)

// process is the one account that all limits share.
var process account

type account struct {
	sync.Mutex
	limits []*Limit
	// ceiling is what the process may hold. It does not fall until the last limit
	// is released, since what ended work leaves behind may serve the next.
	ceiling int64
	// before is what the process held when the first stated limit began, or 0.
	before int64
	// soft is the runtime's soft limit as it was set here, or 0, and ownSoft the
	// program's own.
	soft, ownSoft int64
}

// huge is more than any machine has, and far enough from overflow to add to.
const huge = math.MaxInt64 >> 16

func (a *account) admit(l *Limit) {
	a.limits = append(a.limits, l)
	if l.bytes == 0 || l.nested {
		return
	}
	var sum int64
	for _, l := range a.limits {
		if !l.nested {
			sum += min(l.bytes, huge)
		}
	}
	leastRoom := sum / 8
	if a.before == 0 {
		a.before = a.measure().resident
		if sum >= smallest && a.before+leastRoom > sum {
			runtime.GC()
			a.before = a.measure().inUse
		}
	}
	if sum < smallest || a.before >= sum {
		sum = a.before + max(sum, smallest)
	}
	a.ceiling = max(a.ceiling, sum, a.before+leastRoom)
}

func (a *account) dismiss(l *Limit) {
	a.limits = slices.DeleteFunc(a.limits, func(other *Limit) bool { return other == l })
	if len(a.limits) > 0 {
		return
	}
	if a.soft != 0 {
		debug.SetMemoryLimit(a.ownSoft)
	}
	a.ceiling, a.before, a.soft = 0, 0, 0
}

// stopAll ends the context of each limit. A nested one hears of it from its parent.
func (a *account) stopAll() {
	for _, l := range a.limits {
		if !l.nested {
			l.cancel(Reached(l.Bytes()))
		}
	}
}

// makeRoom reports whether extra bytes fit under the ceiling, and sees to it
// that garbage does not take their place.
func (a *account) makeRoom(extra int64) bool {
	now := a.measure()
	for _, l := range a.limits {
		if l.available != nil && !l.nested {
			a.ceiling, l.available = max(a.ceiling, now.resident+l.available()), nil
		}
	}
	if a.ceiling == 0 {
		return true // only nested work is left
	}
	slack := a.ceiling / 16 // for garbage, or the collector would never rest
	if now.resident+extra > a.ceiling/4 {
		a.setSoftLimit(a.ceiling + slack - now.outside - extra)
	}
	if now.inUse+extra > a.ceiling || now.resident+extra > a.ceiling+2*slack {
		debug.FreeOSMemory() // what is in use is known only after a collection
		now = a.measure()
	}
	return now.inUse+extra <= a.ceiling
}

// setSoftLimit passes over small changes, since each stops the world. It never
// goes above the program's own.
func (a *account) setSoftLimit(bytes int64) {
	if a.soft == 0 {
		a.ownSoft = debug.SetMemoryLimit(-1)
	}
	bytes = max(1, a.ceiling/16, min(bytes, huge))
	if change := bytes - a.soft; max(change, -change) > a.ceiling/64 {
		a.soft = bytes
		debug.SetMemoryLimit(min(bytes, a.ownSoft))
	}
}

// usage is the process's memory in bytes.
type usage struct {
	resident int64 // garbage included
	inUse    int64 // as of the last collection
	outside  int64 // the part of both that the runtime does not know of
}

// programBytes stands for the program's code and static data.
const programBytes = 6 << 20

func (a *account) measure() usage {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples[:])
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	total, released, free, objects, live := value(0), value(1), value(2), value(3), value(4)
	u := usage{outside: programBytes}
	for _, l := range a.limits {
		if l.mapped != nil {
			u.outside += l.mapped()
		}
	}
	u.resident = total - released + u.outside
	u.inUse = u.resident - free - objects + min(live, objects)
	return u
}
