package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pivotmap/pivotmap/internal/process"
)

// The routes by which the bridge gets its job and returns the output. The
// version keeps a bridge of another release, as in an old image, from misreading them.
const (
	jobRoute    = "/bridge/v1/job"
	outputRoute = "/bridge/v1/output"
)

// tunnel is the only way out of a sandbox: HTTP/2 over the bridge's standard
// input and output. Unlike a mounted socket, those also reach into Docker's virtual machine.
type tunnel struct {
	job            job
	door           http.Handler
	stdout, stderr io.Writer
}

func (t tunnel) run(ctx context.Context, in isolation, f folder) error {
	theirInput, toBridge, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirInput.Close()
	defer toBridge.Close()
	fromBridge, theirOutput := io.Pipe()
	defer fromBridge.Close()
	var fetched atomic.Bool
	mux := http.NewServeMux()
	mux.Handle("/", t.door)
	mux.HandleFunc(jobRoute, func(w http.ResponseWriter, _ *http.Request) {
		fetched.Store(json.NewEncoder(w).Encode(t.job) == nil)
	})
	mux.HandleFunc(outputRoute, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(t.stdout, r.Body) })
	near := joined(fromBridge, toBridge)
	defer near.Close()
	defer serve(newSingleListener(near), mux).Close()

	start, stop := in.commands(f)
	cmd := exec.Command(start[0], start[1:]...) //nolint:gosec,noctx // Our own command line; Run ends it.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, t.stderr
	if stop == nil {
		// The sandbox's first process is a copy of this one, and its environment can be read inside.
		cmd.Env = []string{}
	}
	err = process.Run(ctx, cmd)
	if err != nil && stop != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
		defer cancel()
		_ = exec.CommandContext(ctx, stop[0], stop[1:]...).Run() //nolint:gosec // It fails when the container has already gone.
	}
	if err == nil && !fetched.Load() {
		return errors.New("the bridge ended without asking for its job")
	}
	return err
}

// joined makes one connection of two streams, and closes the reader when that ends.
func joined(in io.ReadCloser, out io.Writer) net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, in) // Either end's failure shows as a closed connection.
		_, _ = far.Close(), in.Close()
	}()
	go func() {
		_, _ = io.Copy(out, far)
		_ = far.Close()
	}()
	return near
}

// singleListener accepts one connection.
type singleListener struct {
	waiting chan net.Conn
	address net.Addr
	closing sync.Once
}

func newSingleListener(conn net.Conn) *singleListener {
	l := &singleListener{waiting: make(chan net.Conn, 1), address: conn.LocalAddr()}
	l.waiting <- conn
	return l
}

func (l *singleListener) Accept() (net.Conn, error) {
	if conn, ok := <-l.waiting; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l *singleListener) Close() error {
	l.closing.Do(func() { close(l.waiting) })
	return nil
}

func (l *singleListener) Addr() net.Addr { return l.address }
