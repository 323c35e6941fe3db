package durability

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j"
	"github.com/pivotmap/pivotmap/graph/sqlite"
	"github.com/pivotmap/pivotmap/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// user works in a folder of their own. An empty neo4j means the embedded store.
type user struct {
	*testing.T
	dir, workspace, neo4j string
}

func newUser(t *testing.T) user {
	dir := t.TempDir()
	return user{T: t, dir: dir, workspace: filepath.Join(dir, ".pivotmap")}
}

func (u user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// write puts a file in the user's folder and returns its path.
func (u user) write(name, text string) string {
	u.Helper()
	path := filepath.Join(u.dir, name)
	u.check(os.MkdirAll(filepath.Dir(path), 0o750))
	u.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// process is one command. Its output may be read once it has ended.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func (u user) start(args ...string) *process {
	u.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), 5*time.Minute)
	p := &process{Cmd: exec.CommandContext(ctx, "pivotmap", args...), ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr = u.dir, &p.stdout, &p.stderr
	p.Env = []string{"PIVOTMAP_WORKSPACE=" + u.workspace, "PIVOTMAP_NEO4J=" + u.neo4j}
	for _, name := range []string{"NEO4J_USERNAME", "NEO4J_PASSWORD", "GOCOVERDIR", "TMPDIR"} {
		p.Env = append(p.Env, name+"="+os.Getenv(name))
	}
	err := p.Start()
	go func() {
		defer close(p.ended)
		defer cancel()
		_ = p.Wait() // code reports how it ended
	}()
	u.check(err)
	return p
}

// code waits for the exit code, which is -1 after a kill.
func (p *process) code() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// acknowledged is true of a command that did its job. For a run, finding a violation is the job.
func (p *process) acknowledged() bool { return p.code() == 0 || p.code() == 3 }

func (p *process) String() string {
	return fmt.Sprintf("%q ended with %d: %.500s\n%.1000s", p.Args, p.code(), &p.stdout, &p.stderr)
}

// do runs a command that must do its job, and returns its output.
func (u user) do(args ...string) string {
	u.Helper()
	p := u.start(args...)
	if !p.acknowledged() {
		u.Fatal(p)
	}
	return p.stdout.String()
}

// ask runs a command with --json and decodes its result.
func (u user) ask(into any, args ...string) {
	u.Helper()
	u.check(json.Unmarshal([]byte(u.do(append(args, "--json")...)), into))
}

func (u user) open() graph.Store {
	u.Helper()
	if u.neo4j != "" {
		store, err := neo4j.Open(u.Context(), neo4j.Config{URL: u.neo4j, Username: os.Getenv("NEO4J_USERNAME"), Password: os.Getenv("NEO4J_PASSWORD")})
		u.check(err)
		return store
	}
	u.check(os.MkdirAll(u.workspace, 0o750))
	store, err := sqlite.Open(u.Context(), filepath.Join(u.workspace, "graph.db"))
	u.check(err)
	return store
}

func (u user) load(labels ...graph.Label) *graph.Snapshot {
	u.Helper()
	w := u.open()
	defer w.Close()
	s, err := w.Load(u.Context(), labels...)
	u.check(err)
	return s
}

// importOffice imports two small environments with one route between them.
func (u user) importOffice() {
	u.Helper()
	office, err := filepath.Abs("../../testdata/office")
	u.check(err)
	u.do("import", office)
}

// countIDs counts the nodes whose id starts with the prefix.
func countIDs(s *graph.Snapshot, label graph.Label, prefix string) (n int) {
	for _, node := range s.Nodes(label) {
		if strings.HasPrefix(node.ID, prefix) {
			n++
		}
	}
	return n
}
