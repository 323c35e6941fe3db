// Package config reads pivotmap.yaml.
package config

import (
	"bytes"
	_ "embed" // for the template
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// Version is the newest format of the file that this release reads.
const Version = 1

// MaxSize is the largest config, vocabulary or atom file that is read, in bytes.
const MaxSize = 16 << 20

// Template is the commented file that init writes.
//
//go:embed template.yaml
var Template []byte

// Config is the content of the file, over the defaults.
type Config struct {
	// Path is where the file is, or would be.
	Path string `json:"-"`

	Version   int    `json:"version"`
	Workspace string `json:"workspace"`
	Neo4j     string `json:"neo4j"`
	Qdrant    string `json:"qdrant"`
	Seed      int64  `json:"seed"`

	Labels     map[scenario.ToolID]scenario.Override `json:"labels"`
	Vocabulary []string                              `json:"vocabulary"`
	Planner    planner.Config                        `json:"planner"`

	RunSettings
	ModelSettings
	RetrievalSettings
	TaxonomySettings
	CaseSettings
	GateSettings
	DefenceSettings
	CutSettings
	AgentSettings
}

// Default returns the settings that hold when the file at path is absent.
func Default(path string) Config {
	return Config{Path: path, Version: Version, Workspace: ".pivotmap", Seed: 1, Planner: planner.DefaultConfig()}
}

// Name is the file that is read when the user names none.
const Name = "pivotmap.yaml"

// Find loads pivotmap.yaml or pivotmap.yml from the working folder, or else gives
// the defaults. Having both is an error, since the rules in one would be ignored.
func Find() (Config, error) {
	const other = "pivotmap.yml"
	if _, err := os.Lstat(other); err != nil {
		return Load(Name, false)
	}
	if _, err := os.Lstat(Name); err == nil {
		return Default(other), fmt.Errorf("both %s and %s exist; merge them into one, or choose with --config", Name, other)
	}
	return Load(other, true)
}

// Load reads the file. A missing file gives the defaults, unless it is required.
func Load(path string, required bool) (Config, error) {
	c := Default(path)
	data, err := textfile.Read(path, MaxSize)
	if errors.Is(err, fs.ErrNotExist) && !required {
		return c, nil
	}
	if err != nil {
		return c, err
	}
	return Parse(path, data)
}

// Parse decodes a config. Unknown keys are errors, since a misspelt override
// would otherwise be dropped in silence.
func Parse(path string, data []byte) (Config, error) {
	c := Default(path)
	var head struct {
		Version   int    `json:"version"`
		Workspace string `json:"workspace"`
	}
	if onlyComments(data) {
		return c, nil
	}
	if err := textfile.Decode(path, data, &head); err != nil {
		return c, err
	}
	if head.Version > Version {
		return c, fmt.Errorf("%s: %w", path, textfile.NewerVersion(head.Version, Version))
	}
	if err := textfile.DecodeStrict(path, data, &c); err != nil {
		return c, err
	}
	if head.Workspace != "" {
		c.Workspace = c.Resolve(head.Workspace)
	}
	if err := c.validate(); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func onlyComments(data []byte) bool {
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}

func (c Config) validate() error {
	for id := range c.Labels {
		if id.Environment() == "" || id.Name() == "" {
			return fmt.Errorf("labels: %q is not a tool id; write it as environment/name", id)
		}
	}
	if err := c.Planner.Validate(); err != nil {
		return fmt.Errorf("planner: %w", err)
	}
	return nil
}

// Resolve returns a path that the file names, taken from the file's own folder.
func (c Config) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}
