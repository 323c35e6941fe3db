package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/planner"
)

// formatVersion is that of a search's file and of a pinned catalog.
const formatVersion = 1

// header holds the inputs of a search, apart from its observations.
type header struct {
	Version int `json:"version"`
	// Catalog is the digest of the pinned catalog.
	Catalog string          `json:"catalog"`
	Goal    planner.Goal    `json:"goal"`
	Options planner.Options `json:"options"`
}

// entry is one line of a search's file: a post and its answer. The first has
// the header, and each later one the observation of the move before it.
type entry struct {
	*header
	// Request is the digest of the post.
	Request     string       `json:"request"`
	Observation *observation `json:"observation,omitempty"`
	Move        *move        `json:"move,omitempty"`
	Progress    progress     `json:"progress"`
}

// search is a file as it was read.
type search struct {
	id string
	header
	entries []entry
	// size is the length of the file's whole lines.
	size int64
}

// folder holds one append-only file for each search.
type folder string

func (f folder) path(id string) string { return filepath.Join(string(f), id+".jsonl") }

func (f folder) has(id string) bool {
	if !isDigest(id) {
		return false
	}
	_, err := os.Stat(f.path(id))
	return !errors.Is(err, fs.ErrNotExist)
}

// locked runs a job while no other request, in any process, has the search.
func (f folder) locked(ctx context.Context, id string, job func() (any, error)) (any, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(f), id+".lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", f.path(id), err)
	}
	defer lock.Close()
	return job()
}

// with runs a job on a search that exists.
func (f folder) with(ctx context.Context, id string, job func(*search) (any, error)) (any, error) {
	if !f.has(id) {
		return nil, refusef(http.StatusNotFound, "not_found", "this workspace has no search %q", id)
	}
	return f.locked(ctx, id, func() (any, error) {
		data, err := os.ReadFile(f.path(id))
		if err != nil {
			return nil, err
		}
		s, err := parseSearch(f.path(id), data)
		if err != nil {
			return nil, refusef(http.StatusConflict, "unreadable", "%w", err)
		}
		s.id = id
		return job(s)
	})
}

// parseSearch leaves out an unfinished last line, whose post was never acknowledged.
func parseSearch(name string, data []byte) (*search, error) {
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	s := &search{size: int64(len(data))}
	for line := range bytes.Lines(data) {
		if err := s.add(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, len(s.entries)+1, err)
		}
	}
	if len(s.entries) == 0 {
		return nil, fmt.Errorf("%s: the file holds no search", name)
	}
	return s, nil
}

func (s *search) add(line []byte) error {
	first := len(s.entries) == 0
	if first {
		if err := cmp.Or(checkVersion(line), json.Unmarshal(line, &s.header)); err != nil {
			return err
		}
	}
	e := entry{header: &header{}}
	if err := decodeExact(line, &e); err != nil {
		return err
	}
	switch {
	case first && !isDigest(s.Catalog):
		return errors.New("the header names no catalog")
	case !first && (e.Observation == nil || !e.Observation.Outcome.Valid() || s.last().Move == nil):
		return errors.New("the line is no observation of the move before it")
	case (e.Move == nil) == (e.Progress.Stop == ""), e.Move != nil && e.Move.Turn != len(s.entries):
		return errors.New("the line needs either the next move or a stop")
	}
	s.entries = append(s.entries, e)
	return nil
}

func checkVersion(data []byte) error {
	var stated struct {
		Version int `json:"version"`
	}
	switch err := json.Unmarshal(data, &stated); {
	case err != nil:
		return err
	case stated.Version > formatVersion:
		return textfile.NewerVersion(stated.Version, formatVersion)
	case stated.Version < 1:
		return errors.New("the format version is missing")
	}
	return nil
}

func (s *search) last() entry { return s.entries[len(s.entries)-1] }

// create writes a new search's file, unless a start with the same key got there first.
func (f folder) create(ctx context.Context, id string, first entry) error {
	line, err := json.Marshal(first)
	if err != nil {
		return err
	}
	_, err = f.locked(ctx, id, func() (any, error) {
		if f.has(id) {
			return nil, nil
		}
		return nil, writeDurably(f.path(id), append(line, '\n'))
	})
	return err
}

// append returns once the entry is on disk. The caller holds the lock.
func (f folder) append(s *search, e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(f.path(s.id), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Truncate(s.size); err != nil {
		return err
	}
	_, err = file.WriteAt(append(line, '\n'), s.size)
	if err = cmp.Or(err, file.Sync()); err != nil {
		// A retry must not be answered from a line that may never reach the disk.
		return errors.Join(err, file.Truncate(s.size))
	}
	s.entries, s.size = append(s.entries, e), s.size+int64(len(line))+1
	return nil
}

// writeDurably also flushes the folder, without which a power cut can lose a new file's name.
func writeDurably(path string, data []byte) error {
	if err := textfile.WriteAtomic(path, data); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	// Some systems cannot flush a folder.
	_ = dir.Sync()
	return dir.Close()
}
