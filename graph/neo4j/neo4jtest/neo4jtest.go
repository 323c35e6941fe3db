// Package neo4jtest gives tests a real Neo4j server, one test at a time.
package neo4jtest

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/pivotmap/pivotmap/graph/neo4j"
)

const lockPatience = 8 * time.Minute

// Config returns a server whose graph is empty and at revision 0. The server is
// the one at PIVOTMAP_TEST_NEO4J, whose pivotmap graph is DELETED, or else a
// container. With neither, the test is skipped.
//
// Neo4j Community has one database, so the test holds it against all other tests
// and processes until it ends. Its subtests must call [Reset], not Config.
func Config(tb testing.TB) neo4j.Config {
	tb.Helper()
	address := os.Getenv("PIVOTMAP_TEST_NEO4J")
	if address == "" {
		return neo4j.Config{URL: startContainer(tb)}
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil {
		tb.Fatal("write PIVOTMAP_TEST_NEO4J as bolt://HOST:PORT, with any password in NEO4J_PASSWORD")
	}
	// By port alone, since one host has several names.
	lock(tb, filepath.Join(os.TempDir(), fmt.Sprintf("pivotmap-neo4j-%s.lock", cmp.Or(parsed.Port(), "7687"))))
	config := neo4j.Config{URL: address, Username: os.Getenv("NEO4J_USERNAME"), Password: os.Getenv("NEO4J_PASSWORD")}
	Reset(tb, config)
	return config
}

func lock(tb testing.TB, path string) {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), lockPatience)
	defer cancel()
	file := flock.New(path)
	if _, err := file.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		tb.Fatalf("waiting for other tests to release Neo4j (%s): %v", path, err)
	}
	tb.Cleanup(func() { _ = file.Unlock() })
}

// Reset deletes pivotmap's nodes, and with them the revision. Other nodes stay.
func Reset(tb testing.TB, config neo4j.Config) {
	tb.Helper()
	Exec(tb, config, "MATCH (n) WHERE n.pivotmap = true CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 5000 ROWS", nil)
}

// Exec runs Cypher that may write, as a user in Neo4j Browser would. It may be called in a cleanup.
func Exec(tb testing.TB, config neo4j.Config, cypher string, params map[string]any) {
	tb.Helper()
	if err := exec(context.Background(), config, cypher, params); err != nil {
		tb.Fatalf("running %q on %s: %v", cypher, config.URL, err)
	}
}

func exec(ctx context.Context, config neo4j.Config, cypher string, params map[string]any) error {
	auth := driver.NoAuth()
	if config.Password != "" {
		auth = driver.BasicAuth(cmp.Or(config.Username, "neo4j"), config.Password, "")
	}
	server, err := driver.NewDriverWithContext(config.URL, auth)
	if err != nil {
		return err
	}
	defer server.Close(ctx)
	session := server.NewSession(ctx, driver.SessionConfig{})
	defer session.Close(ctx)
	result, err := session.Run(ctx, cypher, params)
	if err != nil {
		return err
	}
	_, err = result.Consume(ctx)
	return err
}
