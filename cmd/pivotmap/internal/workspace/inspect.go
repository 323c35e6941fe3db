package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/retrieval/qdrant"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// Peek is [Open] for a caller that only looks: it makes no folder, and says
// whether there is one. The workspace is usable even with an error.
func Peek(cfg config.Config, warn func(format string, args ...any)) (w *Workspace, exists bool, err error) {
	w = &Workspace{Config: cfg, Warn: warn}
	if _, err := os.Stat(w.Path(manifestFile)); errors.Is(err, fs.ErrNotExist) {
		return w, false, nil
	}
	opened, err := Open(cfg, warn)
	if err != nil {
		return w, true, err
	}
	return opened, true, nil
}

// HasStore says whether there is a graph to open, so that opening it creates no file.
func (w *Workspace) HasStore() bool {
	_, err := os.Stat(w.Path(graphFile))
	return w.Config.Neo4j != "" || !errors.Is(err, fs.ErrNotExist)
}

// Contents is what a graph holds.
type Contents struct {
	Catalog        scenario.Catalog
	Sources, Cases int
}

// Inspect reads the whole graph as the commands would, and changes nothing.
func (w *Workspace) Inspect(ctx context.Context) (Contents, error) {
	s, err := w.Load(ctx)
	if err != nil {
		return Contents{}, err
	}
	c := Contents{Sources: len(s.Nodes(graph.Source))}
	if c.Catalog, err = graph.ReadCatalog(s); err != nil {
		return c, err
	}
	if _, err := taxonomy.Read(s); err != nil {
		return c, err
	}
	stored, err := w.StoredCases(ctx, c.Catalog)
	c.Cases = len(stored)
	return c, err
}

// CheckSettings reads the settings that commands read only when they need them.
// Rules and refinements name tools, so they are checked only once there are some.
func (w *Workspace) CheckSettings(catalog scenario.Catalog) error {
	var problems []error
	if _, err := w.newLabelling(new(graph.Snapshot)); err != nil {
		problems = append(problems, err)
	}
	if _, err := w.embedder(); err != nil {
		problems = append(problems, fmt.Errorf("%s: embedder: %w", w.Config.Path, err))
	}
	if len(catalog.Environments) > 0 {
		_, err := w.checker(catalog)
		problems = append(problems, err, w.checkAgainst(catalog.Environments))
	}
	return errors.Join(problems...)
}

// PingQdrant lists the collections of the configured Qdrant.
func (w *Workspace) PingQdrant(ctx context.Context) error {
	// Filling an index removes its owner's other collections, so this owner is one that has none.
	index, err := qdrant.New(qdrant.Config{URL: w.Config.Qdrant, APIKey: os.Getenv("QDRANT_API_KEY"), Owner: "ping"})
	if err != nil {
		return err
	}
	return errors.Join(index.Replace(ctx, nil), index.Close())
}
