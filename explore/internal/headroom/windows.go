//go:build windows

package headroom

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, load                         uint32
	totalPhysical, availablePhysical     uint64
	totalPageFile, availablePageFile     uint64
	totalVirtual, availableVirtual, zero uint64
}

var globalMemoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// available counts the standby list, which is Windows's file cache. The page
// file's figure is what this process may still commit.
func available() (int64, bool) {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	ok, _, _ := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status)))
	return int64(min(status.availablePhysical, status.availablePageFile, status.availableVirtual)), ok != 0
}
