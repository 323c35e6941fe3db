package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/sandbox/world"
)

// The workspace's files of what a model drafted: records, and tasks with wordings. The user's own go on top of them.
const (
	DraftedWorld = "drafted-world.json"
	DraftedWork  = "drafted-work.json"
)

// Work returns the drafted tasks and wordings, which may be none.
func (c Config) Work() (cases.Work, error) {
	path, work := filepath.Join(c.Workspace, DraftedWork), cases.Work{Environments: map[string]cases.ServiceWork{}}
	text, err := textfile.Read(path, world.MaxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return work, nil
	} else if err != nil {
		return work, err
	}
	if err := textfile.DecodeStrict(path, text, &work); err != nil {
		return work, err
	}
	if work.Version != cases.WorkVersion || work.Environments == nil {
		return work, fmt.Errorf("%s: this release reads drafts of version %d; upgrade pivotmap, or run `pivotmap world forget`", path, cases.WorkVersion)
	}
	for name, drafted := range work.Environments {
		for family, list := range drafted.Wordings {
			for _, wording := range list {
				if err := cases.CheckWording(family, wording); err != nil {
					return work, fmt.Errorf("%s: %s: the wording %.60q: %w", path, name, wording, err)
				}
			}
		}
	}
	return work, nil
}
