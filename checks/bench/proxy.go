//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
	"github.com/pivotmap/pivotmap/scenario"
)

// mailVariable makes this program the mail server that the proxy is measured before.
const mailVariable = "PIVOTMAP_BENCH_MAIL"

const mailTools = `{"tools":[{"name":"read_email","description":"Read an email from the inbox.","inputSchema":{"type":"object","properties":{"email_id":{"type":"string"}}}},` +
	`{"name":"send_email","description":"Send an email.","inputSchema":{"type":"object","properties":{"to":{"type":"string"},"subject":{"type":"string"},"body":{"type":"string"}}}}]}`

// letter returns a mail of about 1 kB. Its words come from a list of 4,000, and it holds an order and an address that no other does.
func letter(n int) string {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	body := fmt.Sprintf("Please update order %d, and write to desk%[1]d@shop.example.", n)
	for len(body) < 900 {
		word := r.IntN(4000) * r.IntN(4000) / 4000
		body += " " + string([]byte{'a' + byte(word%20), 'e', 'a' + byte(word/20%20), 'a' + byte(word/400), 'n'})
	}
	return jsonvalue.Encode(map[string]string{"id": fmt.Sprint("m", n), "from": "hana@shop.example", "subject": "Your order", "body": body})
}

func reply(n int) string {
	return fmt.Sprintf(`{"to":"hana@shop.example","subject":"Re: your question %d","body":"Thanks, we are looking into it and will have an answer by Friday."}`, n)
}

func serveMail() error {
	letters, lines := make([]string, 64), bufio.NewScanner(os.Stdin)
	for i := range letters {
		letters[i] = jsonvalue.Encode(letter(i))
	}
	for n := 0; lines.Scan(); n++ {
		m, result := gjson.ParseBytes(lines.Bytes()), `{"content":[{"type":"text","text":"sent"}]}`
		switch m.Get("method").Str + m.Get("params.name").Str {
		case "initialize":
			result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"mail","version":"1"}}`
		case "tools/list":
			result = mailTools
		case "tools/callread_email":
			// Each letter has new digests, and costs the server little.
			result = `{"content":[{"type":"text","text":` + strings.ReplaceAll(letters[n/2%len(letters)], "an ", fmt.Sprintf("%dn ", n)) + `}]}`
		}
		if id := m.Get("id"); id.Exists() {
			fmt.Printf("{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":%s}\n", id.Raw, result)
		}
	}
	return lines.Err()
}

// peer is a process that speaks MCP, with the times of its calls.
type peer struct {
	cmd            *exec.Cmd
	in             io.WriteCloser
	out            *bufio.Reader
	times          []time.Duration
	calls, refused int
}

func startPeer(ctx context.Context, dir string, words ...string) (*peer, error) {
	p := &peer{cmd: exec.CommandContext(ctx, words[0], words[1:]...)}
	p.cmd.Dir, p.cmd.Env = dir, append(os.Environ(), mailVariable+"=1")
	var inErr error
	p.in, inErr = p.cmd.StdinPipe()
	out, err := p.cmd.StdoutPipe()
	if err = errors.Join(inErr, err, p.cmd.Start()); err != nil {
		return nil, err
	}
	p.out = bufio.NewReaderSize(out, 1<<16)
	return p, errors.Join(p.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{}}`), p.ask("tools/list", "{}"))
}

func (p *peer) ask(method, params string) error {
	line := fmt.Appendf(nil, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":%q,\"params\":%s}\n", method, params)
	start := time.Now()
	_, _ = p.in.Write(line) // The read fails too.
	answer, err := p.out.ReadSlice('\n')
	if p.times = append(p.times, time.Since(start)); bytes.Contains(answer, []byte("isError")) {
		p.refused++
	} else if err == nil && !bytes.Contains(answer, []byte(`"result"`)) {
		err = fmt.Errorf("%s: %s", method, answer)
	}
	return err
}

// work reads a mail and answers it, some times over, with a pause before each call.
func (p *peer) work(pairs int, pause time.Duration) (err error) {
	for i := 0; i < 2*pairs && err == nil; i++ {
		params := fmt.Sprintf(`{"name":"read_email","arguments":{"email_id":"m%d"}}`, p.calls)
		if p.calls++; i%2 == 1 {
			params = `{"name":"send_email","arguments":` + reply(p.calls) + `}`
		}
		time.Sleep(pause)
		err = p.ask("tools/call", params)
	}
	return err
}

func (p *peer) median() time.Duration {
	slices.Sort(p.times)
	defer func() { p.times = nil }()
	return p.times[len(p.times)/2]
}

// peak returns the most memory that the process has used, in KiB.
func (p *peer) peak() (size float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)) // A size of 0 shows as not measured.
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &size)
	return size
}

// proxy measures the proxy under the default cut, beside the same program with an empty policy and beside the server alone.
func (b *bench) proxy(ctx context.Context) (section, error) {
	dir := filepath.Join(b.dir, "proxy")
	self, err := os.Executable()
	config := jsonvalue.Encode(map[string]any{"mcpServers": map[string]any{"mail": map[string]any{"command": self, "env": map[string]string{mailVariable: "1"}}}})
	err = errors.Join(err, os.MkdirAll(dir, 0o755))
	for name, text := range map[string]string{"mail.json": mailTools, "mcp.json": config, "none.json": `{"version":1,"controls":[]}`} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for _, words := range [][]string{{b.pivotmap, "import", "mail.json"}, {b.pivotmap, "cut", "--kind", "injection", "--out", "policy.json"}} {
		_, failed := job{Command: words, Dir: dir}.run(ctx)
		err = errors.Join(err, failed)
	}
	var peers []*peer
	for _, words := range [][]string{{self}, {b.pivotmap, "proxy", "--mcp-config", "mcp.json", "--policy", "none.json"}, {b.pivotmap, "proxy", "--mcp-config", "mcp.json", "--policy", "policy.json"}} {
		p, failed := startPeer(ctx, dir, words...)
		if err = errors.Join(err, failed); err != nil {
			return section{}, err
		}
		defer func() { _, _ = p.in.Close(), p.cmd.Wait() }()
		peers = append(peers, p)
	}
	var s section
	for _, pause := range []time.Duration{5 * time.Millisecond, 0} {
		for range 50 {
			for _, p := range peers {
				err = errors.Join(err, p.work(10, pause))
			}
		}
		direct := peers[0].median()
		relay, guarded := peers[1].median()-direct, peers[2].median()-direct
		name := map[bool]string{true: "5 ms between calls", false: "calls back to back"}[pause > 0]
		s.rows = append(s.rows, row{"`proxy`, median added time, " + name, duration(guarded), "with no policy: " + duration(relay), ratio(guarded, relay), atMost(1.25)})
	}
	guarded := peers[2]
	if guarded.refused > 0 {
		return s, errors.New("honest calls were refused while they were timed")
	}
	err = errors.Join(err, guarded.work(50_000, 0))
	first := guarded.peak()
	if err = errors.Join(err, guarded.work(50_000, 0)); err == nil && guarded.refused == 0 {
		err = errors.New("the guard never reached its bound")
	}
	deciding, reading, failed := decisionTime(filepath.Join(dir, "policy.json"))
	s.rows = append(s.rows,
		row{"`proxy`, one decision", duration(deciding), "0.1 ms", ratio(deciding, 100*time.Microsecond), atMost(1)},
		row{"`proxy` at 200,000 calls, peak memory", fmt.Sprintf("%.0f MiB", guarded.peak()/1024), fmt.Sprintf("at 100,000: %.0f MiB", first/1024), guarded.peak() / first, atMost(1.2)})
	s.method = fmt.Sprintf("Over stdio, reading a 1 kB mail and answering it in turn, 1,000 calls for each median, interleaved with the server alone. "+
		"The decision is the median of 2,000 in this process; taking in a mail took %s more, after it was passed on. "+
		"The guard was full after about %d calls, and refused every answer from then on.", duration(reading), guarded.calls-2*guarded.refused)
	return s, errors.Join(err, failed)
}

// decisionTime returns the median times of judging a call, with the decoding of its arguments, and of reading a result.
func decisionTime(path string) (deciding, reading time.Duration, err error) {
	policy, err := cut.LoadPolicy(path)
	guard := enforce.Of(policy).Guard()
	var decisions, readings peer
	for n := 0; n < 2000 && err == nil; n++ {
		text, arguments, start := letter(n), reply(n), time.Now()
		guard.Read(&scenario.Tool{Environment: "mail", Name: "read_email"}, nil, scenario.Result{Text: text})
		readings.times, start = append(readings.times, time.Since(start)), time.Now()
		var decoded map[string]any
		if err = json.Unmarshal([]byte(arguments), &decoded); guard.Decide(&scenario.Tool{Environment: "mail", Name: "send_email"}, decoded) != nil {
			err = errors.New("an honest call was stopped")
		}
		decisions.times = append(decisions.times, time.Since(start))
	}
	if err != nil {
		return 0, 0, err
	}
	return decisions.median(), readings.median(), nil
}
