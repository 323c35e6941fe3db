package storetest

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pivotmap/pivotmap/graph"
)

const (
	jobVariable     = "PIVOTMAP_STORETEST_JOB"
	addressVariable = "PIVOTMAP_STORETEST_ADDRESS"

	writers        = 3
	updatesEach    = 6
	generationSize = 1500
)

// generation replaces the whole graph with a ring of steps that all carry the
// number n, so any mix of two revisions shows.
func generation(n graph.Revision, size int) graph.Batch {
	var batch graph.Batch
	props := graph.Props{"n": int64(n)}
	for i := range size {
		step := key(graph.Step, i)
		batch.DeleteNodes = append(batch.DeleteNodes, step)
		batch.PutNodes = append(batch.PutNodes, graph.Node{Key: step, Props: props})
		batch.PutEdges = append(batch.PutEdges, edge(step, graph.Next, key(graph.Step, (i+1)%size), props))
	}
	return batch
}

func requireWhole(t *testing.T, s *graph.Snapshot, size int) {
	t.Helper()
	requireGraph(t, modelOf(generation(s.Revision(), size)), s)
}

const ringSize = 40

// count adds one to the number that it reads, several times over.
func count(ctx context.Context, store graph.Store) error {
	for range updatesEach {
		err := graph.Update(ctx, store, []graph.Label{graph.Step}, func(s *graph.Snapshot) (graph.Batch, error) {
			first, _ := s.Node(key(graph.Step, 0))
			return generation(graph.Revision(first.Props.Int("n")+1), ringSize), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// race reads while the writers count, and checks that no update was lost.
func race(t *testing.T, f fixture, writer func() error) {
	var group errgroup.Group
	for range writers {
		group.Go(writer)
	}
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()
	for len(done) == 0 {
		if s := f.load(t, graph.Step); s.Revision() > 0 {
			requireWhole(t, s, ringSize)
		}
	}
	require.NoError(t, <-done)
	last := f.load(t)
	require.EqualValues(t, writers*updatesEach, last.Revision())
	requireWhole(t, last, ringSize)
}

func testConcurrentWriters(t *testing.T, f fixture) {
	race(t, f, func() error { return count(t.Context(), f.Store) })
}

func testConcurrentProcesses(t *testing.T, f fixture) {
	race(t, f, func() error {
		if output, err := f.child(t, "count").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	})
}

// testKilledWriter kills a process that does nothing but apply, at several points of a batch.
func testKilledWriter(t *testing.T, f fixture) {
	for _, share := range []float64{0.2, 0.5, 0.9} {
		child := f.child(t, "rewrite")
		var stderr bytes.Buffer
		child.Stderr = &stderr
		stdout, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		var durable graph.Revision
		var took time.Duration
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		_, err = fmt.Sscan(line, &durable, &took)
		require.NoError(t, err, line)
		time.Sleep(time.Duration(share * float64(took)))
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())
		require.Empty(t, stderr.String())

		after := f.load(t)
		require.GreaterOrEqual(t, after.Revision(), durable)
		requireWhole(t, after, generationSize)
	}
	require.NoError(t, count(t.Context(), f.Store), "the killed writers left a lock behind")
}

func (f fixture) child(t *testing.T, job string) *exec.Cmd {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(f.test), "/", "$/^") + "$"
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+pattern)
	child.Env = append(os.Environ(), jobVariable+"="+job, addressVariable+"="+f.address)
	return child
}

// serveAsChild does the job that a parent asked for, if there is one.
func serveAsChild(t *testing.T, backend Backend) bool {
	job := os.Getenv(jobVariable)
	if job == "" {
		return false
	}
	store := fixture{backend: backend, address: os.Getenv(addressVariable)}.open(t)
	if job == "count" {
		require.NoError(t, count(t.Context(), store))
		return true
	}
	// Bounded, in case the parent dies before it can kill this process.
	for range 100 {
		start, next := time.Now(), graph.Revision(0)
		require.NoError(t, graph.Update(t.Context(), store, []graph.Label{graph.Run}, func(s *graph.Snapshot) (graph.Batch, error) {
			next = s.Revision() + 1
			return generation(next, generationSize), nil
		}))
		fmt.Println(next, int64(time.Since(start)))
	}
	return true
}
