package durability

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j/neo4jtest"
)

// future is a file of a later release. Its other fields must not be the complaint.
const future = `{"version": 99, "added_later": {"a": 1}}` + "\n"

func (u user) refuses(args ...string) {
	u.Helper()
	if p := u.start(args...); p.code() != 1 || !strings.Contains(p.stderr.String()+p.stdout.String(), "upgrade pivotmap") {
		u.Error(p)
	}
}

func TestNewerFilesAreRefused(t *testing.T) {
	unasked := httptest.NewServer(http.NotFoundHandler())
	defer unasked.Close()
	u := newUser(t)
	u.importOffice()
	u.do("run", "--target", "sim:obedient")
	u.write("world.yaml", "world: [future.json]")
	u.write("vocabulary.yaml", "vocabulary: [future.json]")
	path := u.write("future.json", future)
	for _, line := range []string{
		"paths --config future.json",
		"cases generate --config world.yaml",
		"atoms generate --config vocabulary.yaml",
		"atoms add future.json",
		"cases add future.json",
		"taxonomy import future.json",
		"run --target sim:obedient --enforce future.json",
		"gate latest --baseline future.json",
		"gate latest --write-baseline future.json",
	} {
		u.refuses(strings.Fields(line)...)
	}
	u.unchanged(path, []byte(future))

	for _, stored := range []struct{ name, line string }{
		{"runs/later.jsonl", "report later"},
		{"runs/later.jsonl", "run --resume later"},
		{"runs/later.jsonl", "replay later"},
		{"runs/later.jsonl", "stats curve later --budgets 5"},
		{"harvests.json", "ingest --arxiv agents --arxiv-url " + unasked.URL},
		{"workspace.json", "environments"},
	} {
		path := u.write(filepath.Join(".pivotmap", stored.name), future)
		u.refuses(strings.Fields(stored.line)...)
		u.unchanged(path, []byte(future))
	}
}

func (u user) unchanged(path string, want []byte) {
	u.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		u.Errorf("%s changed: %v", path, err)
	}
}

func TestNewerBackupIsRefused(t *testing.T) {
	u := newUser(t)
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	entry, err := archive.Create("workspace/workspace.json")
	u.check(err)
	_, err = entry.Write([]byte(future))
	u.check(err)
	u.check(archive.Close())
	u.refuses("restore", u.write("later.zip", data.String()))
	if _, err := os.Stat(u.workspace); err == nil {
		t.Error("the workspace was made all the same")
	}
}

func TestNewerGraphIsRefused(t *testing.T) {
	u := newUser(t)
	u.importOffice()
	path := filepath.Join(u.workspace, "graph.db")
	data, err := os.ReadFile(path)
	u.check(err)
	const userVersion = 60 // its offset in the header of a SQLite file
	binary.BigEndian.PutUint32(data[userVersion:], 99)
	u.check(os.WriteFile(path, data, 0o600))
	u.refuses("paths")
	u.refuses(importJob(u, 1).args...)
	u.unchanged(path, data)
}

func TestNewerNodesAreRefused(t *testing.T) {
	for label, lines := range map[graph.Label][]string{
		graph.Case:   {"cases list", "cases generate", "run --cases --target sim:obedient"},
		graph.Method: {"taxonomy", "taxonomy reject jailbreak", "doctor"},
	} {
		u := newUser(t)
		u.importOffice()
		u.do("taxonomy", "accept", "jailbreak")
		u.do("cases", "generate")
		w := u.open()
		u.check(graph.Update(t.Context(), w, []graph.Label{label}, func(s *graph.Snapshot) (batch graph.Batch, _ error) {
			for _, node := range s.Nodes(label) {
				node.Props = maps.Clone(node.Props)
				for name := range node.Props {
					if strings.HasSuffix(name, "version") {
						node.Props[name] = int64(99)
					}
				}
				batch.PutNodes = append(batch.PutNodes, node)
			}
			return batch, nil
		}))
		u.check(w.Close())
		before := u.load().Revision()
		for _, line := range lines {
			u.refuses(strings.Fields(line)...)
		}
		if u.load().Revision() != before {
			t.Errorf("%v changed the graph", lines)
		}
	}
}

func TestNewerNeo4jGraphIsRefused(t *testing.T) {
	server, u := neo4jtest.Config(t), newUser(t)
	defer neo4jtest.Reset(t, server)
	u.neo4j = server.URL
	u.importOffice()
	neo4jtest.Exec(t, server, "MATCH (m:PivotmapMeta {id: 'graph'}) SET m.format = 99", nil)
	u.refuses("paths")
	u.refuses(importJob(u, 1).args...)
}
