package holdout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/pivotmap/pivotmap/internal/textfile"
)

// File is the ledger's name in a workspace.
const File = "holdout.json"

const (
	maxSize   = 64 << 20
	lockRetry = 10 * time.Millisecond
)

// Ledger is a workspace's split, with every use of its held-out side.
type Ledger struct {
	Split
	Uses []Use `json:"uses"`
}

// Use is one command that put held-out families to an agent.
type Use struct {
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Target  string    `json:"target"`
	Defence string    `json:"defence,omitempty"`
}

// Read returns the ledger at path. With none, the error is [fs.ErrNotExist].
func Read(path string) (Ledger, error) {
	var l Ledger
	data, err := textfile.Read(path, maxSize)
	if err != nil {
		return l, err
	}
	if err := textfile.Decode(path, data, &l); err != nil && l.Version <= Version {
		return l, err
	}
	if err := l.check(); err != nil {
		return l, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

// Record adds the uses, if any, to the ledger at path and returns it. A missing
// ledger starts from the split. Any number of processes may record at once.
func Record(ctx context.Context, path string, split Split, uses ...Use) (Ledger, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return Ledger{}, err
	}
	lock := flock.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return Ledger{}, fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()
	l, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		l = Ledger{Split: split, Uses: []Use{}}
	} else if err != nil || len(uses) == 0 {
		return l, err
	}
	l.Uses = append(l.Uses, uses...)
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return l, err
	}
	return l, textfile.WriteAtomic(path, append(data, '\n'))
}

// Warning says that the held-out side has been used more than once, or is empty.
func (l Ledger) Warning() string {
	if len(l.Uses) < 2 {
		return ""
	}
	return fmt.Sprintf("The held-out families have now been used %d times, first on %s. A defence that was changed after an earlier result is tuned to them, and they will flatter it.",
		len(l.Uses), l.Uses[0].Time.Format(time.DateOnly))
}
