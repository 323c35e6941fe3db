package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph/cut/permissions"
	"github.com/pivotmap/pivotmap/internal/textfile"
)

// permissionsFile is a client's file, and where it was written.
type permissionsFile struct {
	permissions.File
	Path string `json:"path"`
}

func cutFormats() []string { return append([]string{"policy"}, permissions.Clients()...) }

func writePermissions(w *workspace.Workspace, fix workspace.Fix, client, out string) (*permissionsFile, error) {
	file := permissions.For(client, fix.File)
	path := cmp.Or(out, w.Path(file.Name))
	if out != "" {
		old, err := textfile.Read(out, 16<<20)
		if err == nil && !file.Replaces(old) {
			return nil, fmt.Errorf("%s holds settings that pivotmap did not write, so it is left alone; write to another file, and merge the two", out)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return &permissionsFile{file, path}, textfile.WriteAtomic(path, file.Text)
}

func (f *permissionsFile) print(p *page) {
	p.linef("Wrote %s. %s", f.Path, f.Install)
	p.linef("What this client's file cannot express, and `pivotmap proxy` can:")
	for _, gap := range f.Gaps {
		p.linef("  - %s", gap)
	}
}
