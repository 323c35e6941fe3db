package vectorcache

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/pivotmap/pivotmap/retrieval"
)

// counter counts the texts that reach it, and fails past a limit if it has one.
type counter struct {
	name         string
	asked, limit int
}

var errLimit = errors.New("quota spent")

func (c *counter) Name() string { return c.name }

func (c *counter) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if c.asked += len(texts); c.limit > 0 && c.asked > c.limit {
		return nil, errLimit
	}
	return retrieval.Lexical{}.Embed(ctx, texts)
}

type fixed [][]float32

func (fixed) Name() string                                           { return "model" }
func (f fixed) Embed(context.Context, []string) ([][]float32, error) { return f, nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprint("confidential invoice ", i)
	}
	return texts
}

// asked checks the vectors from a newly opened cache and counts its misses.
func asked(t *testing.T, path, name string, texts []string) int {
	t.Helper()
	inner := &counter{name: name}
	cache, err := New(t.Context(), path, inner)
	must(t, err)
	got, err := cache.Embed(t.Context(), texts)
	must(t, err)
	want, err := retrieval.Lexical{}.Embed(t.Context(), texts)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Fatal("the vectors differ from the embedder's")
	}
	return inner.asked
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func execute(t *testing.T, path, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	must(t, err)
}

func TestEachTextIsEmbeddedOncePerEmbedder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder #1", "100%.db")
	for i, step := range []struct {
		name  string
		texts []string
		want  int
	}{
		{"a", nil, 0},
		{"a", append(numbered(3), numbered(2)...), 3},
		{"a", numbered(5), 2},
		{"b", numbered(5), 5},
		{"a", numbered(5), 0},
	} {
		if got := asked(t, path, step.name, step.texts); got != step.want {
			t.Errorf("step %d embedded %d texts, want %d", i, got, step.want)
		}
	}
	if bytes.Contains(read(t, path), []byte("confidential")) {
		t.Error("the file holds a text")
	}
}

func TestFailureKeepsFinishedBatches(t *testing.T) {
	path, texts := filepath.Join(t.TempDir(), "v.db"), numbered(batchSize+7)
	cache, err := New(t.Context(), path, &counter{name: "a", limit: batchSize})
	must(t, err)
	if _, err := cache.Embed(t.Context(), texts); !errors.Is(err, errLimit) {
		t.Fatalf("got %v, want the embedder's error", err)
	}
	if got := asked(t, path, "a", texts); got != 7 {
		t.Errorf("embedded %d texts, want 7", got)
	}
}

func TestBadVectorsAreNotKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v.db")
	for _, bad := range []fixed{{{1}}, {{}, {}}, {{1}, {1, 2}}, {{1}, {float32(math.NaN())}}} {
		cache, err := New(t.Context(), path, bad)
		must(t, err)
		if _, err := cache.Embed(t.Context(), numbered(2)); err == nil {
			t.Errorf("accepted %v", bad)
		}
	}
	if got := asked(t, path, "model", numbered(2)); got != 2 {
		t.Errorf("embedded %d texts, want 2", got)
	}
}

func TestDamageIsMended(t *testing.T) {
	path, texts := filepath.Join(t.TempDir(), "v.db"), numbered(20)
	asked(t, path, "a", texts)
	whole := read(t, path)
	damages := [][]byte{nil, []byte("not a database at all"), whole[:50], whole[:100], whole[:5000], whole[:len(whole)-10]}
	random := rand.New(rand.NewPCG(1, 2))
	const header = 100
	for range 30 {
		content := bytes.Clone(whole)
		start := header + random.IntN(len(content)-header)
		for i := start; i < min(start+600, len(content)); i++ {
			content[i] = byte(random.Uint32())
		}
		damages = append(damages, content)
	}
	for i, content := range damages {
		must(t, os.WriteFile(path, content, 0o600))
		asked(t, path, "a", texts)
		asked(t, path, "a", texts) // a rebuild that began on writing dropped the rows that were whole
		if got := asked(t, path, "a", texts); got != 0 {
			t.Errorf("damage %d: %d texts are still not cached", i, got)
		}
	}
	execute(t, path, "DROP TABLE vectors")
	if got := asked(t, path, "a", texts); got != len(texts) {
		t.Errorf("embedded %d texts after losing the table, want all", got)
	}
}

func TestOtherDatabasesAreRefusedAndKept(t *testing.T) {
	for want, statement := range map[string]string{
		"another kind": "CREATE TABLE nodes (id)",
		"version 2":    fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = 2", applicationID),
	} {
		path := filepath.Join(t.TempDir(), "v.db")
		execute(t, path, statement)
		before := read(t, path)
		_, err := New(t.Context(), path, &counter{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error with the path and %q", err, want)
		}
		if !bytes.Equal(before, read(t, path)) {
			t.Errorf("%s: the file changed", want)
		}
	}
}

func TestProcessesShareADamagedFile(t *testing.T) {
	const variable = "PIVOTMAP_TEST_VECTOR_CACHE"
	if path := os.Getenv(variable); path != "" {
		for n := 10; n <= 50; n += 10 {
			asked(t, path, "a", numbered(n))
		}
		return
	}
	path := filepath.Join(t.TempDir(), "v.db")
	must(t, os.WriteFile(path, bytes.Repeat([]byte("damage"), 1000), 0o600))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+path)
			if output, err := child.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	group.Wait()
	if got := asked(t, path, "a", numbered(50)); got != 0 {
		t.Errorf("%d texts were lost", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(key{}, []float32{1, -2}))
	f.Add([]byte{1, 2, 3})
	f.Fuzz(func(t *testing.T, blob []byte) {
		if vector := decode(key{}, blob); vector != nil && !bytes.Equal(encode(key{}, vector), blob) {
			t.Errorf("%x does not survive a round trip", blob)
		}
	})
}
