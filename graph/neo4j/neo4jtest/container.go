package neo4jtest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/pivotmap/pivotmap/internal/testenv"
)

const image = "neo4j:5.26.30-community"

// startContainer returns the URL of a new server that ends with the test.
func startContainer(tb testing.TB) string {
	tb.Helper()
	if err := checkEngine(tb.Context()); err != nil {
		testenv.Missing(tb, "no Neo4j and no container engine; run scripts/neo4j.sh start and set PIVOTMAP_TEST_NEO4J=bolt://127.0.0.1:7687")
	}
	server, err := testcontainers.Run(tb.Context(), image,
		testcontainers.WithExposedPorts("7687/tcp"),
		testcontainers.WithEnv(map[string]string{"NEO4J_AUTH": "none", "NEO4J_dbms_usage__report_enabled": "false"}),
		testcontainers.WithWaitStrategy(wait.ForLog("Started.").WithStartupTimeout(3*time.Minute)),
	)
	testcontainers.CleanupContainer(tb, server)
	if err != nil {
		tb.Fatalf("starting %s: %v", image, err)
	}
	address, err := server.PortEndpoint(tb.Context(), "7687/tcp", "bolt")
	if err != nil {
		tb.Fatalf("finding the Bolt port of %s: %v", image, err)
	}
	return address
}

func checkEngine(ctx context.Context) (err error) {
	// The library panics when it finds no engine.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return err
	}
	defer provider.Close()
	return provider.Health(ctx)
}
