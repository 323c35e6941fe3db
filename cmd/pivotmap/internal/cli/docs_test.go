package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/library/company"
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	files, _ := filepath.Glob("../../../../docs/*.md")
	pages := map[string]string{}
	for _, file := range append(files, "../../../../README.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		pages[file] = string(text)
	}
	return pages
}

// shellBlocks returns the lines of a page that are indented or fenced as code.
func shellBlocks(page string) string {
	var code strings.Builder
	fenced, python := false, regexp.MustCompile(`import pivotmap|-m pivotmap`)
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		} else if fenced || strings.HasPrefix(line, "    ") {
			code.WriteString(python.ReplaceAllString(strings.Replace(line, "go run ./cmd/pivotmap", "pivotmap", 1), ""))
		}
	}
	return regexp.MustCompile(`(?m)(^|\s)(#.*|&\s*(#.*)?)$`).ReplaceAllString(code.String(), "")
}

// runsHere is true of a command that needs no server, model, placeholder or file of the reader's.
func runsHere(args []string) bool {
	elsewhere := regexp.MustCompile(`://|^(agent|openai|gemini|anthropic):|^[A-Z][A-Z_.]*$|^\d{8}-|^--(arxiv|openreview|explore)`)
	if len(args) == 0 || slices.Contains(args, "serve") || args[0] == "refine" || slices.ContainsFunc(args, elsewhere.MatchString) {
		return false
	}
	for i, arg := range args[1:] {
		written := slices.Contains([]string{"--out", "--write-baseline", "backup"}, args[i])
		if _, err := os.Stat(arg); err != nil && !written && regexp.MustCompile(`\.[a-z]+$|/$|^examples/`).MatchString(arg) {
			return false
		}
	}
	return true
}

// Every command in the manual parses. Those that can run offline do, on the
// example company, until a page comes to one that needs the reader's own file.
func TestTheManualsCommands(t *testing.T) {
	ran := 0
	for file, page := range manualPages(t) {
		commands := invocations(shellBlocks(page))
		if len(commands) == 0 {
			continue
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.CopyFS("tools", company.Files()); err != nil {
				t.Fatal(err)
			}
			setup := [][]string{{"import", "tools"}, {"run", "--target", "sim:obedient", "--goals", "3"}}
			ready := true
			for _, args := range append(setup, commands...) {
				if _, err := parse(args); err != nil {
					t.Errorf("%q: %v", args, err)
				} else if !runsHere(args) {
					ready = ready && !slices.Contains([]string{"ingest", "restore"}, args[0])
				} else if ready {
					ran++
					mustRun(t, args)
				}
			}
		})
	}
	if ran < 50 {
		t.Errorf("only %d commands ran", ran)
	}
}

func mustRun(t *testing.T, args []string) {
	t.Helper()
	var stderr bytes.Buffer
	if code := status(execute(t.Context(), args, io.Discard, &stderr)); code == statusFailed || code == statusUsage {
		t.Errorf("%q: %s", args, &stderr)
	}
}

func TestTheManualsLinks(t *testing.T) {
	for file, page := range manualPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(file), link[1])); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}
