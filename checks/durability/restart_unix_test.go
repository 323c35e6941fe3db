//go:build unix

package durability

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// server is a Neo4j that belongs to one test.
type server struct {
	user
	home, port string
}

func (s server) script(action string) {
	s.Helper()
	cmd := exec.Command("../../scripts/neo4j.sh", action)
	cmd.Env = append(os.Environ(), "PIVOTMAP_NEO4J_HOME="+s.home, "PIVOTMAP_NEO4J_PORT="+s.port)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, out)
	}
}

// relay passes connections on to the server, and kills it when its allowance of bytes is spent.
type relay struct {
	server
	allowance atomic.Int64
}

func (r *relay) serve(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			upstream, err := net.Dial("tcp", "127.0.0.1:"+r.port)
			if err != nil {
				return
			}
			// Either copy ends when a side hangs up, which is all that there is to say.
			go func() {
				defer upstream.Close()
				_, _ = io.Copy(io.MultiWriter(upstream, r), client)
			}()
			_, _ = io.Copy(client, upstream)
		}()
	}
}

func (r *relay) Write(data []byte) (int, error) {
	if left := r.allowance.Add(-int64(len(data))); left > 0 || left+int64(len(data)) <= 0 {
		return len(data), nil
	}
	text, _ := os.ReadFile(filepath.Join(r.home, "pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, err
	}
	return len(data), syscall.Kill(pid, syscall.SIGKILL)
}

func TestNeo4jRestartInMidWrite(t *testing.T) {
	if os.Getenv("PIVOTMAP_TEST_NEO4J_RESTART") == "" {
		t.Skip("set PIVOTMAP_TEST_NEO4J_RESTART to start a Neo4j for this test alone, twice")
	}
	u := newUser(t)
	front, err := net.Listen("tcp", "127.0.0.1:0")
	u.check(err)
	defer front.Close()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	u.check(err)
	u.check(free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	r := &relay{server: server{u, t.TempDir(), port}}
	r.script("start")
	defer r.script("stop")
	go r.serve(front)
	u.neo4j = "bolt://" + front.Addr().String()
	u.importOffice()

	// Only writes send this much. The lock lets one command write at a time, so the others are reading or waiting.
	r.allowance.Store(60_000)
	var jobs []job
	var running []*process
	for n, kind := range jobKinds {
		jobs = append(jobs, kind(u, n))
		running = append(running, u.start(jobs[n].args...))
	}
	failed := 0
	for _, p := range running {
		if !p.acknowledged() {
			if failed++; p.code() != 1 || !strings.Contains(p.stderr.String(), "cannot reach Neo4j") {
				t.Error(p)
			}
		}
		t.Logf("%s: %d %s", p.Args[1], p.code(), &p.stderr)
	}
	if failed == 0 || r.allowance.Load() > 0 {
		t.Fatal("the server was not killed in time")
	}
	r.script("stop")
	r.script("start")
	u.healthy()
	// The import comes last, since a run is not resumed once the tools have changed.
	for n, j := range slices.Backward(jobs) {
		j.recover(running[n])
	}
	u.healthy(jobs...)
}
