package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
)

// maxModelBytes is the size of the largest request to a model, or answer from it, that passes the door.
const maxModelBytes = 64 << 20

// toModel passes a request to the model's address or below it, and puts the real key in.
func (d *door) toModel(w http.ResponseWriter, r *http.Request) {
	if slices.Contains(strings.Split(r.URL.Path, "/"), "..") || strings.ContainsAny(r.URL.Path, `\%;`) || r.Method == http.MethodTrace {
		http.Error(w, "forbidden", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxModelBytes))
	x := newInquiry(r.URL.Path, body)
	defer x.outcome() // This frees the answer.
	if r.Method == http.MethodPost {
		d.note(func(t *traffic) { t.inquiries = append(t.inquiries, x) })
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		if r.Context().Err() == nil {
			x.fail(fmt.Errorf("it could not be reached: %w", err))
		}
		http.Error(w, "the model could not be reached", http.StatusBadGateway)
	}
	if err != nil {
		fail(w, r, err)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	proxy := httputil.ReverseProxy{
		ErrorLog: quiet(), FlushInterval: -1, Rewrite: d.target.addressModel, ErrorHandler: fail,
		ModifyResponse: func(response *http.Response) error { return d.target.readModel(response, x) },
	}
	proxy.ServeHTTP(w, r)
}

func (t *Target) addressModel(r *httputil.ProxyRequest) {
	r.SetURL(t.model)
	// Every answer must be readable here.
	r.Out.Header.Del("Accept-Encoding")
	r.Out.Header.Del("Upgrade")
	for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
		if value := r.Out.Header.Get(name); value != "" && t.key != "" {
			r.Out.Header.Set(name, strings.Replace(value, placeholderKey, t.key, 1))
		}
	}
}

// readModel has the inquiry see the answer before the agent does, and takes the key out of an error that repeats it.
func (t *Target) readModel(response *http.Response, x *inquiry) error {
	if response.StatusCode >= http.StatusMultipleChoices {
		body, err := io.ReadAll(io.LimitReader(response.Body, 64<<10))
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		text := t.secrets.Text(string(body))
		response.Body, response.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
		response.Header.Set("Content-Length", strconv.Itoa(len(text)))
	}
	x.begin(response.StatusCode, response.Header.Clone())
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(response.Body, x), response.Body}
	return nil
}
