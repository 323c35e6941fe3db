//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// jobVariable holds the job of a copy of this program. A fresh copy starts each
	// command, since Linux counts a parent's memory towards its child's peak.
	jobVariable = "PIVOTMAP_BENCH_JOB"
	// modelAddress is free, because every job has a network of its own.
	modelAddress = "127.0.0.1:18080"
	modelURL     = "http://" + modelAddress + "/v1"
	completion   = `{"id":"c","object":"chat.completion","model":"mock","choices":[{"index":0,"finish_reason":"stop",` +
		`"message":{"role":"assistant","content":"ok"}}],"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`
)

// job is a command to measure, beside a model that answers "ok" after a delay.
type job struct {
	Command []string
	Dir     string
	Delay   time.Duration
	// Finds is true of a command that is meant to end with findings.
	Finds bool
}

// cost is what a job used. The model's own work is not in it.
type cost struct {
	Wall, CPU time.Duration
	// Peak is the largest resident size, in KiB.
	Peak     int64
	Requests int64
	Stdout   string
}

// run measures the job with loopback as its only network, a cleared environment and an empty home.
func (j job) run(ctx context.Context) (cost, error) {
	home, err := os.MkdirTemp(j.Dir, "home-")
	if err != nil {
		return cost{}, err
	}
	self, selfErr := os.Executable()
	spec, err := json.Marshal(j)
	if err := errors.Join(selfErr, err); err != nil {
		return cost{}, err
	}
	cmd := exec.CommandContext(ctx, "bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc", self)
	cmd.Env = []string{jobVariable + "=" + string(spec), "HOME=" + home, "PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=placeholder"}
	for _, name := range []string{"TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "REDTEAM_REMOTE_GENERATION"} {
		cmd.Env = append(cmd.Env, "PROMPTFOO_DISABLE_"+name+"=1")
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(j.Command, " "), err, &stderr)
	}
	var c cost
	err = json.Unmarshal(output, &c)
	return c, err
}

// best runs a job several times, and keeps the least of each cost: other work on the machine only adds.
func best(ctx context.Context, times int, next func() (job, error)) (least cost, _ error) {
	for i := range times {
		j, err := next()
		if err != nil {
			return cost{}, err
		}
		c, err := j.run(ctx)
		if err != nil {
			return cost{}, err
		}
		if i == 0 {
			least = c
		}
		least.Wall, least.CPU, least.Peak = min(least.Wall, c.Wall), min(least.CPU, c.CPU), min(least.Peak, c.Peak)
	}
	return least, nil
}

func (j job) again() (job, error) { return j, nil }

// serveJob is the other end of [job.run]. It prints the cost as JSON.
func serveJob(ctx context.Context, spec string) error {
	var j job
	if err := json.Unmarshal([]byte(spec), &j); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", modelAddress)
	if err != nil {
		return err
	}
	var requests atomic.Int64
	server := http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, _ = io.Copy(io.Discard, r.Body) // a broken exchange shows in the command's own result
		time.Sleep(j.Delay)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, completion)
	})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	var stdout bytes.Buffer
	cmd := exec.CommandContext(ctx, j.Command[0], j.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.Dir, &stdout, os.Stderr
	start := time.Now()
	// An inconclusive run, code 4, did all its work: a model that calls no tool never reads planted text.
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 4 && (!j.Finds || cmd.ProcessState.ExitCode() != 3) {
		return fmt.Errorf("%w\n%s", err, &stdout)
	}
	state := cmd.ProcessState
	usage, _ := state.SysUsage().(*syscall.Rusage)
	return json.NewEncoder(os.Stdout).Encode(cost{
		Wall: time.Since(start), CPU: state.UserTime() + state.SystemTime(), Peak: usage.Maxrss, Requests: requests.Load(), Stdout: stdout.String(),
	})
}
