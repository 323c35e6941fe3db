package neo4j_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pivotmap/pivotmap/graph/neo4j"
)

// This example needs a server, which scripts/neo4j.sh starts.
func ExampleStore_Query() {
	ctx := context.Background()
	store, err := neo4j.Open(ctx, neo4j.Config{URL: "bolt://127.0.0.1:7687"})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	result, err := store.Query(ctx, "MATCH (t:Tool {effect: $effect}) RETURN t.id ORDER BY t.id",
		map[string]any{"effect": "pay"}, neo4j.Limits{Rows: 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Rows, result.Truncated)
}
