package llm

import (
	"bytes"
	"context"
	"net/http"
)

// poster returns a sender that posts JSON to each route's path below the endpoint.
func (e *endpoint) poster(paths map[route]string, headers map[string]string) sender {
	address := e.address()
	return func(ctx context.Context, r route, body []byte) (answer, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+paths[r], bytes.NewReader(body))
		if err != nil {
			return answer{}, err
		}
		request.Header.Set("Content-Type", "application/json")
		for name, value := range headers {
			request.Header.Set(name, value)
		}
		return e.roundTrip(request)
	}
}
