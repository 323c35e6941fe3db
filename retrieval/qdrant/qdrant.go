// Package qdrant keeps a [retrieval.Index] on a Qdrant server, over gRPC.
//
// A collection is named after its owner and a hash of its content, so its name
// never comes to mean other vectors. Indexes that share a server cannot change
// each other's results, and content that is already there is not sent again.
package qdrant

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	client "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/pivotmap/pivotmap/internal/redact"
	"github.com/pivotmap/pivotmap/retrieval"
)

const (
	grpcPort, restPort = 6334, 6333
	requestTimeout     = time.Minute
	// maxAnswer is above gRPC's 4 MiB, since a tie can need every point's score.
	maxAnswer = 256 << 20
	// tieMargin is how many results past k are fetched to see where a tie ends.
	tieMargin = 32
)

var errClosed = errors.New("the index is closed")

// Config says where an index lives.
type Config struct {
	// URL is http://HOST[:PORT], or https:// for TLS. The port is that of gRPC, 6334 unless given.
	URL    string
	APIKey string
	// Owner is any text that is unique to the user of the index. Filling an index
	// removes the owner's other collections, and nobody else's.
	Owner string
}

// Index is an exact [retrieval.Index]. Its collection stays on the server after Close.
type Index struct {
	server  *client.Client
	address string
	prefix  string
	secrets redact.Redactor

	mu      sync.RWMutex
	content *content
	closed  bool
	// filling lets one caller at a time write to the server.
	filling sync.Mutex
}

// New returns an empty index. It makes no request.
func New(cfg Config) (*Index, error) {
	if cfg.Owner == "" {
		return nil, errors.New("qdrant: the index has no owner")
	}
	settings, err := parseURL(cfg.URL)
	if err != nil {
		return nil, fmt.Errorf("qdrant: %w", err)
	}
	x := &Index{
		address: fmt.Sprint(settings.Host, ":", settings.Port),
		prefix:  fmt.Sprintf("pivotmap-%.8x-", sha256.Sum256([]byte(cfg.Owner))),
	}
	x.secrets.Add("key", cfg.APIKey)
	settings.GrpcOptions = []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxAnswer)), grpc.WithChainUnaryInterceptor(bounded(cfg.APIKey)),
	}
	if x.server, err = client.NewClient(settings); err != nil {
		return nil, x.explain(err)
	}
	// An index that is dropped without Close would otherwise keep its connection for good.
	runtime.AddCleanup(x, func(server *client.Client) { _ = server.Close() }, x.server)
	return x, nil
}

// bounded gives each request a time-out and the key. Given the key, the client would write to the log.
func bounded(key string) grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		if key != "" {
			ctx = metadata.AppendToOutgoingContext(ctx, "api-key", key)
		}
		return invoke(ctx, method, request, reply, conn, opts...)
	}
}

// parseURL leaves the URL out of its errors, since it may hold a key.
func parseURL(text string) (*client.Config, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || !slices.Contains([]string{"http", "https", "grpc"}, address.Scheme) {
		return nil, errors.New("write the URL as http://HOST:6334, or https://HOST:6334 for TLS")
	}
	if address.User != nil || address.RawQuery != "" {
		return nil, errors.New("the URL takes no login or query; give the API key apart from it")
	}
	port, err := strconv.ParseUint(cmp.Or(address.Port(), strconv.Itoa(grpcPort)), 10, 16)
	if err != nil || port == 0 {
		return nil, errors.New("the port must be from 1 to 65535")
	}
	if port == restPort {
		return nil, fmt.Errorf("port %d is that of the REST API; give that of gRPC, %d", restPort, grpcPort)
	}
	return &client.Config{
		Host: strings.TrimSuffix(address.Host, ":"+address.Port()), Port: int(port), UseTLS: address.Scheme == "https",
		PoolSize: 1, SkipCompatibilityCheck: true, KeepAliveTime: -1,
	}, nil
}

// Replace implements [retrieval.Index].
func (x *Index) Replace(ctx context.Context, entries []retrieval.Entry) error {
	next, err := newContent(x.prefix, entries)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return errClosed
	}
	if err := x.store(ctx, next); err != nil {
		return cmp.Or(ctx.Err(), x.explain(err))
	}
	if err := x.prune(ctx, next); err != nil {
		return cmp.Or(ctx.Err(), x.explain(err))
	}
	x.content = next
	return nil
}

// Search implements [retrieval.Index].
func (x *Index) Search(ctx context.Context, query []float32, k int) ([]retrieval.Hit, error) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.closed {
		return nil, errClosed
	}
	c := x.content
	if c == nil || c.dimensions == 0 {
		return nil, ctx.Err()
	}
	unit, err := normalise(query, c.dimensions)
	if err != nil {
		return nil, fmt.Errorf("query: %w", err)
	}
	if k = min(k, len(c.points)); unit == nil || k <= 0 {
		return nil, ctx.Err()
	}
	// The server keeps an arbitrary part of a tie, so all of the tie at place k must be in hand.
	for limit := k + tieMargin; ; limit *= 4 {
		hits, err := x.nearest(ctx, c, unit, min(limit, len(c.points)))
		if err != nil {
			return nil, cmp.Or(ctx.Err(), x.explain(err))
		}
		if len(hits) == len(c.points) || hits[len(hits)-1].Score < hits[k-1].Score {
			return hits[:k:k], nil
		}
	}
}

// Close implements [retrieval.Index].
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return nil
	}
	x.content, x.closed = nil, true
	return x.server.Close()
}

func (x *Index) explain(err error) error {
	advice := ""
	switch status.Code(err) {
	case codes.Unavailable:
		advice = " (check that the server runs, and that this is its gRPC port)"
	case codes.Unauthenticated, codes.PermissionDenied:
		advice = " (check the API key)"
	}
	return fmt.Errorf("qdrant at %s: %s%s", x.address, x.secrets.Message(err.Error()), advice)
}
