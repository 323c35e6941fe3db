// Package process runs a command so that nothing it starts outlives it.
package process

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Run runs a command until it or the context ends, and then ends its process
// group. When the context ended first, the error is the context's cause.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	OwnGroup(cmd)
	// A grandchild may hold the pipes open after the child has gone.
	cmd.WaitDelay = 2 * time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { Kill(cmd.Process) })
	err := cmd.Wait()
	if !stop() {
		return context.Cause(ctx)
	}
	killOrphans(cmd.Process)
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// Output keeps what is written to it, up to a limit. It is safe for concurrent use.
type Output struct {
	// Limit is the most bytes that are kept.
	Limit int

	mu   sync.Mutex
	data []byte
	full bool
}

func (o *Output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := min(len(data), o.Limit-len(o.data))
	o.data, o.full = append(o.data, data[:room]...), o.full || room < len(data)
	return len(data), nil
}

// Text returns what was kept, and whether that is all.
func (o *Output) Text() (text string, whole bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.data), !o.full
}

// Tail returns the end of a text on one line, for an error. Redact the text first.
func Tail(text string) string {
	const most = 600
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > most {
		text = "…" + strings.ToValidUTF8(text[len(text)-most:], "")
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return -1
		}
		return r
	}, text)
}
