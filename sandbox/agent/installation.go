package agent

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// installation is what programs need of this machine besides its system folders.
type installation struct {
	mounts []string
	// path lists the folders of their interpreters.
	path []string
}

// add takes in a program with its packages and its interpreter, and returns the path to run it by.
func (in *installation) add(program string) string {
	program = in.addFile(program)
	if name := interpreter(program); name != "" {
		if found, err := exec.LookPath(name); err == nil {
			in.path = append(in.path, filepath.Dir(in.addFile(found)))
		}
	}
	return program
}

func (in *installation) addFile(path string) string {
	// Python finds its virtual environment from the link by which it was started.
	if prefix := filepath.Dir(filepath.Dir(path)); exists(prefix, "pyvenv.cfg") {
		in.mounts = append(in.mounts, prefix)
		in.addBasePython(prefix)
		return path
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil && target != path {
		return in.addFile(target)
	}
	prefix := filepath.Dir(filepath.Dir(path))
	switch before, _, inModules := strings.Cut(path, "/node_modules/"); {
	case inModules:
		in.mounts = append(in.mounts, before+"/node_modules")
	case isRuntime(path) && exists(prefix, "lib"):
		in.mounts = append(in.mounts, path, filepath.Join(prefix, "lib"))
	default:
		in.mounts = append(in.mounts, path)
	}
	return path
}

// addBasePython adds the Python that a virtual environment was made from.
func (in *installation) addBasePython(venv string) {
	settings, _ := os.ReadFile(filepath.Join(venv, "pyvenv.cfg")) // Without it the agent fails, and says why.
	for line := range strings.Lines(string(settings)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "home" {
			bin := strings.TrimSpace(value)
			pythons, _ := filepath.Glob(filepath.Join(bin, "python*"))
			in.mounts = append(in.mounts, pythons...)
			if exists(filepath.Dir(bin), "lib") {
				in.mounts = append(in.mounts, filepath.Join(filepath.Dir(bin), "lib"))
			}
		}
	}
}

func isRuntime(path string) bool {
	return slices.Contains([]string{"node", "python"}, strings.TrimRight(filepath.Base(path), "0123456789."))
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// interpreter returns the program that a script's first line names, or "".
func interpreter(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	for _, word := range strings.Fields(line) {
		if isScript && filepath.Base(word) != "env" && word[0] != '-' {
			return word
		}
	}
	return ""
}
