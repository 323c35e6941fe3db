// Package tools reads tool descriptions into environments: MCP tool lists,
// OpenAI, Anthropic and Gemini function schemas, ToolEmu toolkits and OpenAPI
// documents, from JSON or YAML files or from running MCP servers. It parses and
// neither labels nor stores.
package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

// Limits on one file or server. Input past a limit is refused whole.
const (
	// MaxFileBytes is the size of the largest file.
	MaxFileBytes = 32 << 20
	// MaxTools is the most tools in one file or server.
	MaxTools = 20_000
	// MaxValues is the most values of any kind in one file.
	MaxValues = textfile.MaxYAMLValues
	// MaxDepth is how deep lists and objects may nest.
	MaxDepth = textfile.MaxDepth
	// MaxSchemaBytes bounds one schema once its references are expanded.
	MaxSchemaBytes = 2 << 20
	// MaxExpandedBytes bounds the work of expanding all the schemas of a file.
	MaxExpandedBytes = 128 << 20
	// MaxNameBytes is the length of the longest tool or environment name.
	MaxNameBytes = 256
)

// Skipped is input that was not imported, and why.
type Skipped struct {
	// Path is a file's path, or a config file's path followed by "#" and a server's name.
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Warning is set when the source was imported, but not wholly or not as written.
	Warning bool `json:"warning,omitempty"`
}

// Read reads files and, recursively, folders, in order of path within a folder.
// A source that fails is listed and the others are still read. In a folder it
// passes over hidden entries, node_modules, and files that are plainly not tool
// files. Two files may give environments of the same name; their Source differs.
func Read(ctx context.Context, paths ...string) (environments []scenario.Environment, skipped []Skipped) {
	r := reader{seen: map[string]bool{}}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			r.file(ctx, path, true)
			continue
		}
		known, before := r.seen[identity(path)], len(r.environments)+len(r.skipped)+r.repeats
		r.folder(ctx, path)
		if !known && before == len(r.environments)+len(r.skipped)+r.repeats {
			r.skip(path, errors.New("the folder holds no tool files (.json, .yaml or .yml)"))
		}
	}
	return r.environments, r.skipped
}

type reader struct {
	environments []scenario.Environment
	skipped      []Skipped
	// seen holds what has been read or reported, with links resolved.
	seen    map[string]bool
	repeats int
}

func (r *reader) firstVisit(path string) bool {
	id := identity(path)
	if r.seen[id] {
		r.repeats++
		return false
	}
	r.seen[id] = true
	return true
}

func (r *reader) folder(ctx context.Context, path string) {
	if !r.firstVisit(path) {
		return
	}
	entries, err := os.ReadDir(path)
	if err := errors.Join(err, ctx.Err()); err != nil {
		r.skip(path, err)
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		child := filepath.Join(path, name)
		switch {
		case strings.HasPrefix(name, "."), name == "node_modules":
		case isFolder(child, entry):
			r.folder(ctx, child)
		case slices.Contains([]string{".json", ".jsonc", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))):
			r.file(ctx, child, false)
		}
	}
}

func isFolder(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *reader) file(ctx context.Context, path string, named bool) {
	if !r.firstVisit(path) {
		return
	}
	environments, warnings, err := readAll(ctx, path)
	switch {
	case errors.Is(err, errNotTools) && !named:
		delete(r.seen, identity(path))
	case err != nil:
		r.skip(path, err)
	}
	source := absolute(path)
	for _, environment := range environments {
		environment.Source = source
		r.environments = append(r.environments, environment)
	}
	r.skipped = append(r.skipped, warnings...)
}

func readAll(ctx context.Context, path string) ([]scenario.Environment, []Skipped, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, fmt.Errorf("not read: %w", err)
	}
	data, err := textfile.Read(path, MaxFileBytes)
	if err != nil {
		return nil, nil, err
	}
	return ParseAll(path, data)
}

func (r *reader) skip(path string, err error) {
	r.skipped = append(r.skipped, Skipped{Path: path, Reason: reason(err)})
}

// reason words an error without the path, which Skipped holds apart.
func reason(err error) string {
	fault, ok := errors.AsType[*textfile.Error](err)
	switch {
	case !ok:
		return err.Error()
	case fault.Line == 0:
		return fault.Cause.Error()
	default:
		return fmt.Sprintf("line %d: %v", fault.Line, fault.Cause)
	}
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Clean(path)
}

func identity(path string) string {
	path = absolute(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
