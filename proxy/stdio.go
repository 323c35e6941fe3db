package proxy

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/pivotmap/pivotmap/internal/mcpclient"
)

// farewell is how long open requests get to finish once the client's input has ended.
const farewell = 5 * time.Second

// Serve answers one client, a message on each line, until its input or the context ends.
func (p *Proxy) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s, err := p.open("stdio")
	if err != nil {
		return err
	}
	var writing sync.Mutex
	general := &stream{func(data []byte) {
		writing.Lock()
		defer writing.Unlock()
		if data != nil && s.ctx.Err() == nil {
			if _, err := out.Write(append(data, '\n')); err != nil {
				s.cancel()
			}
		}
	}}
	s.general = general
	ended := make(chan error, 1)
	go func() {
		ended <- eachLine(in, func(line []byte) { s.receive(s.ctx, line, nil, general, general.send) })
	}()
	select {
	case <-ctx.Done():
		return nil
	case <-s.ctx.Done():
		return nil
	case err = <-ended:
	}
	// Nobody is left to answer a question.
	s.mu.Lock()
	asked := s.asked
	s.asked = map[string]func(message){}
	s.mu.Unlock()
	for _, waiting := range asked {
		waiting(failed(codeInternal, "the client has gone"))
	}
	for until := time.Now().Add(farewell); s.waiting() && time.Now().Before(until) && ctx.Err() == nil; {
		time.Sleep(5 * time.Millisecond)
	}
	return err
}

// waiting reports whether some request is open, other than a subscription.
func (s *session) waiting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.busy.Load()
	for _, x := range s.open {
		if x.method == "subscriptions/listen" {
			open--
		}
	}
	return open > 0
}

func eachLine(in io.Reader, take func([]byte)) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), mcpclient.MaxMessageBytes)
	for lines.Scan() {
		if line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))); len(line) > 0 {
			take(line)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("read the client's messages, of at most %d MiB each: %w", mcpclient.MaxMessageBytes>>20, err)
	}
	return nil
}
