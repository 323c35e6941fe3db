package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup writes one revision of the graph to a new file that [Open] reads, while
// others go on writing. It never replaces a file or leaves a partial one at path.
func (s *Store) Backup(ctx context.Context, path string) error {
	if err := s.backup(ctx, path); err != nil {
		return s.explain(ctx, fmt.Errorf("back up to %s: %w", path, err))
	}
	return nil
}

func (s *Store) backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%w; choose another name", fs.ErrExist)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	scratch, err := os.CreateTemp(filepath.Dir(path), ".backup-*")
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	err = whileBusy(ctx, func() error {
		_, err := s.db.ExecContext(ctx, "VACUUM INTO ?", scratch.Name())
		return err
	})
	if err := errors.Join(err, scratch.Sync(), scratch.Close()); err != nil {
		return err
	}
	return os.Rename(scratch.Name(), path)
}
