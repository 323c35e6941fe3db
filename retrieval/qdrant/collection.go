package qdrant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	client "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pivotmap/pivotmap/retrieval"
)

const (
	// batchBytes keeps a write well below gRPC's limit of 4 MiB.
	batchBytes = 1 << 20
	// attempts bounds the repairs of a collection that others keep removing.
	attempts = 3
)

var errChanged = errors.New("the collection does not hold what was stored in it; delete it, and it will be built again")

// complete reports whether the server holds all of the content. A collection can
// be partial after a crash, and gone after another process of the same owner pruned it.
func (x *Index) complete(ctx context.Context, c *content) (bool, error) {
	count, err := x.server.Count(ctx, &client.CountPoints{CollectionName: c.name, Exact: new(true)})
	if status.Code(err) == codes.NotFound {
		return false, nil
	}
	return count == uint64(len(c.points)), err
}

// store sends the content unless it is there. Writing it twice, or from two processes, does no harm.
func (x *Index) store(ctx context.Context, c *content) (err error) {
	if len(c.points) == 0 {
		return ctx.Err()
	}
	for range attempts {
		var done bool
		if done, err = x.complete(ctx, c); done || err != nil {
			return err
		}
		if err = x.fill(ctx, c); status.Code(err) != codes.NotFound {
			break
		}
	}
	return err
}

func (x *Index) fill(ctx context.Context, c *content) error {
	x.filling.Lock()
	defer x.filling.Unlock()
	err := x.server.CreateCollection(ctx, &client.CreateCollection{
		CollectionName: c.name,
		VectorsConfig:  client.NewVectorsConfig(&client.VectorParams{Size: uint64(c.dimensions), Distance: client.Distance_Cosine}),
		// Searches are exact, so an approximate index would be built for nothing.
		HnswConfig: &client.HnswConfigDiff{M: new(uint64(0))},
	})
	if err != nil {
		// Versions differ in their code for a collection that exists.
		if exists, _ := x.server.CollectionExists(ctx, c.name); !exists {
			return err
		}
	}
	var position uint64
	for batch := range slices.Chunk(c.points, 1+batchBytes/(4*c.dimensions+256)) {
		points := make([]*client.PointStruct, len(batch))
		for i, entry := range batch {
			points[i] = &client.PointStruct{
				Id: client.NewIDNum(position), Vectors: client.NewVectorsDense(entry.Vector),
				Payload: map[string]*client.Value{"id": client.NewValueString(strings.ToValidUTF8(entry.ID, "?"))},
			}
			position++
		}
		if _, err := x.server.Upsert(ctx, &client.UpsertPoints{CollectionName: c.name, Points: points, Wait: new(true)}); err != nil {
			return err
		}
	}
	return nil
}

// prune removes the owner's other collections.
func (x *Index) prune(ctx context.Context, kept *content) error {
	names, err := x.server.ListCollections(ctx)
	for _, name := range names {
		if strings.HasPrefix(name, x.prefix) && name != kept.name {
			// Another process may have got there first, and what stays is pruned next time.
			_ = x.server.DeleteCollection(ctx, name)
		}
	}
	return err
}

// nearest returns exactly n hits, best first, from a collection that it has found complete.
func (x *Index) nearest(ctx context.Context, c *content, unit []float32, n int) (hits []retrieval.Hit, err error) {
	for range attempts {
		if err = x.store(ctx, c); err != nil {
			break
		}
		if hits, err = x.query(ctx, c, unit, n); status.Code(err) != codes.NotFound && !errors.Is(err, errChanged) {
			break
		}
	}
	return hits, err
}

func (x *Index) query(ctx context.Context, c *content, unit []float32, n int) ([]retrieval.Hit, error) {
	found, err := x.server.Query(ctx, &client.QueryPoints{
		CollectionName: c.name, Query: client.NewQueryDense(unit), Limit: new(uint64(n)), Params: &client.SearchParams{Exact: new(true)},
	})
	if err != nil {
		return nil, err
	}
	var hits []retrieval.Hit
	for _, point := range found {
		if position := point.GetId().GetNum(); point.GetId().GetUuid() == "" && position < uint64(len(c.points)) {
			hits = append(hits, retrieval.Hit{ID: c.points[position].ID, Score: max(-1, min(1, float64(point.GetScore())))})
		}
	}
	if len(hits) != n {
		return nil, errChanged
	}
	slices.SortFunc(hits, func(a, b retrieval.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
	return hits, nil
}
