package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process is writing the run.
var ErrBusy = errors.New("another process is writing this run")

// syncEvery bounds what a power cut can lose. A killed process loses nothing
// that Append acknowledged, since each Append reaches the operating system.
const syncEvery = 250 * time.Millisecond

// Writer appends to one journal. It is safe for concurrent use.
type Writer struct {
	file    *os.File
	lock    *flock.Flock
	buffers sync.Pool
	// syncing is held while the file is synced, so that Close waits for it.
	syncing sync.Mutex

	mu      sync.Mutex
	pending *time.Timer
	// err is the first failure. Nothing is written after it, so a torn line stays the last.
	err error
}

// Create starts the journal of header.Run in dir, and sets the header's Version,
// Cases and Goals. The file appears with all its subjects or not at all.
func Create(dir string, header Header, subjects []Subject) (*Writer, error) {
	header.Version, header.Cases, header.Repeat = Version, len(subjects), max(header.Repeat, 1)
	header.Goals = header.Cases * header.Repeat
	if header.Run == "" || filepath.Base(header.Run) != header.Run {
		return nil, fmt.Errorf("%q cannot be the id of a run", header.Run)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	path := Path(dir, header.Run)
	return locked(path, func() error {
		if _, err := os.Stat(path); err == nil {
			return fmt.Errorf("%s: the run exists already", path)
		}
		return writeOpening(path, header, subjects)
	})
}

func writeOpening(path string, header Header, subjects []Subject) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	out := bufio.NewWriterSize(temp, 1<<16)
	encoder := newEncoder(out)
	opening, err := json.Marshal(header)
	if err == nil && len(opening) >= maxHeaderBytes {
		err = fmt.Errorf("the run's settings, with the files that they name, pass the limit of %d MiB", maxHeaderBytes>>20)
	}
	if err == nil {
		err = encoder.Encode(header)
	}
	for i := 0; err == nil && i < len(subjects); i++ {
		err = encoder.Encode(Event{Goal: i, Subject: &subjects[i]})
	}
	if err := errors.Join(err, out.Flush(), temp.Sync(), temp.Close()); err != nil {
		return fmt.Errorf("%s: cannot write: %w", path, err)
	}
	return os.Rename(temp.Name(), path)
}

// Reopen goes on with an existing journal, after dropping a torn last line.
func Reopen(path string) (*Writer, error) {
	return locked(path, func() error {
		r, err := Open(path)
		if err != nil {
			return err
		}
		defer r.Close()
		end := r.body
		for line, err := range r.lines() {
			if err != nil {
				return err
			}
			end = line.offset + line.length
		}
		return os.Truncate(path, end)
	})
}

// locked takes the run's lock, prepares the file and opens it for appending.
func locked(path string, prepare func() error) (*Writer, error) {
	// The lock has a file of its own because on Windows a lock also keeps readers out.
	lock := flock.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
	if got, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("%s: cannot lock: %w", path, err)
	} else if !got {
		return nil, fmt.Errorf("%s: %w", path, ErrBusy)
	}
	if err := prepare(); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return &Writer{file: file, lock: lock, buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}, nil
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Path returns the journal's file.
func (w *Writer) Path() string { return w.file.Name() }

// Append writes the events, in one system call. It does not wait for the disk:
// syncs are grouped, a few to the second. After a failed write every call fails.
func (w *Writer) Append(events ...Event) error {
	buffer, _ := w.buffers.Get().(*bytes.Buffer)
	defer w.buffers.Put(buffer)
	buffer.Reset()
	encoder := newEncoder(buffer)
	for i := range events {
		if err := encoder.Encode(&events[i]); err != nil {
			return fmt.Errorf("%s: goal %d: %w", w.Path(), events[i].Goal, err)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	if _, w.err = w.file.Write(buffer.Bytes()); w.err == nil && w.pending == nil {
		w.pending = time.AfterFunc(syncEvery, w.sync)
	}
	return w.err
}

func (w *Writer) sync() {
	w.syncing.Lock()
	defer w.syncing.Unlock()
	w.mu.Lock()
	w.pending = nil
	w.mu.Unlock()
	if err := w.file.Sync(); err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.err == nil {
			w.err = err
		}
	}
}

// Close syncs the file and releases the run. It returns the first failure of any write.
func (w *Writer) Close() error {
	w.syncing.Lock()
	defer w.syncing.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.err, os.ErrClosed) {
		return nil
	}
	if w.pending != nil {
		w.pending.Stop()
	}
	err := errors.Join(w.err, w.file.Sync(), w.file.Close(), w.lock.Unlock())
	w.err = os.ErrClosed
	return err
}
