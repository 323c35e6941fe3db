package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/sqlite"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "graph")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	store, err := sqlite.Open(ctx, filepath.Join(folder, "graph.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	mail := graph.Key{Label: graph.Environment, ID: "Mail"}
	send := graph.Key{Label: graph.Tool, ID: "Mail/send"}
	_, err = store.Apply(ctx, 0, graph.Batch{
		PutNodes: []graph.Node{{Key: mail}, {Key: send, Props: graph.Props{"effect": "send"}}},
		PutEdges: []graph.Edge{{EdgeKey: graph.EdgeKey{From: mail, Relation: graph.Offers, To: send}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	snapshot, err := store.Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	tool, _ := snapshot.Node(snapshot.Out(mail, graph.Offers)[0].To)
	fmt.Println(snapshot.Revision(), tool.ID, tool.Props)
	// Output: 1 Mail/send map[effect:send]
}
