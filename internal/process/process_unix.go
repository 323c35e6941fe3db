//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// OwnGroup lets one signal reach a launcher, such as npx, and all that it starts.
func OwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Terminate asks a group to end. Signalling fails only when the group has already gone.
func Terminate(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }

// Kill ends a group at once.
func Kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

func killOrphans(p *os.Process) { Kill(p) }
