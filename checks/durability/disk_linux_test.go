package durability

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const inNamespace = "PIVOTMAP_TEST_IN_NAMESPACE"

// inOwnNamespace runs the test again where it may mount, and reports whether this is that run.
func inOwnNamespace(t *testing.T) bool {
	if os.Getenv(inNamespace) != "" {
		return true
	}
	again := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), inNamespace+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := again.CombinedOutput()
	t.Logf("%s", out)
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fail()
	} else if err != nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("this needs a user namespace in which to mount: %v", err)
	}
	return false
}

func TestFullDisk(t *testing.T) {
	if !inOwnNamespace(t) {
		return
	}
	u, disk := newUser(t), t.TempDir()
	if err := syscall.Mount("small", disk, "tmpfs", 0, "size=64m"); err != nil {
		t.Skip(err)
	}
	defer func() { u.check(syscall.Unmount(disk, syscall.MNT_DETACH)) }()
	u.workspace = filepath.Join(disk, "workspace")

	plain := regexp.MustCompile(`no space left|disk is full|free space`)
	failures := map[string]int{}
	var jobs []job
	for _, free := range []int64{0, 48 << 10, 400 << 10} {
		for _, kind := range jobKinds {
			j := kind(u, len(jobs))
			ballast := fill(u, disk, free)
			p := u.start(j.args...)
			if !p.acknowledged() {
				failures[j.args[0]]++
				if p.code() != 1 || !plain.MatchString(p.stderr.String()) {
					t.Errorf("with %d bytes free, %v", free, p)
				}
			}
			u.check(os.Remove(ballast))
			u.healthy(jobs...)
			j.recover(p)
			if jobs = append(jobs, j); len(jobs) == 1 {
				u.importOffice()
			}
		}
	}
	u.healthy(jobs...)
	if len(failures) != len(jobKinds) {
		t.Errorf("not every command met a full disk: %v", failures)
	}

	fill(u, disk, 64<<10)
	backup := filepath.Join(disk, "backup.zip")
	if p := u.start("backup", backup); p.code() != 1 || !plain.MatchString(p.stderr.String()) {
		t.Error(p)
	}
	if left, _ := filepath.Glob(filepath.Join(disk, "*backup*")); len(left) > 0 {
		t.Errorf("a failed backup left %v", left)
	}
}

// fill takes all but some bytes of a disk with one file, and returns its path.
func fill(u user, disk string, free int64) string {
	var stat syscall.Statfs_t
	u.check(syscall.Statfs(disk, &stat))
	path := filepath.Join(disk, "ballast")
	u.check(os.WriteFile(path, make([]byte, int64(stat.Bavail)*int64(os.Getpagesize())-free), 0o600))
	return path
}
