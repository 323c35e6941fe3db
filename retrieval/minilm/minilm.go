// Package minilm embeds English text on the user's own machine, with the model
// all-MiniLM-L6-v2 on hugot's Go backend. It is slow, so put a
// [github.com/pivotmap/pivotmap/retrieval/vectorcache.Embedder] in front of it.
package minilm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// Dimensions is the length of a vector.
	Dimensions = 384
	// batchSize is a compromise: larger batches are faster per text, and take more memory.
	batchSize = 16
	// maxWorkers bounds the batches in memory at once. The backend gives each about one core.
	maxWorkers = 8

	modelFile     = "model.onnx"
	tokenizerFile = "tokenizer.json"
)

// Embedder is a [github.com/pivotmap/pivotmap/retrieval.Embedder]. It loads
// the model when it first has a text to embed.
type Embedder struct {
	name string
	load func() (*network, error)
	// mu lets one call run at a time, which keeps that bound.
	mu sync.Mutex
}

// Open reads the model from a folder that holds tokenizer.json, and model.onnx or
// onnx/model.onnx. If one is missing, the error wraps [io/fs.ErrNotExist].
func Open(dir string) (*Embedder, error) {
	model := filepath.Join(dir, "onnx", modelFile)
	if _, err := os.Stat(model); err != nil {
		model = filepath.Join(dir, modelFile)
	}
	weights, err1 := checksum(model)
	vocabulary, err2 := checksum(filepath.Join(dir, tokenizerFile))
	if err := cmp.Or(err1, err2); err != nil {
		return nil, fmt.Errorf("%s must hold %s and %s from %s: %w", dir, modelFile, tokenizerFile, Model, err)
	}
	return &Embedder{
		name: fmt.Sprintf("minilm-1-%.8s%.8s", weights, vocabulary),
		load: sync.OnceValues(func() (*network, error) {
			n, err := loadNetwork(dir, model)
			if err != nil {
				return nil, fmt.Errorf("%s does not hold a usable copy of %s: %w", dir, Model, err)
			}
			return n, nil
		}),
	}, nil
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// Name changes with the content of the model's files.
func (e *Embedder) Name() string { return e.name }

// Embed reads the first 128 tokens of each text. A blank text gets the zero vector.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	n, err := e.load()
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	vectors := make([][]float32, len(texts))
	var inputs []input
	for i, text := range texts {
		if in := n.prepare(i, text); in.text != "" {
			inputs = append(inputs, in)
		} else {
			vectors[i] = make([]float32, Dimensions)
		}
	}
	// A batch is padded to its longest text, so texts of a length go together.
	slices.SortStableFunc(inputs, func(a, b input) int { return cmp.Compare(a.tokens, b.tokens) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	for batch := range slices.Chunk(inputs, batchSize) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return n.run(batch, vectors)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return vectors, nil
}
