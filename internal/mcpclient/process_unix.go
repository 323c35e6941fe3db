//go:build unix

package mcpclient

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup lets one signal reach a launcher, such as npx, and the server under it.
func ownGroup(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Signalling fails only when the group has already gone.
func terminate(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
