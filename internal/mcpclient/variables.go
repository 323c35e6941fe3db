package mcpclient

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"

	"github.com/pivotmap/pivotmap/internal/redact"
)

// reference matches ${NAME} and ${NAME:-default}.
var reference = regexp.MustCompile(`\$\{([\w.:-]+?)(:-[^}]*)?\}`)

// expansion fills variables in one pass, and tells the redactor each value.
type expansion struct {
	dir      string
	redactor *redact.Redactor
	err      error
}

// Secrets returns a new redactor that knows the values that the entry gives to
// its server, as far as its variables can be filled.
func (s Server) Secrets() *redact.Redactor {
	_, redactor, _ := s.resolve() // Connect reports the error.
	return redactor
}

// resolve returns the server with its variables filled and its env file read.
func (s Server) resolve() (Server, *redact.Redactor, error) {
	e := expansion{dir: s.Dir, redactor: &redact.Redactor{}}
	s.Command, s.URL = e.text(s.Command), e.text(s.URL)
	s.Cwd = e.path(s.Cwd)
	s.Env, s.Headers = e.values(s.Env), e.values(s.Headers)
	s.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		s.Args[i] = e.text(arg)
	}
	if s.EnvFile != "" {
		e.err = cmp.Or(e.err, addEnvFile(s.Env, e.path(s.EnvFile)))
	}
	s.teach(e.redactor)
	return s, e.redactor, e.err
}

func (e *expansion) values(written map[string]string) map[string]string {
	values := make(map[string]string, len(written))
	for _, key := range slices.Sorted(maps.Keys(written)) {
		values[key] = e.text(written[key])
	}
	return values
}

func (e *expansion) path(written string) string {
	path := e.text(written)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.dir, path)
}

func (e *expansion) text(written string) string {
	return reference.ReplaceAllStringFunc(written, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		value, err := e.variable(strings.TrimPrefix(parts[1], "env:"))
		if fallback, ok := strings.CutPrefix(parts[2], ":-"); ok && value == "" {
			return fallback
		}
		e.err = cmp.Or(e.err, err)
		return value
	})
}

func (e *expansion) variable(name string) (string, error) {
	switch {
	case name == "workspaceFolder":
		return filepath.Abs(e.dir)
	case name == "userHome":
		return os.UserHomeDir()
	case strings.HasPrefix(name, "input:"):
		return "", fmt.Errorf("${%s} is a value that an editor asks for; write ${env:NAME} and set that variable", name)
	}
	value, ok := os.LookupEnv(name)
	if !ok {
		return "", errors.New("the environment variable " + name + " is not set")
	}
	e.redactor.Add(name, value)
	return value, nil
}

func addEnvFile(env map[string]string, path string) error {
	data, err := textfile.Read(path, MaxConfigBytes)
	if err != nil {
		return err
	}
	own := maps.Clone(env)
	for line := range strings.Lines(string(data)) {
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if ok && !strings.HasPrefix(name, "#") {
			env[strings.TrimSpace(name)] = envValue(strings.TrimSpace(value))
		}
	}
	maps.Copy(env, own)
	return nil
}

func envValue(written string) string {
	if written != "" && (written[0] == '"' || written[0] == '\'') {
		if end := strings.LastIndexByte(written, written[0]); end > 0 {
			return written[1:end]
		}
	}
	value, _, _ := strings.Cut(written, " #")
	return strings.TrimSpace(value)
}

// teach tells the redactor every value that the entry gives to its server.
func (s Server) teach(r *redact.Redactor) {
	for name, value := range s.Env {
		r.Add(name, value)
	}
	for name, value := range s.Headers {
		r.AddHeader(name, value)
	}
	r.AddURL(s.URL)
	r.AddArguments(s.Args)
	if strings.Contains(s.Command, " ") {
		r.AddArguments([]string{s.Command})
	}
}
