//go:build !unix

package mcpclient

import (
	"os"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

func terminate(p *os.Process) { kill(p) }

// Killing fails only when the process has already gone.
func kill(p *os.Process) { _ = p.Kill() }
