package minilm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pivotmap/pivotmap/retrieval/minilm"
)

// The example has no stated output, so that tests compile it and download nothing.
func Example() {
	ctx := context.Background()
	if err := minilm.Download(ctx, "minilm"); err != nil {
		log.Fatal(err)
	}
	embedder, err := minilm.Open("minilm")
	if err != nil {
		log.Fatal(err)
	}
	vectors, err := embedder.Embed(ctx, []string{"refund a customer"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(vectors[0]))
}
