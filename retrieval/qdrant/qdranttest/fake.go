// Package qdranttest serves the part of Qdrant's gRPC API that pivotmap uses, on
// loopback. It keeps to the documented rules and takes every liberty that they
// leave: a write without Wait is never seen, a search without Exact misses the
// best point, and ties come in any order.
package qdranttest

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net"
	"slices"
	"sync"

	"github.com/google/uuid"
	client "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Server is a running fake.
type Server struct {
	URL string

	grpc        *grpc.Server
	key         string
	mu          sync.Mutex
	collections map[string]*collection
	written     int
}

type collection struct {
	size   int
	points map[string]*client.PointStruct
}

// Start runs a server that demands the key, unless that is empty. The caller closes it.
func Start(key string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), key: key, collections: map[string]*collection{}}
	s.grpc = grpc.NewServer(grpc.UnaryInterceptor(s.intercept))
	client.RegisterCollectionsServer(s.grpc, collections{server: s})
	client.RegisterPointsServer(s.grpc, points{server: s})
	go func() { _ = s.grpc.Serve(listener) }()
	return s, nil
}

// Close stops the server.
func (s *Server) Close() { s.grpc.Stop() }

// Collections returns the names of the collections, sorted.
func (s *Server) Collections() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.collections))
}

// Written returns how many points have been sent.
func (s *Server) Written() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written
}

// Empty removes every point and leaves the collections, as a client's crash in mid-write would.
func (s *Server) Empty() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.collections {
		clear(c.points)
	}
}

func (s *Server) intercept(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if given := metadata.ValueFromIncomingContext(ctx, "api-key"); s.key != "" && !slices.Contains(given, s.key) {
		return nil, status.Errorf(codes.Unauthenticated, "invalid api-key %q", given)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return handle(ctx, request)
}

func (s *Server) find(name string) (*collection, error) {
	if c := s.collections[name]; c != nil {
		return c, nil
	}
	return nil, status.Errorf(codes.NotFound, "collection %s does not exist", name)
}

type collections struct {
	client.UnimplementedCollectionsServer
	server *Server
}

func (c collections) Create(_ context.Context, r *client.CreateCollection) (*client.CollectionOperationResponse, error) {
	params := r.GetVectorsConfig().GetParams()
	if c.server.collections[r.GetCollectionName()] != nil {
		return nil, status.Error(codes.AlreadyExists, "the collection exists")
	}
	if params.GetSize() == 0 || params.GetDistance() != client.Distance_Cosine {
		return nil, status.Error(codes.InvalidArgument, "a size and the cosine distance are needed")
	}
	c.server.collections[r.GetCollectionName()] = &collection{int(params.GetSize()), map[string]*client.PointStruct{}}
	return &client.CollectionOperationResponse{Result: true}, nil
}

func (c collections) CollectionExists(_ context.Context, r *client.CollectionExistsRequest) (*client.CollectionExistsResponse, error) {
	return &client.CollectionExistsResponse{Result: &client.CollectionExists{Exists: c.server.collections[r.GetCollectionName()] != nil}}, nil
}

func (c collections) Delete(_ context.Context, r *client.DeleteCollection) (*client.CollectionOperationResponse, error) {
	existed := c.server.collections[r.GetCollectionName()] != nil
	delete(c.server.collections, r.GetCollectionName())
	return &client.CollectionOperationResponse{Result: existed}, nil
}

func (c collections) List(context.Context, *client.ListCollectionsRequest) (*client.ListCollectionsResponse, error) {
	response := &client.ListCollectionsResponse{}
	for name := range c.server.collections {
		response.Collections = append(response.Collections, &client.CollectionDescription{Name: name})
	}
	return response, nil
}

type points struct {
	client.UnimplementedPointsServer
	server *Server
}

func dense(point *client.PointStruct) []float32 {
	return point.GetVectors().GetVector().GetDense().GetData()
}

func (p points) Upsert(_ context.Context, r *client.UpsertPoints) (*client.PointsOperationResponse, error) {
	c, err := p.server.find(r.GetCollectionName())
	if err != nil {
		return nil, err
	}
	for _, point := range r.GetPoints() {
		_, numbered := point.GetId().GetPointIdOptions().(*client.PointId_Num)
		if !numbered && uuid.Validate(point.GetId().GetUuid()) != nil || len(dense(point)) != c.size {
			return nil, status.Errorf(codes.InvalidArgument, "the point %v has a bad id or a vector of another size", point.GetId())
		}
		if p.server.written++; r.GetWait() {
			c.points[point.GetId().String()] = point
		}
	}
	return &client.PointsOperationResponse{Result: &client.UpdateResult{}}, nil
}

func (p points) Count(_ context.Context, r *client.CountPoints) (*client.CountResponse, error) {
	c, err := p.server.find(r.GetCollectionName())
	if err != nil {
		return nil, err
	}
	return &client.CountResponse{Result: &client.CountResult{Count: uint64(len(c.points))}}, nil
}

func (p points) Query(_ context.Context, r *client.QueryPoints) (*client.QueryResponse, error) {
	c, err := p.server.find(r.GetCollectionName())
	if err != nil {
		return nil, err
	}
	query := r.GetQuery().GetNearest().GetDense().GetData()
	if len(query) != c.size || r.GetFilter() != nil {
		return nil, status.Error(codes.InvalidArgument, "the query has another size, or a filter without an index")
	}
	var found []*client.ScoredPoint
	for _, point := range c.points {
		vector := dense(point)
		score := product(query, vector) / math.Sqrt(product(query, query)*product(vector, vector))
		found = append(found, &client.ScoredPoint{Id: point.GetId(), Score: float32(score)})
	}
	slices.SortFunc(found, func(a, b *client.ScoredPoint) int { return cmp.Compare(b.GetScore(), a.GetScore()) })
	if !r.GetParams().GetExact() && len(found) > 0 {
		found = found[1:]
	}
	return &client.QueryResponse{Result: found[:min(uint64(len(found)), cmp.Or(r.GetLimit(), 10))]}, nil
}

func product(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
