package llm

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
)

// exchange is the one request that an SDK makes on our behalf. The SDK supplies
// the route, the version and the headers. We read the answer ourselves, because
// the SDKs read bodies of any size, hide Retry-After, round large numbers in
// arguments, and take a reply of the wrong shape for an empty one.
type exchange struct {
	endpoint *endpoint
	answer   answer
	err      error
}

type exchangeKey struct{}

// throughSDK runs a call whose SDK was given [sdkClient].
func (e *endpoint) throughSDK(ctx context.Context, call func(context.Context) error) (answer, error) {
	x := &exchange{endpoint: e}
	if err := call(context.WithValue(ctx, exchangeKey{}, x)); x.answer.status == 0 && x.err == nil {
		return answer{}, errors.Join(errors.New("the request was not sent"), err)
	}
	return x.answer, x.err
}

func sdkClient() *http.Client { return &http.Client{Transport: sdkTransport{}} }

type sdkTransport struct{}

// RoundTrip tells the SDK that all went well, so that it has nothing to retry, follow or print.
func (sdkTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	x, ok := request.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return nil, errors.New("the SDK made a request of its own")
	}
	request = request.Clone(request.Context())
	if x.endpoint.key == "" {
		request.Header.Del("X-Goog-Api-Key")
	}
	x.answer, x.err = x.endpoint.roundTrip(request)
	return &http.Response{
		StatusCode: http.StatusOK, Request: request,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader("{}")),
	}, nil
}
