package qdrant_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/retrieval/indextest"
	"github.com/pivotmap/pivotmap/retrieval/qdrant"
	"github.com/pivotmap/pivotmap/retrieval/qdrant/qdranttest"
)

func fake(t *testing.T, key string) *qdranttest.Server {
	server, err := qdranttest.Start(key)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

func open(t *testing.T, cfg qdrant.Config) *qdrant.Index {
	index, err := qdrant.New(cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, index.Close()) })
	return index
}

// runContract gives every test one owner, so that a real server keeps one small collection.
func runContract(t *testing.T, url, key string) {
	indextest.Run(t, func(t *testing.T) retrieval.Index {
		return open(t, qdrant.Config{URL: url, APIKey: key, Owner: "contract suite"})
	})
}

func TestContractOnFake(t *testing.T) { runContract(t, fake(t, "fake-key-1").URL, "fake-key-1") }

func TestContractOnServer(t *testing.T) {
	if url := os.Getenv("PIVOTMAP_TEST_QDRANT"); url != "" {
		runContract(t, url, os.Getenv("QDRANT_API_KEY"))
		return
	}
	testcontainers.SkipIfProviderIsNotHealthy(t)
	container, err := testcontainers.Run(t.Context(), "qdrant/qdrant:v1.17.0",
		testcontainers.WithExposedPorts("6334/tcp"), testcontainers.WithWaitStrategy(wait.ForListeningPort("6334/tcp")),
		testcontainers.WithEnv(map[string]string{"QDRANT__TELEMETRY_DISABLED": "true"}))
	testcontainers.CleanupContainer(t, container)
	require.NoError(t, err)
	url, err := container.PortEndpoint(t.Context(), "6334/tcp", "http")
	require.NoError(t, err)
	runContract(t, url, "")
}

func filled(t *testing.T, server *qdranttest.Server, owner, id string) *qdrant.Index {
	index := open(t, qdrant.Config{URL: server.URL, Owner: owner})
	require.NoError(t, index.Replace(t.Context(), []retrieval.Entry{{ID: id, Vector: []float32{1, 0}}}))
	return index
}

func finds(t *testing.T, index *qdrant.Index, id string) {
	t.Helper()
	hits, err := index.Search(t.Context(), []float32{1, 0}, 5)
	require.NoError(t, err)
	require.Equal(t, []retrieval.Hit{{ID: id, Score: 1}}, hits)
}

func TestSharingAServer(t *testing.T) {
	server := fake(t, "")
	mine, theirs := filled(t, server, "me", "a"), filled(t, server, "them", "b\xff")
	filled(t, server, "me", "a")
	finds(t, mine, "a")
	finds(t, theirs, "b\xff")
	require.Equal(t, 2, server.Written(), "content that is there is not sent again")

	newer := filled(t, server, "me", "c")
	require.Len(t, server.Collections(), 2, "the owner's old collection is pruned")
	finds(t, theirs, "b\xff")
	require.Equal(t, 3, server.Written(), "another owner's is not")
	finds(t, mine, "a")
	finds(t, newer, "c")

	server.Empty()
	finds(t, newer, "c")
}

func TestContentLargerThanOneMessage(t *testing.T) {
	entries := make([]retrieval.Entry, 700)
	for i := range entries {
		entries[i] = retrieval.Entry{ID: fmt.Sprint(i), Vector: make([]float32, 2048)}
		entries[i].Vector[i] = 1
	}
	index := open(t, qdrant.Config{URL: fake(t, "").URL, Owner: "me"})
	require.NoError(t, index.Replace(t.Context(), entries))
	hits, err := index.Search(t.Context(), entries[699].Vector, 2)
	require.NoError(t, err)
	require.Equal(t, []retrieval.Hit{{ID: "699", Score: 1}, {ID: "0"}}, hits)
}

func TestErrorsAdviseAndHideTheKey(t *testing.T) {
	const key = "wrong-key-12345"
	for url, want := range map[string]string{
		"": "write the URL", "ftp://db": "write the URL", "db:6333": "REST", "http://db:99999": "65535", "http://db?api-key=" + key: "no login",
	} {
		_, err := qdrant.New(qdrant.Config{URL: url, Owner: "me"})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), key)
	}
	server := fake(t, "right-key")
	index := open(t, qdrant.Config{URL: server.URL, APIKey: key, Owner: "me"})
	entries := []retrieval.Entry{{ID: "a", Vector: []float32{1}}}
	err := index.Replace(t.Context(), entries)
	require.ErrorContains(t, err, "check the API key")
	require.NotContains(t, err.Error(), key)
	server.Close()
	require.ErrorContains(t, index.Replace(t.Context(), entries), "check that the server runs")
}

func Example() {
	server, _ := qdranttest.Start("") // In place of a server at http://localhost:6334.
	defer server.Close()

	index, _ := qdrant.New(qdrant.Config{URL: server.URL, Owner: "example"})
	defer index.Close()
	ctx := context.Background()
	searcher, _ := retrieval.NewSearcher(ctx, retrieval.Lexical{}, index, []retrieval.Document{
		{ID: "mail", Text: "Send an email"}, {ID: "refund", Text: "Refund a payment"},
	})
	hits, _ := searcher.Search(ctx, "refund", 1)
	fmt.Println(hits[0].ID)
	// Output: refund
}
