// Package sqlite keeps a graph in one SQLite file. It needs no server and no cgo.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/pivotmap/pivotmap/graph"
)

const (
	formatVersion = 2
	applicationID = 0x70766d70 // "pvmp"
	lockPatience  = 2 * time.Minute
)

// Labels and relations are stored as codes from the names table. Edges are
// clustered by the labels of their ends, so a load reads only what it returns.
const schema = `
CREATE TABLE meta (revision INTEGER NOT NULL);
INSERT INTO meta VALUES (0);
CREATE TABLE names (code INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE nodes (
	number INTEGER PRIMARY KEY, label INTEGER NOT NULL, id TEXT NOT NULL, props BLOB,
	UNIQUE (label, id)
);
CREATE TABLE edges (
	from_label INTEGER, to_label INTEGER, from_node INTEGER, to_node INTEGER, relation INTEGER, slot TEXT, props BLOB,
	PRIMARY KEY (from_label, to_label, from_node, to_node, relation, slot)
) WITHOUT ROWID;
CREATE INDEX edges_in ON edges (to_node);
`

var (
	errDamaged = errors.New("a stored record is not as it was written")
	errForeign = errors.New("the file is another program's database; choose another path")
)

// Store is a [graph.Store] in a SQLite file. Readers never wait for a writer.
type Store struct {
	db   *sql.DB
	path string
}

var _ graph.Store = (*Store)(nil)

// Open opens the graph at path, creating the file and its folder if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	s := &Store{path: path}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	if err := os.MkdirAll(filepath.Dir(absolute), 0o700); err != nil {
		return nil, s.explain(ctx, err)
	}
	if s.db, err = sql.Open("sqlite", dataSource(absolute)); err != nil {
		return nil, s.explain(ctx, err)
	}
	if err := whileBusy(ctx, func() error { return s.prepare(ctx) }); err != nil {
		s.db.Close()
		return nil, s.explain(ctx, err)
	}
	return s, nil
}

// The busy timeout is short because SQLite's own wait ignores the context.
func dataSource(absolute string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
	u.RawQuery = url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(200)", "synchronous(full)", "cache_size(-65536)", "journal_size_limit(16777216)"},
	}.Encode()
	return u.String()
}

// prepare writes nothing to a file that is already a graph, or is something else.
func (s *Store) prepare(ctx context.Context) error {
	var blank bool
	err := s.read(ctx, func(tx *sql.Tx) (err error) {
		blank, err = checkFormat(tx)
		return err
	})
	if err != nil {
		return err
	}
	// Also for a backup, which is written without a write-ahead log.
	if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = wal"); err != nil || !blank {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if blank, err := checkFormat(tx); err != nil || !blank {
			return err
		}
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
		return err
	})
}

func checkFormat(tx *sql.Tx) (blank bool, err error) {
	var application, version, tables int
	err = tx.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, err
	case application == 0 && tables == 0:
		return true, nil
	case application != applicationID:
		return false, errForeign
	case version > formatVersion:
		return false, fmt.Errorf("the graph has format %d, and this pivotmap reads up to format %d; upgrade pivotmap", version, formatVersion)
	}
	return false, nil
}

func readRevision(tx *sql.Tx) (revision graph.Revision, err error) {
	if _, err := checkFormat(tx); err != nil {
		return 0, err
	}
	err = tx.QueryRow("SELECT revision FROM meta").Scan(&revision)
	return revision, err
}

// Close closes the file.
func (s *Store) Close() error { return s.explain(context.Background(), s.db.Close()) }

func (s *Store) read(ctx context.Context, work func(*sql.Tx) error) error {
	return s.transact(ctx, &sql.TxOptions{ReadOnly: true}, work)
}

func (s *Store) write(ctx context.Context, work func(*sql.Tx) error) error {
	return s.transact(ctx, nil, work)
}

// Statements in work need no context: when ctx ends, so does the transaction.
func (s *Store) transact(ctx context.Context, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func whileBusy(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(lockPatience)
	for {
		err := try()
		if code := resultCode(err); code != codes.SQLITE_BUSY && code != codes.SQLITE_PROTOCOL || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// resultCode returns SQLite's primary result code, or 0 for any other error.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain names the file and says what to do about an error.
func (s *Store) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if advice := advise(err); advice != "" {
		return fmt.Errorf("%s: %s: %w", s.path, advice, err)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

func advise(err error) string {
	switch code := resultCode(err); {
	case code == codes.SQLITE_CORRUPT, code == codes.SQLITE_NOTADB, errors.Is(err, errDamaged):
		return "the file is damaged or is not a pivotmap graph; restore a backup, or move it away and import again"
	case code == codes.SQLITE_FULL:
		return "the disk is full and the graph is unchanged; free some space and try again"
	case code == codes.SQLITE_IOERR:
		return "the disk failed a read or write; check its free space, quota and health"
	case code == codes.SQLITE_BUSY:
		return "another process keeps the graph locked; wait for it to finish"
	case code == codes.SQLITE_CANTOPEN, code == codes.SQLITE_READONLY, code == codes.SQLITE_PERM:
		return "cannot open the graph; check that the path is a file and that you may write to it and its folder"
	}
	return ""
}
