package literature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	maxAttempts = 5
	// maxWait is the longest pause that a harvest sits out when a service asks for one.
	maxWait        = 2 * time.Minute
	requestTimeout = 90 * time.Second
	maxReplyBytes  = 64 << 20
)

// ErrIncomplete means that a harvest gave up before its last page.
var ErrIncomplete = errors.New("the harvest is incomplete")

// Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// Sleep returns early, with the context's error, when the context ends.
	Sleep(ctx context.Context, d time.Duration) error
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Query selects papers from a service.
type Query struct {
	Text string
	// Since, if set, leaves out papers submitted before it.
	Since time.Time
	// Max, if positive, bounds the results that are fetched.
	Max int
	// Relevant asks arXiv for the best matches first, not the newest.
	Relevant bool
}

// Page is one reply of a service.
type Page struct {
	Batch
	// Next is the offset at which to go on.
	Next int
	// Total is how many results the query has, or -1 if the service does not say.
	Total int
}

// protocol is what differs between services.
type protocol struct {
	name string
	// path is the endpoint, used when the base address has no path.
	path     string
	interval time.Duration
	pageSize int
	// reach is how many results the service gives for one query, or 0 for all.
	reach   int
	request func(endpoint url.URL, q Query, offset, size int, now time.Time) url.URL
	// read fills the page and returns the number of results in the reply.
	read func(status int, body []byte, q Query, page *Page) (int, error)
}

// Service pages through one search service, a request at a time and within its
// rate limit. It serves one goroutine.
type Service struct {
	// Clock paces the requests. The constructors set the system's.
	Clock Clock
	// Last is when the service was last called, perhaps by an earlier process.
	Last time.Time
	// Retrying, if set, is told the cause and the pause before each retry.
	Retrying func(cause error, pause time.Duration)

	protocol
	endpoint url.URL
	client   *http.Client
}

func newService(p protocol, base string) (*Service, error) {
	endpoint, err := url.Parse(base)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("the address of %s must start with http:// or https:// and name a host", p.name)
	}
	if endpoint.Path == "" || endpoint.Path == "/" {
		endpoint.Path = p.path
	}
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		upgrade := next.URL.Scheme == "https" && next.URL.Host == endpoint.Hostname()
		if len(via) > 3 || next.URL.Host != endpoint.Host && !upgrade {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	return &Service{Clock: systemClock{}, protocol: p, endpoint: *endpoint, client: client}, nil
}

// Name returns "arXiv" or "OpenReview".
func (s *Service) Name() string { return s.name }

// Address returns the endpoint without any credentials or parameters.
func (s *Service) Address() string {
	return s.endpoint.Scheme + "://" + s.endpoint.Host + s.endpoint.Path
}

// Harvest hands each page from an offset on to keep, and stops at keep's first error.
func (s *Service) Harvest(ctx context.Context, q Query, offset int, keep func(Page) error) error {
	for total := -1; ; {
		size := s.pageSize
		for _, bound := range []int{q.Max, s.reach} {
			if bound > 0 {
				size = min(size, bound-offset)
			}
		}
		switch {
		case q.Max > 0 && offset >= q.Max || total >= 0 && offset >= total:
			return nil
		case size <= 0:
			return fmt.Errorf("%w: %s gives at most %d results for a query; narrow it", ErrIncomplete, s.name, s.reach)
		}
		page, err := s.fetch(ctx, q, offset, size, total)
		if err != nil {
			return err
		}
		if err := keep(page); err != nil {
			return err
		}
		if page.Next == offset || page.Total < 0 && page.Next-offset < size {
			return nil
		}
		offset, total = page.Next, page.Total
	}
}

// passing is a failure that may not recur.
type passing struct {
	error
	// pause is the wait that the service asked for.
	pause time.Duration
	// unreachable is set when nothing answered.
	unreachable bool
}

// fetch gets one page, with retries. Total is what earlier pages stated.
func (s *Service) fetch(ctx context.Context, q Query, offset, size, total int) (Page, error) {
	pause := s.interval
	for attempt := 1; ; attempt++ {
		if wait := min(pause, s.Last.Add(pause).Sub(s.Clock.Now())); wait > 0 {
			if err := s.Clock.Sleep(ctx, wait); err != nil {
				return Page{}, err
			}
		}
		page, err := s.try(ctx, q, offset, size, total)
		s.Last = s.Clock.Now()
		failure, retry := errors.AsType[passing](err)
		switch {
		case ctx.Err() != nil:
			return Page{}, ctx.Err()
		case !retry:
			return page, err
		case failure.pause > maxWait:
			return Page{}, fmt.Errorf("%w: %w, and asks for a pause of %v", ErrIncomplete, err, failure.pause.Round(time.Second))
		// A service that never answered is more likely a wrong address or no network.
		case attempt == maxAttempts || failure.unreachable && total < 0 && attempt == 2:
			return Page{}, fmt.Errorf("%w after %d tries at result %d: %w", ErrIncomplete, attempt, offset+1, err)
		}
		pause = max(failure.pause, s.interval<<(attempt-1))
		if s.Retrying != nil {
			s.Retrying(err, pause)
		}
	}
}

func (s *Service) try(ctx context.Context, q Query, offset, size, total int) (Page, error) {
	page := Page{Batch: Batch{Origin: s.name}, Total: -1}
	address := s.request(s.endpoint, q, offset, size, s.Clock.Now())
	status, body, err := s.get(ctx, address.String())
	if err != nil {
		return page, err
	}
	results, err := s.read(status, body, q, &page)
	if err != nil {
		return page, err
	}
	// An empty page may also claim a total of 0, against what earlier ones said.
	if results == 0 && (offset < max(total, page.Total) || offset > 0 && page.Total == 0) {
		return page, passing{error: fmt.Errorf("%s sent an empty page before the last result", s.name)}
	}
	if page.Total < 0 {
		page.Total = total
	}
	page.Next = offset + results
	return page, nil
}

func (s *Service) get(ctx context.Context, address string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("User-Agent", "pivotmap")
	reply, err := s.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, passing{error: fmt.Errorf("cannot reach %s at %s: %w", s.name, s.Address(), failed.Err), unreachable: true}
	} else if err != nil {
		return 0, nil, err
	}
	defer reply.Body.Close()
	body, err = io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return 0, nil, passing{error: fmt.Errorf("the reply of %s broke off: %w", s.name, err)}
	case len(body) > maxReplyBytes:
		return 0, nil, fmt.Errorf("the reply of %s is larger than the limit of %d MiB", s.name, maxReplyBytes>>20)
	case reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode >= http.StatusInternalServerError:
		return 0, nil, passing{error: fmt.Errorf("%s answered %s", s.name, statusText(reply.StatusCode)), pause: s.askedPause(reply.Header, body)}
	}
	return reply.StatusCode, body, nil
}

func statusText(status int) string { return fmt.Sprintf("%d %s", status, http.StatusText(status)) }

// askedPause reads Retry-After, or the reset time that OpenReview puts in the body.
func (s *Service) askedPause(header http.Header, body []byte) time.Duration {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	value, _ := decodeJSON(body)
	byHeader, _ := http.ParseTime(after)
	byBody, _ := time.Parse(time.RFC3339, asObject(value).child("details").text("resetTime"))
	return max(0, cmp.Or(byHeader, byBody).Sub(s.Clock.Now()))
}
