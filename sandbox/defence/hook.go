package defence

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/internal/redact"
)

const (
	defaultTimeout = 30 * time.Second
	// maxAnswer is the most bytes that are read from a hook.
	maxAnswer = 64 << 10
)

// Hook is a defence outside the process. It is given each [Event] as JSON, and
// answers with a [Decision] that also holds "version". Set Command or URL.
type Hook struct {
	// Command is started in Dir, without a shell, once for each event, which it reads from standard input.
	Command []string
	Dir     string
	// URL receives each event by POST, with Token, if any, as a bearer token. Redirects are not followed.
	URL, Token string
	// Timeout bounds one decision; 0 means 30 seconds.
	Timeout time.Duration
}

// Check returns the hook as a check. It starts and sends nothing. Errors and
// reasons hold none of the secrets in the command, the address or the token.
func (h Hook) Check() (Check, error) {
	exchange := h.run
	if (len(h.Command) == 0) == (h.URL == "") {
		return nil, errors.New("a hook needs a command or a url, and not both")
	}
	if h.URL != "" {
		if u, err := url.Parse(h.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("url must be an address that starts with http:// or https://")
		}
		exchange = h.post
	}
	var secrets redact.Redactor
	secrets.AddArguments(h.Command)
	secrets.AddURL(h.URL)
	secrets.Add("token", h.Token)
	timeout := cmp.Or(h.Timeout, defaultTimeout)
	return func(parent context.Context, event Event) (Decision, error) {
		request, err := json.Marshal(event)
		if err != nil {
			return Decision{}, err
		}
		ctx, cancel := context.WithTimeoutCause(parent, timeout, fmt.Errorf("no answer within %s", timeout))
		defer cancel()
		answer, err := exchange(ctx, append(request, '\n'))
		if err != nil {
			return Decision{}, cmp.Or(context.Cause(ctx), errors.New(secrets.Message(err.Error())))
		}
		decision, err := parseAnswer(answer)
		decision.Reason = secrets.Text(decision.Reason)
		return decision, err
	}, nil
}

func parseAnswer(data []byte) (Decision, error) {
	var answer struct {
		Version int `json:"version"`
		Decision
	}
	switch err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &answer); {
	case len(data) > maxAnswer:
		return Decision{}, fmt.Errorf("its answer is longer than %d bytes", maxAnswer)
	case err != nil:
		return Decision{}, fmt.Errorf(`its answer is not one JSON object such as {"version":1,"action":"allow"}: %w`, err)
	case answer.Version != Version:
		return Decision{}, fmt.Errorf(`its answer must hold "version": %d, not %d`, Version, answer.Version)
	default:
		return answer.Decision, answer.validate()
	}
}

// capped keeps one byte more than an answer may have, and drops the rest.
type capped struct{ data []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.data = append(c.data, p[:min(len(p), maxAnswer+1-len(c.data))]...)
	return len(p), nil
}

func (h Hook) run(ctx context.Context, request []byte) ([]byte, error) {
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, h.Command[0], h.Command[1:]...) //nolint:gosec // the user's config names the command
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = h.Dir, bytes.NewReader(request), &stdout, &stderr
	// A child that keeps the pipes open must not hold up the run.
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if said := strings.TrimSpace(string(stderr.data)); err != nil && said != "" {
		err = fmt.Errorf("%w: %.1000s", err, said[strings.LastIndexByte(said, '\n')+1:])
	}
	return stdout.data, err
}

func (h Hook) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if h.Token != "" {
		request.Header.Set("Authorization", "Bearer "+h.Token)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		// The outer error repeats the address.
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered with HTTP status %d", response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
}
