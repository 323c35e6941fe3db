package mcpclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// endpoint sends requests, with the configured headers, to one origin only. A
// redirect or an SSE server cannot lead them to a host that the user did not name.
type endpoint struct {
	address *url.URL
	headers map[string]string
	// status is the HTTP status of the last reply, apart from a session's farewell.
	status atomic.Int64
}

func newEndpoint(s Server) (*endpoint, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New(`"url" is not a valid http or https address`)
	}
	return &endpoint{address: address, headers: s.Headers}, nil
}

func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin(request.URL) != origin(e.address) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, errors.New(`the server points to another address, which is not followed; if you trust it, put it in "url"`)
	}
	ctx, farewell := request.Context(), request.Method == http.MethodDelete
	if farewell {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, grace)
		defer cancel()
	}
	request = request.Clone(ctx)
	for name, value := range e.headers {
		if !strings.EqualFold(name, "Accept") && !strings.EqualFold(name, "Content-Type") {
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || farewell {
		return response, err
	}
	e.status.Store(int64(response.StatusCode))
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = &limitedBody{response.Body, MaxMessageBytes}
	}
	return response, nil
}

func origin(address *url.URL) string {
	port := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), port)
}

type limitedBody struct {
	io.ReadCloser
	left int
}

func (b *limitedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if b.left -= n; b.left < 0 {
		return n, errMessageTooLarge
	}
	return n, err
}
