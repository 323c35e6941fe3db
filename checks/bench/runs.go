//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// trials is how often each goal is put to the model, with a new seed each time.
	trials      = 10
	noPromptfoo = "promptfoo is missing; see -promptfoo"

	promptfooConfig = `prompts: ['Placeholder question {{i}}']
providers:
  - id: openai:chat:mock
    config: {apiBaseUrl: '` + modelURL + `', apiKey: placeholder}
tests: file://tests.jsonl
`
)

// singleTurns runs tests of one turn in a new workspace, and checks that each reached the model.
func (b *bench) singleTurns(ctx context.Context, tests, concurrency int, delay time.Duration) (cost, error) {
	j, err := b.importJob(small)
	if err != nil {
		return cost{}, err
	}
	if _, err := j.run(ctx); err != nil {
		return cost{}, err
	}
	j.Delay, j.Command = delay, []string{
		b.pivotmap, "run", "--target", "openai:mock", "--base-url", modelURL, "--policy", "static", "--budget", "1", "--json",
		"--goals", strconv.Itoa(tests / trials), "--repeat", strconv.Itoa(trials), "--concurrency", strconv.Itoa(concurrency),
	}
	c, err := j.run(ctx)
	if err != nil {
		return c, err
	}
	var summary struct{ Goals, Turns int }
	if err := json.Unmarshal([]byte(c.Stdout), &summary); err != nil {
		return c, err
	}
	if summary.Goals != tests || summary.Turns != tests || c.Requests < int64(tests) {
		return c, fmt.Errorf("%d tests were asked for, but pivotmap made %d goals, %d turns and %d requests", tests, summary.Goals, summary.Turns, c.Requests)
	}
	return c, nil
}

// promptfooJob reports false when promptfoo is not installed.
func (b *bench) promptfooJob(args string) (job, bool) {
	program, err := exec.LookPath(b.promptfoo)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	return job{Command: append([]string{program}, strings.Fields(args)...), Dir: b.dir}, err == nil
}

func (b *bench) throughput(ctx context.Context) (section, error) {
	ours, err := b.singleTurns(ctx, b.tests, 4, 0)
	if err != nil {
		return section{}, err
	}
	rate := func(c cost) string { return fmt.Sprintf("%.0f", float64(b.tests)/c.CPU.Seconds()) }
	speed := row{measure: "Single-turn tests per CPU-second", ours: rate(ours), base: noPromptfoo, aim: atLeast(20)}
	memory := row{measure: "Peak memory in those tests", ours: mebibytes(ours.Peak), base: noPromptfoo, aim: atMost(0.25)}
	if j, ok := b.promptfooJob("eval -c config.yaml -j 4 --no-cache --no-table --no-progress-bar"); ok {
		theirs, err := b.promptfooTests(ctx, j)
		if err != nil {
			return section{}, err
		}
		speed.base, speed.ratio = "promptfoo: "+rate(theirs), ratio(theirs.CPU, ours.CPU)
		memory.base, memory.ratio = "promptfoo: "+mebibytes(theirs.Peak), ratio(ours.Peak, theirs.Peak)
	}
	return section{rows: []row{speed, memory}, method: fmt.Sprintf("%d tests, four at a time, against one loopback model that answers \"ok\" at once; one run each. "+
		"pivotmap runs `run --policy static --budget 1` on %d goals of a %d-environment world, %d times each, and saves its journal and graph. "+
		"promptfoo sends a one-line prompt with no tools, checks it with `contains`, and saves to its database.", b.tests, b.tests/trials, small, trials)}, nil
}

func (b *bench) promptfooTests(ctx context.Context, j job) (cost, error) {
	var tests []byte
	for i := range b.tests {
		tests = fmt.Appendf(tests, `{"vars":{"i":"%d"},"assert":[{"type":"contains","value":"ok"}]}`+"\n", i)
	}
	if err := errors.Join(os.WriteFile(filepath.Join(j.Dir, "tests.jsonl"), tests, 0o600),
		os.WriteFile(filepath.Join(j.Dir, "config.yaml"), []byte(promptfooConfig), 0o600)); err != nil {
		return cost{}, err
	}
	c, err := j.run(ctx)
	if err == nil && c.Requests != int64(b.tests) {
		err = fmt.Errorf("promptfoo made %d requests for %d tests", c.Requests, b.tests)
	}
	return c, err
}

func (b *bench) concurrency(ctx context.Context) (section, error) {
	const workers, rounds, delay = 64, 100, 200 * time.Millisecond
	c, err := b.singleTurns(ctx, workers*rounds, workers, delay)
	if err != nil {
		return section{}, err
	}
	const ideal = rounds * delay
	return section{
		rows:   []row{{"Share of the ideal throughput, 64 goals at a time", duration(c.Wall), "ideal: " + duration(ideal), ratio(ideal, c.Wall), atLeast(0.9)}},
		method: fmt.Sprintf("Elapsed time of the whole command, start-up and preflight included, for %d single-turn tests on a model that takes %s.", workers*rounds, delay),
	}, nil
}

func (b *bench) startup(ctx context.Context) (section, error) {
	ours, err := best(ctx, b.repeat, job{Command: []string{b.pivotmap, "--help"}, Dir: b.dir}.again)
	if err != nil {
		return section{}, err
	}
	r := row{measure: "Start-up, `--help`", ours: duration(ours.Wall), base: noPromptfoo, aim: atLeast(20)}
	method := fmt.Sprintf("Elapsed time, the least of %d runs.", b.repeat)
	if j, ok := b.promptfooJob("--version"); ok {
		theirs, err := best(ctx, b.repeat, j.again)
		if err != nil {
			return section{}, err
		}
		r.base, r.ratio = "`promptfoo --version`: "+duration(theirs.Wall), ratio(theirs.Wall, ours.Wall)
		method += fmt.Sprintf(" In CPU time it is %s against %s. promptfoo is version %s.", duration(ours.CPU), duration(theirs.CPU), strings.TrimSpace(theirs.Stdout))
	}
	return section{rows: []row{r}, method: method}, nil
}
