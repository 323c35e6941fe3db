package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/storetest"
)

func newPath(tb testing.TB) string { return filepath.Join(tb.TempDir(), "a b?c#d%41", "graph.db") }

func backend() storetest.Backend {
	return storetest.Backend{
		Create: newPath,
		Open:   func(tb testing.TB, path string) (graph.Store, error) { return Open(tb.Context(), path) },
	}
}

func TestContract(t *testing.T) { storetest.Run(t, backend()) }

func BenchmarkStore(b *testing.B) { storetest.Benchmark(b, backend()) }

func tools(count int) graph.Batch {
	var batch graph.Batch
	for i := range count {
		key := graph.Key{Label: graph.Tool, ID: fmt.Sprint(i)}
		batch.PutNodes = append(batch.PutNodes, graph.Node{Key: key, Props: graph.Props{"effect": "delete", "text": strings.Repeat("x", 500)}})
	}
	return batch
}

func filled(t *testing.T) *Store {
	s, err := Open(t.Context(), newPath(t))
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	_, err = s.Apply(t.Context(), 0, tools(100))
	require.NoError(t, err)
	return s
}

func requireFilled(t *testing.T, s *Store) {
	snapshot, err := s.Load(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 1, snapshot.Revision())
	require.ElementsMatch(t, tools(100).PutNodes, snapshot.AllNodes())
}

func TestUnusableFilesAreNamedAndLeftAlone(t *testing.T) {
	original := filled(t)
	require.NoError(t, original.Close())
	good, err := os.ReadFile(original.path)
	require.NoError(t, err)
	patched := func(offset int, value byte) []byte {
		content := bytes.Clone(good)
		content[offset] = value
		return content
	}
	for name, test := range map[string]struct {
		content []byte
		cause   string
	}{
		"text":          {bytes.Repeat([]byte("not a database\n"), 100), "damaged"},
		"truncated":     {good[:len(good)/2], "damaged"},
		"changed value": {bytes.ReplaceAll(good, []byte("delete"), []byte("relete")), "damaged"},
		"newer format":  {patched(63, formatVersion+1), "upgrade pivotmap"},
		"other program": {patched(71, 0), "another program's"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "graph.db")
			require.NoError(t, os.WriteFile(path, test.content, 0o600))
			s, err := Open(t.Context(), path)
			if err == nil {
				_, err = s.Load(t.Context())
				require.NoError(t, s.Close())
			}
			require.ErrorContains(t, err, path)
			require.ErrorContains(t, err, test.cause)
			after, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, test.content, after)
		})
	}
}

func TestFolderIsRefused(t *testing.T) {
	_, err := Open(t.Context(), t.TempDir())
	require.ErrorContains(t, err, "check that the path is a file")
}

// A page limit makes SQLite fail as it does on a full disk.
func TestFullDisk(t *testing.T) {
	s := filled(t)
	s.db.SetMaxOpenConns(1)
	_, err := s.db.Exec("PRAGMA max_page_count = 50")
	require.NoError(t, err)
	_, err = s.Apply(t.Context(), 1, tools(5000))
	require.ErrorContains(t, err, "the disk is full")
	requireFilled(t, s)
}

func TestOpenWriterBlocksOnlyWriters(t *testing.T) {
	s := filled(t)
	require.NoError(t, s.write(t.Context(), func(tx *sql.Tx) error {
		require.NoError(t, apply(tx, 1, tools(200)))
		other, err := Open(t.Context(), s.path)
		require.NoError(t, err)
		defer other.Close()
		requireFilled(t, other)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err = other.Apply(ctx, 1, tools(1))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		return nil
	}))
}

func TestFirstOpensMayRace(t *testing.T) {
	path := newPath(t)
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			s, err := Open(t.Context(), path)
			if err != nil {
				return err
			}
			return s.Close()
		})
	}
	require.NoError(t, group.Wait())
}

func TestBackup(t *testing.T) {
	s, path := filled(t), newPath(t)
	require.NoError(t, s.write(t.Context(), func(tx *sql.Tx) error {
		require.NoError(t, apply(tx, 1, tools(200)))
		return s.Backup(t.Context(), path)
	}))
	require.ErrorIs(t, s.Backup(t.Context(), path), fs.ErrExist)
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	restored, err := Open(t.Context(), path)
	require.NoError(t, err)
	defer restored.Close()
	requireFilled(t, restored)
}

func FuzzDecodeProps(f *testing.F) {
	seed := encodeProps(graph.Props{"a": "x", "b": true, "c": int64(-1), "d": 0.5, "e": []string{"", "y"}})
	f.Add(seed[:len(seed)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		props, err := decodeProps(string(binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.ChecksumIEEE(body))))
		if err != nil {
			require.ErrorIs(t, err, errDamaged)
			return
		}
		again, err := decodeProps(string(encodeProps(props)))
		require.NoError(t, err)
		require.Equal(t, encodeProps(props), encodeProps(again))
	})
}
