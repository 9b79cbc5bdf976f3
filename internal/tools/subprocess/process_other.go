//go:build !unix

package subprocess

import (
	"os"
	"os/exec"
)

func inOwnGroup(*exec.Cmd) {}

// killGroup ends only the driver itself. Programs that it started see their input end.
func killGroup(leader *os.Process) {
	_ = leader.Kill() // fails only if it has already ended
}
