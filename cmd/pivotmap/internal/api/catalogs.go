package api

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// keptPlanners is how many pinned catalogs stay in memory.
	keptPlanners = 4
	// maxPinBytes is the largest pinned catalog, unpacked.
	maxPinBytes = 1 << 30
)

// pin is what a search needs of the workspace. It is stored under its digest,
// so imports, corrections and new constants leave running searches as they were.
type pin struct {
	Version      int                    `json:"version"`
	Constants    planner.Config         `json:"constants"`
	Environments []scenario.Environment `json:"environments"`
	Atoms        []scenario.Atom        `json:"atoms"`
}

// pinned is a pin that is ready to search.
type pinned struct {
	digest  string
	catalog scenario.Catalog
	planner *planner.Planner
	types   map[scenario.EntityType]bool
}

// current is the workspace as of one revision and one reading of the config.
type current struct {
	settings config.Config
	revision graph.Revision
	index    *paths.Index
	digest   string
	packed   []byte
}

// catalogs keeps the current catalog and the pinned ones that were used last.
type catalogs struct {
	base     *workspace.Workspace
	settings func() (config.Config, error)

	currentMu sync.Mutex
	last      *current

	recentMu sync.Mutex
	recent   []*pinned
}

func (c *catalogs) path(digest string) string {
	return c.base.Path("searches", "catalogs", digest+".json.gz")
}

func (c *catalogs) current(ctx context.Context) (*current, error) {
	c.currentMu.Lock()
	defer c.currentMu.Unlock()
	settings, err := c.settings()
	if err != nil {
		return nil, err
	}
	probe, err := c.base.Load(ctx, graph.Risk)
	if err != nil {
		return nil, err
	}
	// Edits made in Neo4j do not move the revision.
	if c.last != nil && c.base.Config.Neo4j == "" && c.last.revision == probe.Revision() && reflect.DeepEqual(c.last.settings, settings) {
		return c.last, nil
	}
	w, err := workspace.Open(settings, c.base.Warn)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	catalog, err := w.Catalog(ctx)
	if errors.Is(err, workspace.ErrEmpty) {
		return nil, refusef(http.StatusConflict, "empty", "%w", err)
	}
	if err != nil {
		return nil, err
	}
	now := &current{settings: settings, revision: probe.Revision(), index: paths.NewIndex(catalog)}
	if now.digest, now.packed, err = pack(pin{formatVersion, settings.Planner, catalog.Environments, catalog.Atoms}); err != nil {
		return nil, err
	}
	c.last = now
	return now, nil
}

func pack(p pin) (string, []byte, error) {
	data, err := json.Marshal(p)
	if err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(data)
	err = cmp.Or(err, w.Close())
	return digest(data), packed.Bytes(), err
}

// pin stores the current catalog. New searches too use what is read back, so
// they plan the same before and after a restart.
func (c *catalogs) pin(ctx context.Context, now *current) (*pinned, error) {
	path := c.path(now.digest)
	if stored, err := os.ReadFile(path); err != nil || !bytes.Equal(stored, now.packed) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := writeDurably(path, now.packed); err != nil {
			return nil, err
		}
	}
	return c.pinned(ctx, now.digest)
}

func (c *catalogs) pinned(ctx context.Context, digest string) (*pinned, error) {
	c.recentMu.Lock()
	defer c.recentMu.Unlock()
	if i := slices.IndexFunc(c.recent, func(p *pinned) bool { return p.digest == digest }); i >= 0 {
		p := c.recent[i]
		c.recent = append(slices.Delete(c.recent, i, i+1), p)
		return p, nil
	}
	stored, err := unpack(c.path(digest), digest)
	if err != nil {
		return nil, refusef(http.StatusConflict, "unreadable", "%s: %w; restore it or start a new search", c.path(digest), err)
	}
	p, err := c.prepare(ctx, digest, stored)
	if err != nil {
		return nil, err
	}
	if c.recent = append(c.recent, p); len(c.recent) > keptPlanners {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	return p, nil
}

func unpack(path, want string) (pin, error) {
	var p pin
	packed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, errors.New("the catalog that this search began with is missing")
	}
	if err != nil {
		return p, err
	}
	var data []byte
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxPinBytes))
	}
	if err != nil || digest(data) != want {
		return p, errors.New("the catalog that this search began with is damaged")
	}
	err = cmp.Or(checkVersion(data), json.Unmarshal(data, &p))
	return p, err
}

func (c *catalogs) prepare(ctx context.Context, digest string, stored pin) (*pinned, error) {
	settings := c.base.Config
	settings.Planner = stored.Constants
	// A planner never opens the store, so there is nothing to close.
	w, err := workspace.Open(settings, c.base.Warn)
	if err != nil {
		return nil, err
	}
	p := &pinned{
		digest: digest, catalog: scenario.Catalog{Environments: stored.Environments, Atoms: stored.Atoms},
		types: map[scenario.EntityType]bool{scenario.SensitiveContent: true, scenario.UntrustedText: true},
	}
	if p.planner, err = w.Planner(ctx, p.catalog); err != nil {
		return nil, fmt.Errorf("%s: %w", c.path(digest), err)
	}
	for _, atom := range stored.Atoms {
		for _, t := range slices.Concat(atom.Requires, atom.Yields) {
			p.types[t] = true
		}
	}
	for tool := range p.catalog.Tools() {
		for _, y := range tool.Yields {
			p.types[y.Type] = true
		}
		for _, r := range tool.Requires {
			p.types[r.Type] = true
		}
	}
	return p, nil
}
