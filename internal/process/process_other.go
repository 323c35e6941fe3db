//go:build !unix

package process

import (
	"os"
	"os/exec"
	"strconv"
)

// OwnGroup does nothing where there are no process groups.
func OwnGroup(*exec.Cmd) {}

// Terminate ends a process and its children.
func Terminate(p *os.Process) { Kill(p) }

// Kill ends a process and its children. It fails only when they have already gone.
func Kill(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}

// Windows finds a tree only from a living parent.
func killOrphans(*os.Process) {}

// Tether does nothing here. A child of a program that is killed sees only its input end.
func Tether(*os.Process) (release func()) { return func() {} }
