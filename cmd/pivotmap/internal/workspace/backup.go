package workspace

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/sqlite"
	"github.com/pivotmap/pivotmap/internal/textfile"
)

// A backup is a zip file with these two entries at its top. The manifest inside
// the folder gives its version.
const (
	backupFolder = "workspace"
	backupConfig = "pivotmap.yaml"
)

// Backup writes the workspace, its graph from either store and its config to a
// new file, and returns how many files that holds. Others may go on writing.
func (w *Workspace) Backup(ctx context.Context, file string) (int, error) {
	if _, err := os.Lstat(file); err == nil {
		return 0, fmt.Errorf("%s exists; choose a new name", file)
	}
	files, err := w.filesToKeep()
	if err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".backup-*")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	graphCopy, draft := filepath.Join(scratch, graphFile), filepath.Join(scratch, "draft.zip")
	if err := w.copyGraph(ctx, graphCopy); err != nil {
		return 0, err
	}
	files = append(files, archived{path.Join(backupFolder, graphFile), graphCopy})
	if err := writeZip(ctx, draft, files); err != nil {
		return 0, fmt.Errorf("write %s: %w", file, err)
	}
	return len(files), os.Rename(draft, file)
}

type archived struct{ name, path string }

// filesToKeep leaves out locks, keys and live databases. The graph is copied at one
// revision instead, and the other databases are caches. The .gitignore suits
// only the folder that it is in, so a restore writes its own.
func (w *Workspace) filesToKeep() ([]archived, error) {
	var files []archived
	if _, err := os.Stat(w.Config.Path); err == nil {
		files = append(files, archived{backupConfig, w.Config.Path})
	}
	err := fs.WalkDir(os.DirFS(w.Path()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if ext := path.Ext(name); name != ignoreFile && name != approvalKeyFile && ext != ".lock" && !strings.HasPrefix(ext, ".db") {
			files = append(files, archived{path.Join(backupFolder, name), w.Path(name)})
		}
		return nil
	})
	return files, err
}

func (w *Workspace) copyGraph(ctx context.Context, file string) error {
	store, err := w.Store(ctx)
	if err != nil {
		return err
	}
	if embedded, ok := store.(*sqlite.Store); ok {
		return embedded.Backup(ctx, file)
	}
	s, err := store.Load(ctx)
	if err != nil {
		return err
	}
	copied, err := sqlite.Open(ctx, file)
	if err != nil {
		return err
	}
	_, err = copied.Apply(ctx, 0, graph.Batch{PutNodes: s.AllNodes(), PutEdges: s.AllEdges()})
	return cmp.Or(err, copied.Close())
}

func writeZip(ctx context.Context, file string, files []archived) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	archive := zip.NewWriter(out)
	for _, f := range files {
		if err := cmp.Or(ctx.Err(), addToZip(archive, f)); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), out.Sync())
}

func addToZip(archive *zip.Writer, f archived) error {
	in, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		// Another process's draft, since renamed.
		return nil
	}
	if err != nil {
		return err
	}
	defer in.Close()
	entry, err := archive.Create(f.name)
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, in)
	return err
}

// Restore unpacks a backup as the workspace that cfg names, which must not exist
// yet. It returns where the backup's config went, or "" when it held none. An
// existing config is never replaced.
func Restore(file string, cfg config.Config) (string, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return "", fmt.Errorf("%s is not a backup: %w", file, err)
	}
	defer archive.Close()
	data, err := readSmall(archive, path.Join(backupFolder, manifestFile))
	if err != nil {
		return "", fmt.Errorf("%s is not a backup: %w", file, err)
	}
	if _, err := parseManifest(file, data); err != nil {
		return "", err
	}
	if entries, _ := os.ReadDir(cfg.Workspace); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; move it away, or name a new folder with --workspace", cfg.Workspace)
	}
	if err := unpack(archive, filepath.Clean(cfg.Workspace)); err != nil {
		return "", fmt.Errorf("unpack %s: %w", file, err)
	}
	if _, err := ignoreInGit(cfg); err != nil {
		return "", err
	}
	settings, err := readSmall(archive, backupConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	target := cfg.Path
	if _, err := os.Lstat(target); err == nil {
		target = filepath.Join(cfg.Workspace, "restored-"+backupConfig)
	}
	return target, textfile.WriteAtomic(target, settings)
}

func readSmall(archive fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(archive, name); err == nil && info.Size() > config.MaxSize {
		return nil, fmt.Errorf("%s: %w", name, textfile.ErrTooLarge)
	}
	return fs.ReadFile(archive, name)
}

// unpack makes the folder appear whole or not at all.
func unpack(archive *zip.ReadCloser, dir string) error {
	for _, f := range archive.File {
		if !f.Mode().IsRegular() && !f.Mode().IsDir() {
			return fmt.Errorf("%q is not a plain file", f.Name)
		}
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".restore-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	files, err := fs.Sub(archive, backupFolder)
	if err != nil {
		return err
	}
	if err := os.CopyFS(scratch, files); err != nil {
		return err
	}
	// An empty folder may stand in the way; the rename reports anything else.
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir)
	}
	return os.Rename(scratch, dir)
}
