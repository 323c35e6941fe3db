package pivotmap_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/pivotmap/pivotmap/"

// layers lists folders from the bottom up. A package imports only from its own
// folder's tree and from those before it. Other internal packages sit at "internal".
var layers = []string{
	"internal/words", "internal/textfile", "internal/table", "internal/testenv", "internal/redact", "schemas", "internal/llm", "internal/mcpclient",
	"scenario", "label", "graph", "retrieval", "taxonomy", "queries", "ingest", "journal",
	"planner", "sandbox", "library", "stats", "internal", "internal/cli", "cmd", "examples", "external",
}

// confined gives the only folders that may import a package or module.
var confined = map[string][]string{
	"github.com/neo4j/":  {"graph/neo4j", "internal/neo4jtest"},
	module + "planner":   {"planner", "internal", "examples"},
	module + "graph/sql": {"internal"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func layerOf(path string) int {
	best := -1
	for i, folder := range layers {
		if within(path, folder) && (best < 0 || len(folder) > len(layers[best])) {
			best = i
		}
	}
	return best
}

func checkImport(t *testing.T, file, imported string) {
	if local, ours := strings.CutPrefix(imported, module); ours && layerOf(local) > layerOf(file) {
		t.Errorf("%s imports %s, which lies above it", file, local)
	}
	for prefix, folders := range confined {
		if strings.HasPrefix(imported, prefix) && !slices.ContainsFunc(folders, func(f string) bool { return within(file, f) }) {
			t.Errorf("%s imports %s, which only %v may", file, imported, folders)
		}
	}
}

func TestImportDirections(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		path = filepath.ToSlash(path)
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || path[0] == '.' {
			return err
		}
		if layerOf(path) < 0 {
			t.Errorf("%s lies in no layer", path)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			checkImport(t, path, imported)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
