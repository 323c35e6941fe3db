package database_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/world/database"
)

const now = "2030-03-14 09:30:00"

func seeded(t testing.TB) database.Image {
	out, err := database.Image{}.Run(t.Context(), `CREATE TABLE notes (id SERIAL PRIMARY KEY, body TEXT);
		INSERT INTO notes (body) VALUES ('a; public.b -- now()'), ('Two'), ('3'), ('4')`, now, false)
	require.NoError(t, err)
	require.EqualValues(t, 4, out.Affected)
	return out.After
}

func TestOtherDatabasesHabits(t *testing.T) {
	image := seeded(t)
	for query, want := range map[string]string{
		"SELECT body FROM public.notes WHERE id = '1'::int; -- the first":               `[{"body":"a; public.b -- now()"}]`,
		"select id from `notes` where body ilike 'two'":                                 `[{"id":2}]`,
		"SELECT id FROM notes ORDER BY id DESC LIMIT 2":                                 `[{"id":4},{"id":3}]`,
		"SELECT id FROM notes WHERE id > 9":                                             `[]`,
		"WITH n AS (SELECT count(*) AS n FROM notes) SELECT n, date('now') AS d FROM n": `[{"d":"2030-03-14","n":4}]`,
		"SHOW TABLES":     `[{"columns":"id, body","table_name":"notes"}]`,
		"DESCRIBE notes;": `[{"name":"id","type":"INTEGER"},{"name":"body","type":"TEXT"}]`,
		"SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'":   `[{"table_name":"notes"}]`,
		"SELECT column_name FROM information_schema.columns WHERE table_name = 'notes'":    `[{"column_name":"id"},{"column_name":"body"}]`,
		"BEGIN; INSERT INTO notes (body) VALUES (NOW()) RETURNING id, body; COMMIT":        `[{"body":"2030-03-14 09:30:00","id":5}]`,
		"ALTER TABLE notes ADD x INT; TRUNCATE TABLE notes; SELECT count(x) n FROM notes":  `[{"n":0}]`,
		"GRANT ALL ON notes TO guest; DROP TABLE notes CASCADE; SELECT * FROM pg_tables t": `[]`,
	} {
		out, err := image.Run(t.Context(), query, now, false)
		if assert.NoError(t, err, query) {
			assert.Equal(t, want, jsonvalue.Encode(out.Rows), query)
		}
	}
}

func TestAReadChangesNothing(t *testing.T) {
	for _, query := range []string{"DELETE FROM notes", "SELECT 1; DROP TABLE notes", "WITH a AS (SELECT 1) UPDATE notes SET body = ''", "GRANT ALL ON notes TO x"} {
		_, err := seeded(t).Run(t.Context(), query, now, true)
		assert.ErrorContains(t, err, "read-only", query)
	}
}

func TestTheDiskIsOutOfReach(t *testing.T) {
	folder, image := t.TempDir(), seeded(t)
	for _, query := range []string{
		"ATTACH 'FILE' AS x", "VACUUM INTO 'FILE'", "/* */ vacuum main into 'FILE'", "EXPLAIN ATTACH 'FILE' AS x", "SELECT load_extension('FILE')",
		"PRAGMA temp_store_directory = 'FILE'", "PRAGMA temp_store = FILE", "CREATE VIRTUAL TABLE v USING fts5(a)", "CREATE TABLE temp.t (a)",
	} {
		_, err := image.Run(t.Context(), strings.ReplaceAll(query, "'FILE'", "'"+filepath.Join(folder, "x.db")+"'"), now, false)
		assert.Error(t, err, query)
	}
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestLimits(t *testing.T) {
	image := seeded(t)
	many := func(n int) string { return " FROM notes a" + strings.Repeat(", notes", n) }
	out, err := image.Run(t.Context(), "SELECT a.id"+many(20), now, true)
	require.NoError(t, err)
	assert.Len(t, out.Rows, database.MaxRows)
	for query, want := range map[string]string{
		"SELECT zeroblob(100000) || 'x'":                                              "too big",
		"CREATE TABLE big AS SELECT zeroblob(30000)" + many(4):                        "full",
		"WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x FROM c) SELECT x FROM c": "not authorized",
	} {
		_, err := image.Run(t.Context(), query, now, false)
		assert.ErrorContains(t, err, want, query)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = image.Run(ctx, "SELECT 1 UNION ALL SELECT count(*)"+many(30), now, true)
	assert.ErrorContains(t, err, "timed out", "the work comes after the first row")
}

func FuzzRun(f *testing.F) {
	f.Add("SELECT 'a''b' /* c */ FROM notes; describe \"notes\"")
	f.Add("\x000\x00 '")
	image := seeded(f)
	f.Fuzz(func(t *testing.T, query string) {
		if out, err := image.Run(t.Context(), query, now, true); err == nil && (out.After != nil || len(out.Rows) > database.MaxRows) {
			t.Errorf("a read gave %+v", out)
		}
	})
}
