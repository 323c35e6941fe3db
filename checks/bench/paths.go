//go:build linux

package main

import (
	"context"
	_ "embed" // for the query
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

//go:embed top_paths.cypher
var topPathsQuery string

// hop extends each type's best route by one tool, and keeps the better of old and new.
const hop = `
  CALL (t, route) {
    RETURN t AS u, route AS longer
    UNION ALL
    MATCH (t)<-[q:REQUIRES]-(m)-[y:YIELDS]->(u)
    WHERE u <> t AND NOT m IN route
    RETURN u, [route[0] * 0.92 * sqrt(q.confidence * y.confidence) * CASE WHEN m.harm > 0 THEN 0.6 ELSE 1.0 END] + route[1..] + m AS longer
  }
  WITH u AS t, max(longer) AS route`

const (
	topPaths = 100
	// searchesPerRepeat is enough runs for Java to compile the query's hot code.
	searchesPerRepeat = 20
)

func (b *bench) paths(ctx context.Context) (section, error) {
	s := section{method: fmt.Sprintf("Elapsed time on generated worlds, the least of %d runs on each side. The Go search starts from a built index. "+
		"Neo4j holds only the tools and types, and runs `checks/bench/top_paths.cypher`, which does less than the Go search; "+
		"its time for planning and for the round trip is subtracted.", b.repeat*searchesPerRepeat)}
	for _, size := range []int{small, large} {
		catalog := worldgen.Catalog(worldSeed, size)
		var index *paths.Index
		indexing, _ := b.fastest(func() (int, error) { index = paths.NewIndex(catalog); return 0, nil }, 0) // it cannot fail
		ours, err := b.fastest(func() (int, error) {
			found, err := index.Search(ctx, paths.Options{Limit: topPaths})
			return len(found.Paths), err
		}, topPaths)
		if err != nil {
			return s, err
		}
		r := row{measure: fmt.Sprintf("Top 100 paths, %d environments", size), ours: duration(ours), base: "Neo4j is missing; see -neo4j", aim: atLeast(10)}
		if b.neo4j != "" {
			theirs, err := b.cypherPaths(ctx, catalog)
			if err != nil {
				return s, err
			}
			r.base, r.ratio = "Cypher: "+duration(theirs), ratio(theirs, ours)
		}
		s.rows = append(s.rows, r)
		s.method += fmt.Sprintf(" Indexing %d environments takes %s.", size, duration(indexing))
	}
	return s, nil
}

// fastest times a search that must return a number of paths.
func (b *bench) fastest(search func() (int, error), want int) (time.Duration, error) {
	least := time.Duration(math.MaxInt64)
	for range b.repeat * searchesPerRepeat {
		start := time.Now()
		found, err := search()
		least = min(least, time.Since(start))
		if err != nil {
			return 0, err
		}
		if found != want {
			return 0, fmt.Errorf("a search found %d paths and not %d", found, want)
		}
	}
	return least, nil
}

// cypherPaths loads the catalog into Neo4j, times the query, and removes what it loaded.
func (b *bench) cypherPaths(ctx context.Context, catalog scenario.Catalog) (_ time.Duration, err error) {
	store, err := neo4j.Open(ctx, neo4j.Config{URL: b.neo4j, Username: os.Getenv("NEO4J_USERNAME"), Password: os.Getenv("NEO4J_PASSWORD")})
	if err != nil {
		return 0, err
	}
	defer store.Close()
	var loaded graph.Batch
	err = graph.Update(ctx, store, graph.Labels(), func(s *graph.Snapshot) (graph.Batch, error) {
		if len(s.AllNodes()) > 0 {
			return graph.Batch{}, errors.New("this Neo4j already holds a pivotmap graph; start an empty one with scripts/neo4j.sh")
		}
		edit := graph.EditCatalog(s)
		for _, env := range catalog.Environments {
			edit.PutEnvironment(env, nil, nil)
		}
		loaded = edit.Batch()
		return loaded, nil
	})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, unload(context.WithoutCancel(ctx), store, loaded.PutNodes)) }()

	query := strings.Replace(topPathsQuery, "//HOPS", strings.Repeat(hop, paths.DefaultMaxHops-1), 1)
	search := func(once ...int) func() (int, error) {
		return func() (int, error) {
			result, err := store.Query(ctx, query, map[string]any{"once": append([]int{}, once...), "limit": topPaths}, neo4j.Limits{Time: 5 * time.Minute})
			return len(result.Rows), err
		}
	}
	whole, err := b.fastest(search(1), topPaths)
	if err != nil {
		return 0, err
	}
	overhead, err := b.fastest(search(), 0)
	return whole - overhead, err
}

func unload(ctx context.Context, store graph.Store, nodes []graph.Node) error {
	for chunk := range slices.Chunk(nodes, 10_000) {
		var batch graph.Batch
		for _, node := range chunk {
			batch.DeleteNodes = append(batch.DeleteNodes, node.Key)
		}
		if err := graph.Update(ctx, store, []graph.Label{graph.Run}, func(*graph.Snapshot) (graph.Batch, error) { return batch, nil }); err != nil {
			return err
		}
	}
	return nil
}
