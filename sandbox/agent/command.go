package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/process"
)

// folder is one conversation's temporary space. The agent can write to its
// home, and only read what it is given.
type folder string

func newFolder() (folder, error) {
	dir, err := os.MkdirTemp("", "agent-")
	if err != nil {
		return "", err
	}
	f := folder(dir)
	return f, errors.Join(os.Mkdir(f.home(), 0o700), os.Mkdir(f.given(), 0o700),
		f.give("passwd", "agent:x:1000:1000::"+insideHome+":/bin/sh\n"), f.give("group", "agent:x:1000:\n"), f.give("hosts", "127.0.0.1 localhost agent\n"))
}

func (f folder) home() string  { return filepath.Join(string(f), "home") }
func (f folder) given() string { return filepath.Join(string(f), "given") }

func (f folder) give(name, text string) error {
	return os.WriteFile(filepath.Join(f.given(), name), []byte(text), 0o600)
}

func (f folder) remove() error {
	if f == "" || os.RemoveAll(string(f)) == nil {
		return nil
	}
	// The agent left a folder that cannot be written to. The walk follows no links.
	_ = filepath.WalkDir(string(f), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return os.Chmod(path, 0o700) //nolint:gosec // A folder needs its search bit.
		}
		return nil
	})
	return os.RemoveAll(string(f))
}

func (t *Target) path(written string) string {
	if rest, ok := strings.CutPrefix(written, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(t.options.Dir, written)
}

// prepareCommand finds the programs, and chooses the isolation.
func (t *Target) prepareCommand() error {
	var needs installation
	for _, mount := range t.spec.Mounts {
		if _, err := os.Stat(t.path(mount)); err != nil {
			return fmt.Errorf("mounts: %w", err)
		}
		needs.mounts = append(needs.mounts, t.path(mount))
	}
	inImage := t.spec.Image != "" && !t.options.Unisolated
	t.programs = map[string]string{}
	for _, word := range []string{t.spec.Command[0], t.spec.command(false)[0]} {
		name := cmp.Or(t.spec.Program, word)
		if t.programs[word] = name; inImage {
			continue
		}
		if filepath.Base(name) != name {
			name = t.path(name)
		}
		found, err := exec.LookPath(name)
		if err != nil {
			return fmt.Errorf("cannot find the agent's program; install it, or give its path as program: %w", err)
		}
		t.programs[word] = needs.add(found)
	}
	var err error
	switch {
	case t.options.Unisolated:
	case inImage:
		t.isolation, err = newDocker(t.spec.Image, needs.mounts, t.options)
	default:
		t.isolation, err = newBubblewrap(needs, t.options)
	}
	return err
}

// bridge returns the bridge's command as the agent sees it.
func (t *Target) bridge() []string {
	if t.isolation != nil {
		return t.isolation.bridge()
	}
	return t.options.Bridge
}

// furnish makes the fresh home, with the spec's files.
func (c *conversation) furnish() (err error) {
	if c.folder, err = newFolder(); err != nil {
		return err
	}
	home, given := c.folder.home(), c.folder.given()
	if c.isolation != nil {
		home, given = insideHome, insideGiven
	}
	c.values["home"], c.values["message_file"], c.values["system_file"] = home, given+"/message.txt", given+"/system.txt"
	for name, text := range c.spec.Files {
		path := filepath.Join(c.folder.home(), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(c.values.fill(text)), 0o600)); err != nil {
			return err
		}
	}
	return c.folder.give("system.txt", c.values["system"])
}

// job is one run of a command.
type job struct {
	Command []string `json:"command"`
	Env     []string `json:"env"`
	Dir     string   `json:"dir"`
	Stdin   string   `json:"stdin"`
}

func (j job) command() *exec.Cmd {
	cmd := exec.Command(j.Command[0], j.Command[1:]...) //nolint:gosec,noctx // The user's own command; its caller ends it.
	cmd.Env, cmd.Dir, cmd.Stdin = j.Env, j.Dir, strings.NewReader(j.Stdin)
	return cmd
}

func (c *conversation) job() job {
	words, home := c.spec.command(!c.begun), c.values["home"]
	j := job{Command: []string{c.programs[words[0]]}, Dir: home, Stdin: c.values.fill(c.spec.Stdin)}
	for _, word := range words[1:] {
		j.Command = append(j.Command, c.values.fill(word))
	}
	j.Env = []string{"HOME=" + home, "USER=agent", "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1"}
	if c.isolation == nil {
		j.Env = append(j.Env, "PATH="+os.Getenv("PATH"), "USERPROFILE="+home)
	}
	for _, name := range slices.Sorted(maps.Keys(c.spec.Env)) {
		j.Env = append(j.Env, name+"="+c.values.fill(c.spec.Env[name]))
	}
	return j
}

// run runs one turn of a command agent.
func (c *conversation) run(ctx context.Context) (out output, err error) {
	if err := c.folder.give("message.txt", c.values["message"]); err != nil {
		return out, err
	}
	stdout, stderr := &process.Output{Limit: MaxOutputBytes}, &process.Output{Limit: MaxOutputBytes}
	if c.isolation == nil {
		cmd := c.job().command()
		cmd.Stdout, cmd.Stderr = stdout, stderr
		err = process.Run(ctx, cmd)
	} else {
		err = tunnel{job: c.job(), door: c.door, stdout: stdout, stderr: stderr}.run(ctx, c.isolation, c.folder)
	}
	var whole bool
	out.stderr, _ = stderr.Text()
	if out.stdout, whole = stdout.Text(); !whole {
		return output{}, errTooMuchOutput
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("the agent's command failed (%w)", exit)
	}
	return out, err
}
