//go:build unix

package process

import (
	"os"
	"os/exec"
	"strconv"
)

// Tether ends a process's group when this program ends, even by SIGKILL. A small shell waits on a pipe that only
// this program holds. Call release once the group has ended. Where there is no shell, it does nothing.
func Tether(p *os.Process) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `trap '' INT TERM HUP; read _; kill -s KILL -- "-$0"`, strconv.Itoa(p.Pid))
	OwnGroup(watcher)
	watcher.Env = []string{}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill() // It may have gone already.
		_ = watcher.Wait()
	}
}
