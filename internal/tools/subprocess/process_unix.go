//go:build unix

package subprocess

import (
	"os"
	"os/exec"
	"syscall"
)

// inOwnGroup lets killGroup reach the programs that a wrapper script starts.
func inOwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) {
	// Each fails only if there is nothing left to end.
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL)
	_ = leader.Kill()
}
