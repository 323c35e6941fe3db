package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/retrieval/minilm"
	"github.com/pivotmap/pivotmap/retrieval/remote"
	"github.com/pivotmap/pivotmap/retrieval/vectorcache"
)

const vectorFile = "vectors.db"

// embedderOpener does the part of making an embedder that takes time.
type embedderOpener func(context.Context) (retrieval.Embedder, error)

func (w *Workspace) embedder() (embedderOpener, error) {
	spec := strings.TrimSpace(w.Config.Embedder)
	kind, detail, _ := strings.Cut(spec, ":")
	switch kind, detail = strings.ToLower(kind), strings.TrimSpace(detail); {
	case spec == "", strings.EqualFold(spec, "lexical"):
		return func(context.Context) (retrieval.Embedder, error) { return retrieval.Lexical{}, nil }, nil
	case kind == "minilm" && detail == "":
		return w.cached(w.downloadedMiniLM), nil
	case kind == "minilm":
		dir := w.Config.Resolve(detail)
		_, err := os.Stat(dir)
		return w.cached(func(context.Context) (retrieval.Embedder, error) { return minilm.Open(dir) }), err
	case kind == "openai", kind == "azure", kind == "gemini":
		cfg, err := w.Config.EmbedderLimits.Client(spec, w.Config.EmbedderBaseURL, w.Config.KeyEnv)
		if err != nil {
			return nil, err
		}
		if cfg.Temperature != nil || cfg.ReasoningEffort+cfg.API != "" {
			return nil, errors.New("embedder_limits takes no temperature, reasoning_effort or api")
		}
		embedder, err := remote.New(remote.Config{
			Spec: cfg.Spec, BaseURL: cfg.BaseURL, Keys: cfg.Keys, Retries: cfg.Retries,
			RequestsPerMinute: cfg.RequestsPerMinute, TokensPerMinute: cfg.TokensPerMinute, Timeout: cfg.Timeout,
		})
		return w.cached(func(context.Context) (retrieval.Embedder, error) { return embedder, nil }), err
	}
	return nil, fmt.Errorf("%q is not an embedder; write lexical, minilm, minilm:FOLDER, openai:MODEL, azure:DEPLOYMENT or gemini:MODEL", spec)
}

// cached keys vectors by the embedder's name, so another embedder never meets them.
func (w *Workspace) cached(open embedderOpener) embedderOpener {
	return func(ctx context.Context) (retrieval.Embedder, error) {
		inner, err := open(ctx)
		if err != nil {
			return nil, err
		}
		return vectorcache.New(ctx, w.Path(vectorFile), announced{inner, w.Warn})
	}
}

// downloadedMiniLM keeps one copy of the model for all of a user's workspaces.
func (w *Workspace) downloadedMiniLM(ctx context.Context) (retrieval.Embedder, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = w.Path()
	}
	dir := filepath.Join(cache, "pivotmap", "minilm")
	if embedder, err := minilm.Open(dir); !errors.Is(err, fs.ErrNotExist) {
		return embedder, err
	}
	w.Warn("downloading %s (90 MB) to %s", minilm.Model, dir)
	if err := minilm.Download(ctx, dir); err != nil {
		return nil, fmt.Errorf("%w; to use a copy that you have, set embedder: minilm:FOLDER", err)
	}
	return minilm.Open(dir)
}

// announced explains the wait when many texts are not in the cache.
type announced struct {
	retrieval.Embedder
	warn func(format string, args ...any)
}

func (a announced) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	const many = 50
	if len(texts) >= many {
		a.warn("embedding %d new texts with %s; their vectors are kept for next time", len(texts), a.Name())
	}
	return a.Embedder.Embed(ctx, texts)
}
