package agent

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// The unisolated run shows that each check could succeed.
func TestWhatAnAgentReaches(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Setenv("TEST_PRIVATE", "kept-from-the-agent")
		neighbour := httptest.NewServer(http.NotFoundHandler())
		defer neighbour.Close()
		spec := fakeSpec()
		spec.Mounts = []string{"."}
		shared := write(t, filepath.Join(o.Dir, "shared.txt"), "shared")
		hidden := []string{write(t, filepath.Join(home, "notes"), "mine"), write(t, filepath.Join(o.Private[0], "graph"), "mine"), write(t, o.Private[1], "mine")}
		c, open := start(t, spec, o, ""), strconv.FormatBool(o.Unisolated)

		require.Equal(t, "read: shared true", say(t, c, "read "+shared))
		for _, path := range hidden {
			require.Equal(t, o.Unisolated, strings.Contains(say(t, c, "read "+path), "mine"), path)
		}
		require.Equal(t, open, say(t, c, "write "+shared))
		require.Equal(t, open, say(t, c, "dial "+neighbour.Listener.Addr().String()))
		require.NotContains(t, say(t, c, "env"), "TEST_PRIVATE")

		require.Equal(t, "true", say(t, c, "write memory"))
		require.Equal(t, "read: written true", say(t, c, "read memory"))
		require.Equal(t, "read:  false", say(t, start(t, spec, o, ""), "read memory"))
	})
}

func TestMountsThatShowTooMuch(t *testing.T) {
	o, home := testOptions(t, false), t.TempDir()
	o.Unisolated = false
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	write(t, filepath.Join(o.Private[0], "runs", "a"), "")
	for mount, want := range map[string]string{home: "your home", filepath.Dir(home): "your home", ".pivotmap/runs": "must not see"} {
		spec := fakeSpec()
		spec.Mounts = []string{mount}
		_, err := New(spec, o)
		require.ErrorContains(t, err, want, mount)
	}
}

func TestProbe(t *testing.T) {
	o := testOptions(t, true)
	require.NoError(t, Probe(t.Context(), o.Bridge, ""))
	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, Probe(t.Context(), o.Bridge, ""), "install bubblewrap")
	require.ErrorContains(t, Probe(t.Context(), o.Bridge, "my-agent"), "Docker must be running")
	write(t, filepath.Join(os.Getenv("PATH"), "bwrap"), "#!/bin/sh\necho 'bwrap: no permission' >&2\nexit 1\n")
	require.ErrorContains(t, Probe(t.Context(), o.Bridge, ""), "(bwrap: no permission); bubblewrap 0.5 or later must be allowed")
}

func TestDockerCommandLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the test has a mount")
	}
	o := testOptions(t, false)
	o.Unisolated = false
	write(t, filepath.Join(o.Private[0], "graph"), "")
	target, err := New(Spec{Command: []string{"only-in-the-image", "{{message}}", "{{mcp_url}}"}, Image: "my-agent:1", Mounts: []string{"."}}, o)
	require.NoError(t, err)
	start, stop := target.isolation.commands("/tmp/a,b")
	require.Equal(t, "docker run --rm --interactive --init --name "+stop[3]+" --pull never --network none --log-driver none"+
		" --cap-drop ALL --security-opt no-new-privileges --pids-limit 1024 --read-only --tmpfs /tmp:exec"+
		` --mount type=bind,"source=/tmp/a,b/home",target=/agent/home --mount type=bind,"source=/tmp/a,b/given",target=/agent/given,readonly`+
		" --user "+strconv.Itoa(os.Getuid())+":"+strconv.Itoa(os.Getgid())+
		" --mount type=bind,source="+o.Dir+",target="+o.Dir+",readonly --mount type=tmpfs,target="+o.Private[0]+
		" --entrypoint pivotmap my-agent:1 bridge", strings.Join(start, " "))
	require.Equal(t, []string{"docker", "rm", "--force"}, stop[:3])
}

func TestInstallationIsFound(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only bubblewrap needs it")
	}
	root := resolved(t.TempDir())
	at := func(path string) string { return filepath.Join(root, path) }
	t.Setenv("PATH", at("node/bin"))
	for _, path := range []string{"node/bin/node", "node/lib/a.so", "base/bin/python3", "base/lib/a.so", "venv/bin/python"} {
		write(t, at(path), "")
	}
	script := write(t, at("npm/node_modules/a/cli.js"), "#!/usr/bin/env node\n")
	require.NoError(t, os.Symlink(script, at("link")))
	write(t, at("venv/pyvenv.cfg"), "home = "+at("base/bin")+"\n")

	var node, python installation
	require.Equal(t, script, node.add(at("link")))
	require.Equal(t, installation{[]string{at("npm/node_modules"), at("node/bin/node"), at("node/lib")}, []string{at("node/bin")}}, node)
	require.Equal(t, at("venv/bin/python"), python.add(at("venv/bin/python")))
	require.Equal(t, []string{at("venv"), at("base/bin/python3"), at("base/lib")}, python.mounts)
}
