package journal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Folder is the folder of a workspace that holds its journals.
const Folder = "runs"

const extension = ".jsonl"

// NewID returns the id of a run that starts now. Ids sort by time.
func NewID(now time.Time) string {
	// The random tail keeps apart the runs of machines that share one graph.
	return fmt.Sprintf("%s-%03d%s", now.UTC().Format("20060102-150405"), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:3]))
}

// Path returns the file of a run in a folder of journals.
func Path(dir, run string) string { return filepath.Join(dir, run+extension) }

// List returns the ids of the runs in a folder, oldest first. A missing folder holds none.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs []string
	for _, entry := range entries {
		if run, ok := strings.CutSuffix(entry.Name(), extension); ok && !entry.IsDir() {
			runs = append(runs, run)
		}
	}
	slices.Sort(runs)
	return runs, nil
}

// Resolve returns the file that a user means by "latest", by a run's id or the
// start of one, or by the path of a journal.
func Resolve(dir, name string) (string, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() && strings.HasSuffix(name, extension) {
		return name, nil
	}
	runs, err := List(dir)
	if err != nil {
		return "", err
	}
	if len(runs) == 0 {
		return "", fmt.Errorf("no run is called %q: %s holds no runs yet; start one with pivotmap run", name, dir)
	}
	latest := runs[len(runs)-1]
	if name == "latest" {
		return Path(dir, latest), nil
	}
	if slices.Contains(runs, name) {
		return Path(dir, name), nil
	}
	runs = slices.DeleteFunc(runs, func(run string) bool { return name == "" || !strings.HasPrefix(run, name) })
	switch len(runs) {
	case 0:
		return "", fmt.Errorf("no run is called %q in %s; the latest is %s", name, dir, latest)
	case 1:
		return Path(dir, runs[0]), nil
	default:
		return "", fmt.Errorf("%d runs begin with %q, from %s to %s; give more of the id", len(runs), name, runs[0], runs[len(runs)-1])
	}
}
