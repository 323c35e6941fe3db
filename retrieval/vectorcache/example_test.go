package vectorcache_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/pivotmap/pivotmap/retrieval/vectorcache"
)

// slow stands for a model that is costly to call.
type slow struct{}

func (slow) Name() string { return "slow-v1" }

func (slow) Embed(_ context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for _, text := range texts {
		fmt.Println("embedding:", text)
		vectors = append(vectors, []float32{1, float32(len(text))})
	}
	return vectors, nil
}

func Example() {
	folder, err := os.MkdirTemp("", "vectors")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	ctx := context.Background()
	embedder, err := vectorcache.New(ctx, filepath.Join(folder, "vectors.db"), slow{})
	if err != nil {
		log.Fatal(err)
	}
	for _, texts := range [][]string{{"send mail"}, {"send mail", "pay a bill"}} {
		if _, err := embedder.Embed(ctx, texts); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// embedding: send mail
	// embedding: pay a bill
}
