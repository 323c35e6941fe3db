package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/internal/process"
)

// Where things are, as an isolated agent sees them. Its network is its own, so the port is free.
const (
	insideAddress = "127.0.0.1:7801"
	insideHome    = "/agent/home"
	insideGiven   = "/agent/given"
	insideBin     = "/agent/bin/"
)

// isolation starts the bridge where it has no network and few files.
type isolation interface {
	// commands returns the command that starts the bridge, and any that must follow it to clean up.
	commands(f folder) (start, stop []string)
	// bridge is the bridge's command inside.
	bridge() []string
	// advice says how to make this isolation work.
	advice() string
}

// Probe starts an empty sandbox, in Docker if an image is named and in bubblewrap
// if not. Its error says why that failed and how to mend it. For bridge, see [Options].
func Probe(ctx context.Context, bridge []string, image string) error {
	if len(bridge) == 0 {
		return errors.New("isolation needs the bridge's command")
	}
	if image != "" {
		return probe(ctx, &docker{image: image, arguments: bridge[1:]})
	}
	in, err := newBubblewrap(installation{}, Options{Bridge: bridge})
	if err != nil {
		return err
	}
	return probe(ctx, in)
}

func probe(ctx context.Context, in isolation) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	f, err := newFolder()
	said := &process.Output{Limit: 64 << 10}
	if err == nil {
		err = tunnel{door: http.NotFoundHandler(), stdout: said, stderr: said}.run(ctx, in, f)
	}
	if err = errors.Join(err, f.remove()); err == nil {
		return nil
	}
	if text, _ := said.Text(); text != "" {
		err = errors.New(process.Tail(text))
	}
	return fmt.Errorf("command agents cannot be isolated here (%w); %s", err, in.advice())
}

// systemPaths hold programs and libraries, and nothing of the user's.
const systemPaths = "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/ssl/certs /nix/store"

func within(path, dir string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}

// resolved returns the absolute path without links, as far as it exists.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// view is what an agent sees of this machine's files: mounts, less what is hidden under them.
type view struct{ mounts, hiddenDirs, hiddenFiles []string }

func newView(mounts, private []string) (view, error) {
	v := view{mounts: slices.Compact(slices.Sorted(slices.Values(mounts)))}
	home, err := os.UserHomeDir()
	for _, mount := range v.mounts {
		// The temporary folder holds the homes of other conversations.
		if err == nil && within(resolved(home), resolved(mount)) || within(resolved(os.TempDir()), resolved(mount)) {
			return v, fmt.Errorf("mounts: %s holds your home folder or the temporary one; name only what the agent needs", mount)
		}
		for _, path := range private {
			if within(resolved(mount), resolved(path)) {
				return v, fmt.Errorf("mounts: %s lies in %s, which an agent must not see", mount, path)
			}
			v.hide(resolved(path), mount)
		}
	}
	return v, nil
}

// hide covers a path where it would show under a mount.
func (v *view) hide(path, mount string) {
	info, err := os.Stat(path)
	if err != nil || !within(path, resolved(mount)) {
		return
	}
	seen := filepath.Join(mount, strings.TrimPrefix(path, resolved(mount)))
	if info.IsDir() {
		v.hiddenDirs = append(v.hiddenDirs, seen)
	} else {
		v.hiddenFiles = append(v.hiddenFiles, seen)
	}
}

type bubblewrap struct {
	// system is laid out first, so that a mount can show part of what it hides.
	system, own view
	path        []string
	command     []string
}

func newBubblewrap(needs installation, o Options) (*bubblewrap, error) {
	b := &bubblewrap{command: o.Bridge, path: append(needs.path, "/usr/local/bin", "/usr/bin", "/bin")}
	b.system.mounts = strings.Fields(systemPaths)
	// A home or a project may lie under /usr, as it often does in a container.
	private := append(slices.Clone(o.Private), os.Getenv("HOME"), o.Dir)
	for _, mount := range b.system.mounts {
		for _, path := range private {
			if path != "" && resolved(path) != resolved(mount) {
				b.system.hide(resolved(path), mount)
			}
		}
	}
	mounts := slices.DeleteFunc(needs.mounts, func(path string) bool {
		under := func(dir string) bool { return within(path, dir) }
		return slices.ContainsFunc(b.system.mounts, under) && !slices.ContainsFunc(b.system.hiddenDirs, under)
	})
	var err error
	b.own, err = newView(mounts, o.Private)
	return b, err
}

func (b *bubblewrap) bridge() []string {
	return slices.Concat([]string{insideBin + filepath.Base(b.command[0])}, b.command[1:])
}

func (b *bubblewrap) commands(f folder) (start, stop []string) {
	start = []string{
		"bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL",
		"--uid", "1000", "--gid", "1000", "--hostname", "agent", "--setenv", "PATH", strings.Join(b.path, ":"),
		"--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
	}
	for _, v := range []view{b.system, b.own} {
		for _, path := range v.mounts {
			start = append(start, "--ro-bind-try", path, path)
		}
		for _, path := range v.hiddenFiles {
			start = append(start, "--ro-bind", os.DevNull, path)
		}
		for _, path := range v.hiddenDirs {
			start = append(start, "--tmpfs", path)
		}
	}
	for _, name := range []string{"passwd", "group", "hosts"} {
		start = append(start, "--ro-bind", filepath.Join(f.given(), name), "/etc/"+name)
	}
	start = append(start, "--bind", f.home(), insideHome, "--ro-bind", f.given(), insideGiven, "--ro-bind", b.command[0], b.bridge()[0], "--chdir", insideHome, "--")
	return append(start, b.bridge()...), nil
}

func (b *bubblewrap) advice() string {
	const docker = "give the agent a Docker image"
	if runtime.GOOS != "linux" {
		return "bubblewrap runs only on Linux, so " + docker
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		return "install bubblewrap (apt install bubblewrap, or dnf install bubblewrap), or " + docker
	}
	return "bubblewrap 0.5 or later must be allowed to make user namespaces (on Ubuntu by an AppArmor profile for bwrap, " +
		"elsewhere by the sysctl user.max_user_namespaces); or " + docker
}

// docker runs an image that holds the agent and a Linux build of pivotmap.
type docker struct {
	image     string
	view      view
	arguments []string
}

func newDocker(image string, mounts []string, o Options) (*docker, error) {
	if runtime.GOOS == "windows" && len(mounts) > 0 {
		return nil, errors.New("mounts keep their paths, which a container cannot do for Windows; copy the files into the image")
	}
	v, err := newView(mounts, o.Private)
	return &docker{image: image, view: v, arguments: o.Bridge[1:]}, err
}

func (d *docker) bridge() []string { return slices.Concat([]string{"pivotmap"}, d.arguments) }

func (d *docker) commands(f folder) (start, stop []string) {
	name := "pivotmap-" + strings.ToLower(rand.Text())
	start = []string{
		"docker", "run", "--rm", "--interactive", "--init", "--name", name, "--pull", "never", "--network", "none", "--log-driver", "none",
		"--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--pids-limit", "1024", "--read-only", "--tmpfs", "/tmp:exec",
		"--mount", bind(f.home(), insideHome), "--mount", bind(f.given(), insideGiven) + ",readonly",
	}
	if uid := os.Getuid(); uid >= 0 {
		start = append(start, "--user", fmt.Sprintf("%d:%d", uid, os.Getgid()))
	}
	for _, path := range d.view.mounts {
		start = append(start, "--mount", bind(path, path)+",readonly")
	}
	for _, path := range d.view.hiddenFiles {
		start = append(start, "--mount", bind("/dev/null", path)+",readonly")
	}
	for _, path := range d.view.hiddenDirs {
		start = append(start, "--mount", "type=tmpfs,"+csvField("target="+path))
	}
	start = append(start, "--entrypoint", d.bridge()[0], d.image)
	// Killing the client does not end its container.
	return append(start, d.arguments...), []string{"docker", "rm", "--force", name}
}

func bind(source, target string) string {
	return "type=bind," + csvField("source="+source) + "," + csvField("target="+target)
}

// csvField quotes a field of --mount, which Docker reads as CSV.
func csvField(text string) string {
	if !strings.ContainsAny(text, ",\"\n") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

func (d *docker) advice() string {
	return "Docker must be running, and the image " + d.image + " must be present, with a Linux build of pivotmap on its PATH"
}
