//go:build !unix

package process

import (
	"os"
	"os/exec"
	"strconv"
)

func ownGroup(*exec.Cmd) {}

// Both fail only when the process has already gone.
func killTree(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}

// Windows finds a tree only from a living parent.
func killOrphans(*os.Process) {}
