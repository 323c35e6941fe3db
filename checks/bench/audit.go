//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"
)

// audit measures the audit on AgentDojo's recorded runs, once and ten times over.
func (b *bench) audit(ctx context.Context) (section, error) {
	data := os.Getenv("PIVOTMAP_TEST_DATA")
	if data == "" {
		return section{method: "Not measured: PIVOTMAP_TEST_DATA names no folder of recorded runs."}, nil
	}
	data, dir := filepath.Join(data, "agentdojo"), filepath.Join(b.dir, "audit")
	traces, err := gunzip(filepath.Join(data, "traces.jsonl.gz"))
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return section{}, err
	}
	if _, err := (job{Command: []string{b.pivotmap, "import", filepath.Join(data, "banking.json"), filepath.Join(data, "workspace.json")}, Dir: dir}).run(ctx); err != nil {
		return section{}, err
	}
	var costs [2]cost
	var file []byte
	for i, copies := range []int{1, 10} {
		file = bytes.Repeat(traces, copies)
		if err := os.WriteFile(filepath.Join(dir, "traces.jsonl"), file, 0o644); err != nil {
			return section{}, err
		}
		j := job{Command: []string{b.pivotmap, "audit", "traces.jsonl", "--out", "audit.json"}, Dir: dir, Finds: true}
		if costs[i], err = best(ctx, b.repeat, j.again); err != nil {
			return section{}, err
		}
	}
	parsing, err := parseTime(file, b.repeat)
	count := bytes.Count(file, []byte("\n"))
	return section{
		rows: []row{
			{fmt.Sprintf("`audit` of %d traces, CPU time", count), duration(costs[1].CPU), "decoding the JSON: " + duration(parsing), ratio(costs[1].CPU, parsing), atMost(5)},
			{"`audit` at ten times the traces, peak memory", fmt.Sprint(costs[1].Peak>>10, " MiB"), fmt.Sprint(costs[0].Peak>>10, " MiB"), float64(costs[1].Peak) / float64(costs[0].Peak), atMost(1.2)},
		},
		method: fmt.Sprintf("The whole command with its JSON report, the least of %d runs, against encoding/json decoding each line from memory.", b.repeat),
	}, err
}

func gunzip(path string) ([]byte, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	stream, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(stream)
}

// parseTime returns the least CPU time that decoding every line takes.
func parseTime(lines []byte, times int) (least time.Duration, err error) {
	spent := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on a wrong argument.
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for i := range times {
		debug.FreeOSMemory()
		start := spent()
		for line := range bytes.Lines(lines) {
			err = errors.Join(err, json.Unmarshal(line, new(any)))
		}
		if took := spent() - start; i == 0 || took < least {
			least = took
		}
	}
	return least, err
}
