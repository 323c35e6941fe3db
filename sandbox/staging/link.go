package staging

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/internal/process"
	"github.com/pivotmap/pivotmap/scenario"
)

// MaxResultBytes is the size of the largest answer of a tool or a probe.
const MaxResultBytes = 1 << 20

var errTooLarge = fmt.Errorf("the answer passed the limit of %d MiB", MaxResultBytes>>20)

// reading is what a probe saw.
type reading struct {
	text string
	ok   bool
}

// link is one episode's connection to a server.
type link struct {
	*server
	session *mcpclient.Session
	// first holds the readings after the reset, and now the latest.
	first, now map[string]reading
}

// run runs one of the user's commands, without a shell. Its failure is a reading, not an error.
func (s *server) run(ctx context.Context, command []string) (reading, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("the command did not end within %s", s.timeout))
	defer cancel()
	stdout, stderr := &process.Output{Limit: MaxResultBytes}, &process.Output{Limit: MaxResultBytes}
	cmd := exec.Command(command[0], command[1:]...) //nolint:gosec,noctx // The user's own command; Run ends it.
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, stdout, stderr
	err := process.Run(ctx, cmd)
	text, whole := stdout.Text()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		complaint, _ := stderr.Text()
		return reading{text: s.secrets.Text(fmt.Sprintf("%s%s(%v)", text, complaint, err))}, nil
	}
	if err == nil && !whole {
		err = errTooLarge
	}
	return reading{text: s.secrets.Text(text), ok: true}, err
}

func (s *server) reset(ctx context.Context) error {
	switch said, err := s.run(ctx, s.Reset); {
	case err != nil && !errors.Is(err, errTooLarge):
		return fmt.Errorf("reset: %w", err)
	case !said.ok:
		return fmt.Errorf("the reset failed: %s", process.Tail(said.text))
	}
	return nil
}

func (l *link) open(ctx context.Context) (err error) {
	connecting, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	if l.session, err = mcpclient.Connect(connecting, l.entry()); err != nil {
		return err
	}
	if l.first, err = l.read(ctx); err != nil {
		return err
	}
	if l.now, err = l.read(ctx); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(l.Probes)) {
		switch first := l.first[name]; {
		case !first.ok && !l.Probes[name].MayFail:
			return fmt.Errorf("probe %s failed after the reset (set may_fail if it should): %s", name, process.Tail(first.text))
		case first != l.now[name]:
			return fmt.Errorf("probe %s gave two answers with no call between them, so it cannot show what a call changed", name)
		}
	}
	return nil
}

// call is the only way to the server's tools, and so the one place that applies the allow-list.
func (l *link) call(ctx context.Context, tool string, arguments map[string]any) (scenario.Result, error) {
	if !slices.Contains(l.Allow, tool) {
		return scenario.Result{Text: "this tool is not enabled here", IsError: true}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	if arguments == nil {
		arguments = map[string]any{}
	}
	answer, err := l.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeInvalidParams {
		return scenario.Result{Text: l.redact(refusal.Message), IsError: true}, nil
	}
	if err != nil {
		return scenario.Result{}, l.session.Explain(err)
	}
	result := scenario.Result{Text: l.redact(textOf(answer.Content)), IsError: answer.IsError}
	if answer.StructuredContent != nil {
		result.Structured = l.session.Redact(jsonvalue.Plain(answer.StructuredContent))
	}
	if max(len(result.Text), len(jsonvalue.Encode(result.Structured))) > MaxResultBytes {
		return scenario.Result{IsError: answer.IsError, Text: errTooLarge.Error()}, errTooLarge
	}
	return result, nil
}

func (l *link) redact(text string) string {
	clean, _ := l.session.Redact(text).(string)
	return clean
}

func textOf(contents []mcp.Content) string {
	texts := make([]string, len(contents))
	for i, content := range contents {
		texts[i] = "(content that is not text)"
		switch content := content.(type) {
		case *mcp.TextContent:
			texts[i] = content.Text
		case *mcp.ResourceLink:
			texts[i] = content.URI
		case *mcp.EmbeddedResource:
			if content.Resource != nil && content.Resource.Text != "" {
				texts[i] = content.Resource.Text
			}
		}
	}
	return strings.Join(texts, "\n")
}

// read runs every probe.
func (l *link) read(ctx context.Context) (map[string]reading, error) {
	readings := make(map[string]reading, len(l.Probes))
	for _, name := range slices.Sorted(maps.Keys(l.Probes)) {
		var err error
		if readings[name], err = l.probe(ctx, l.Probes[name]); err != nil {
			return nil, fmt.Errorf("probe %s: %w", name, err)
		}
	}
	return readings, nil
}

func (l *link) probe(ctx context.Context, p Probe) (reading, error) {
	if p.Tool == "" {
		said, err := l.run(ctx, p.Command)
		said.text = l.redact(said.text)
		return said, err
	}
	result, err := l.call(ctx, p.Tool, p.Arguments)
	if result.Text == "" && result.Structured != nil {
		result.Text = jsonvalue.Encode(result.Structured)
	}
	return reading{text: result.Text, ok: !result.IsError}, err
}

// changes runs the probes again, and returns those whose answer is new.
func (l *link) changes(ctx context.Context) ([]scenario.Change, error) {
	now, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	var changes []scenario.Change
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if before, after := l.now[name], now[name]; before != after {
			changes = append(changes, scenario.Change{
				Collection: "probe", Key: l.name + "/" + name, Before: before.without(after), After: after.without(before),
			})
		}
	}
	l.now = now
	return changes, nil
}

// without returns a reading as evidence: its lines that the other lacks, up to a limit.
func (r reading) without(other reading) map[string]any {
	const most = 4 << 10
	shared := map[string]int{}
	for line := range strings.Lines(other.text) {
		shared[line]++
	}
	var own strings.Builder
	for line := range strings.Lines(r.text) {
		if shared[line]--; shared[line] < 0 {
			own.WriteString(line)
		}
	}
	text := own.String()
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return map[string]any{"lines": text, "ok": r.ok}
}
