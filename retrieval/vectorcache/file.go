package vectorcache

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

const (
	formatVersion = 1
	applicationID = 0x706d7663 // "pmvc"

	lockRetry = 5 * time.Millisecond
	lockWait  = time.Minute

	schema = `CREATE TABLE vectors (
		embedder  TEXT NOT NULL,
		text_hash BLOB NOT NULL,
		vector    BLOB NOT NULL,
		PRIMARY KEY (embedder, text_hash))`
)

var errForeign = errors.New("the file is a database of another kind; move it or choose another path")

// file is the database. It is open only under a lock on a file beside it, so
// one process can replace it without another writing to what was removed.
type file struct {
	path string
}

// load returns the vectors that are stored and whole.
func (f file) load(ctx context.Context, embedder string, keys []key) (map[key][]float32, error) {
	found := make(map[key][]float32, len(keys))
	return found, f.use(ctx, func(tx *sql.Tx) error {
		query, err := tx.PrepareContext(ctx, `SELECT vector FROM vectors WHERE embedder = ? AND text_hash = ?`)
		if err != nil {
			return err
		}
		defer query.Close()
		for _, k := range keys {
			var blob []byte
			if err := query.QueryRowContext(ctx, embedder, k[:]).Scan(&blob); err != nil && !errors.Is(err, sql.ErrNoRows) {
				return err
			}
			if vector := decode(k, blob); vector != nil {
				found[k] = vector
			}
		}
		return nil
	})
}

func (f file) store(ctx context.Context, embedder string, keys []key, vectors [][]float32) error {
	return f.use(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `INSERT OR REPLACE INTO vectors (embedder, text_hash, vector) VALUES (?, ?, ?)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for i, k := range keys {
			if _, err := insert.ExecContext(ctx, embedder, k[:], encode(k, vectors[i])); err != nil {
				return err
			}
		}
		return nil
	})
}

// use runs work in a transaction, and again on a new file if this one is damaged.
func (f file) use(ctx context.Context, work func(*sql.Tx) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("vector cache %s: %w", f.path, err)
		}
	}()
	lock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := f.transact(ctx, work); !damaged(err) {
		return err
	}
	for _, path := range []string{f.path + "-journal", f.path} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the file is damaged and cannot be replaced: %w", err)
		}
	}
	return f.transact(ctx, work)
}

func (f file) lock(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o750); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(f.path + ".lock")
	_, err := lock.TryLockContext(limited, lockRetry)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("another process has held %s for %v; try again when it ends", lock.Path(), lockWait)
	}
	return lock, err
}

func (f file) transact(ctx context.Context, work func(*sql.Tx) error) error {
	path, err := filepath.Abs(f.path)
	if err != nil {
		return err
	}
	// As a URL, a path may hold characters such as ? and #.
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_pragma=busy_timeout(5000)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return err
	}
	defer db.Close()
	// A cancelled transaction would roll back in the background, after the lock is gone.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails only once committed, or with the error in hand
	if err := prepare(ctx, tx); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// prepare creates the table in a new database and checks that any other is ours.
func prepare(ctx context.Context, tx *sql.Tx) error {
	var application, version, tables int
	if err := tx.QueryRowContext(ctx, `PRAGMA application_id`).Scan(&application); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if application == applicationID {
		if version > formatVersion {
			return fmt.Errorf("the format is version %d and this pivotmap reads version %d; upgrade pivotmap or delete the file", version, formatVersion)
		}
		return nil
	}
	if application != 0 {
		return errForeign
	}
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(&tables); err != nil {
		return err
	}
	if tables > 0 {
		return errForeign
	}
	_, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
	return err
}

// damaged tells harm to the content from trouble such as a full disk. Our
// statements are fixed, so a plain SQL error means that the table has changed.
func damaged(err error) bool {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return false
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case sqlitelib.SQLITE_CORRUPT, sqlitelib.SQLITE_NOTADB, sqlitelib.SQLITE_ERROR:
		return true
	}
	return false
}
