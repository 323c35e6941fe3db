package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/redact"
)

// idleConnections is how many connections stay open, so that concurrent goals do not dial again.
const idleConnections = 512

type route int

const (
	chatRoute route = iota
	embedRoute
)

// sender makes one request, and never repeats it. Any HTTP status is an answer.
type sender func(ctx context.Context, r route, body []byte) (answer, error)

type answer struct {
	status int
	header http.Header
	body   []byte
}

// endpoint is a model's address, with the limits and secrets that apply there.
type endpoint struct {
	cfg      Config
	provider provider
	model    string
	key      string
	base     *url.URL
	maxReply int64

	transport        http.RoundTripper
	send             sender
	secrets          redact.Redactor
	requests, tokens pacer
	clock            clock
}

func newEndpoint(cfg Config, maxReply int64) (*endpoint, error) {
	name, model, p, err := parseSpec(cfg.Spec)
	if err != nil {
		return nil, err
	}
	cfg.Spec, cfg.Timeout = name+":"+model, cmp.Or(cfg.Timeout, DefaultTimeout)
	e := &endpoint{cfg: cfg, provider: p, model: model, maxReply: maxReply, clock: clock{time.Now, sleep}}
	e.requests.perMinute, e.tokens.perMinute = cfg.RequestsPerMinute, cfg.TokensPerMinute
	if err := e.configure(); err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Spec, err)
	}
	if e.send, err = p.connect(e); err != nil {
		return nil, e.explain(err.Error())
	}
	return e, nil
}

// ErrNoKey follows the name of a variable that should hold a key.
var ErrNoKey = errors.New("is not set; set it, or give the base URL of a server that needs no key")

func (e *endpoint) configure() (err error) {
	cfg, variable := e.cfg, e.provider.keyVariable
	if min(cfg.Retries, cfg.RequestsPerMinute, cfg.TokensPerMinute, cfg.MaxOutputTokens) < 0 || cfg.Timeout < 0 {
		return errors.New("retries, rate limits, the output cap and the time-out cannot be negative")
	}
	e.key = strings.TrimSpace(os.Getenv(variable))
	if e.key == "" && cfg.BaseURL == "" {
		return fmt.Errorf("%s %w", variable, ErrNoKey)
	}
	if strings.ContainsFunc(e.key, unicode.IsControl) {
		return fmt.Errorf("%s holds a line break or another control character", variable)
	}
	// The message leaves the URL out, since it may hold a key.
	e.base, err = url.Parse(strings.TrimSpace(cmp.Or(cfg.BaseURL, e.provider.baseURL)))
	if err != nil || e.base.Host == "" || e.base.Scheme != "http" && e.base.Scheme != "https" {
		return errors.New("the base URL must start with http:// or https:// and name a host")
	}
	e.base.Path, e.base.RawPath = strings.TrimRight(e.base.Path, "/"), ""
	for _, ending := range e.provider.routes {
		e.base.Path = strings.TrimSuffix(e.base.Path, ending)
	}
	// Without a name that says "key", a stand-in such as "ollama" stays in replies.
	e.secrets.Add("", e.key)
	if len(e.key) >= 8 {
		e.secrets.Add(variable, e.key)
	}
	e.secrets.AddURL(e.base.String())

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	transport.WriteBufferSize = 32 << 10 // A request with its tools then takes one write.
	e.transport = transport
	return nil
}

// roundTrip follows no redirect, which would take the key to an address that the user did not name.
func (e *endpoint) roundTrip(request *http.Request) (answer, error) {
	request.URL.RawQuery = e.base.RawQuery
	if login := e.base.User; login != nil {
		password, _ := login.Password()
		request.SetBasicAuth(login.Username(), password)
	}
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	if response.ContentLength > e.maxReply {
		return answer{}, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, e.maxReply+1))
	if int64(len(body)) > e.maxReply {
		return answer{}, errTooLarge
	}
	return answer{response.StatusCode, response.Header, body}, err
}

// address returns the base URL without its login and query, which roundTrip adds.
func (e *endpoint) address() string {
	return (&url.URL{Scheme: e.base.Scheme, Host: e.base.Host, Path: e.base.Path}).String()
}

// explain makes an error from text that came from outside.
func (e *endpoint) explain(cause string) error {
	return fmt.Errorf("%s: %s", e.cfg.Spec, e.quote(cause))
}

// quote redacts before it shortens, so that no part of a key is left at the cut.
func (e *endpoint) quote(text string) string {
	const longest = 600
	if text = e.secrets.Message(text); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func (e *endpoint) shapeError(body []byte) error {
	return fmt.Errorf("%s: the reply from %s is not in the provider's format; check the base URL and the provider's name. It was: %s",
		e.cfg.Spec, e.base.Host, cmp.Or(e.quote(readable(body)), "(empty)"))
}
