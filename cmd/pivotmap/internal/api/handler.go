// Package api is the HTTP API through which other programs play the
// planner's moves. A search is a file of moves and observations, and each post
// replays it, so the server holds nothing that a restart could lose.
package api

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/textfile"
)

//go:embed openapi.json
var openAPI []byte

// maxBody is the largest request body, in bytes.
const maxBody = 4 << 20

type server struct {
	catalogs *catalogs
	folder   folder
}

// Handler answers under /v1/. The settings function reads the config as it is
// now; with nil, the workspace's own holds. The caller checks who is asking.
func Handler(w *workspace.Workspace, settings func() (config.Config, error)) http.Handler {
	if settings == nil {
		settings = func() (config.Config, error) { return w.Config, nil }
	}
	s := &server{catalogs: &catalogs{base: w, settings: settings}, folder: folder(w.Path("searches"))}
	mux := http.NewServeMux()
	mux.Handle("/v1/openapi.json", endpoint(http.MethodGet, func(*http.Request) (any, error) { return json.RawMessage(openAPI), nil }))
	mux.Handle("/v1/goals", endpoint(http.MethodGet, s.goals))
	mux.Handle("/v1/searches", endpoint(http.MethodPost, s.start))
	mux.Handle("/v1/searches/{id}/move", endpoint(http.MethodGet, s.next))
	mux.Handle("/v1/searches/{id}/turns/{turn}", endpoint(http.MethodPost, s.observe))
	mux.Handle("/v1/searches/{id}/result", endpoint(http.MethodGet, s.result))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, refusef(http.StatusNotFound, "not_found", "nothing is served at %q; /v1/openapi.json lists what is", r.URL.Path))
	})
	return mux
}

// refusal is an error that a client can act on. Its code is part of the API.
type refusal struct {
	status int
	code   string
	error
}

func refusef(status int, code, format string, args ...any) error {
	return refusal{status, code, fmt.Errorf(format, args...)}
}

func invalidf(format string, args ...any) error {
	return refusef(http.StatusBadRequest, "invalid", format, args...)
}

func endpoint(method string, job func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			w.Header().Set("Allow", method)
			writeError(w, refusef(http.StatusMethodNotAllowed, "method", "%s takes %s, not %s", r.URL.Path, method, r.Method))
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		value, err := job(r)
		var body []byte
		if err == nil {
			body, err = json.Marshal(value)
		}
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n'))
	}
}

func writeError(w http.ResponseWriter, err error) {
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		refused = refusal{http.StatusInternalServerError, "internal", err}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refused.status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": err.Error(), "code": refused.code})
}

// readBody decodes a request and returns its digest, which spacing and the order of keys do not change.
func readBody(r *http.Request, into any) (string, error) {
	body, err := io.ReadAll(r.Body)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return "", refusef(http.StatusRequestEntityTooLarge, "too_large", "the body is larger than %d MiB", maxBody>>20)
	}
	if err == nil {
		err = textfile.DecodeStrict("request.json", body, into)
	}
	if err == nil {
		body, err = canonical(into)
	}
	if err != nil {
		return "", invalidf("%w", err)
	}
	return digest(body), nil
}

func canonical(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain any
	if err := decodeExact(data, &plain); err != nil {
		return nil, err
	}
	return json.Marshal(plain)
}

// decodeExact keeps the digits of numbers that a float64 would round, such as long ids.
func decodeExact(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		return errors.New("text follows the JSON value")
	}
	return err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// isDigest keeps text from a request or a file from naming any other path.
func isDigest(text string) bool {
	raw, err := hex.DecodeString(text)
	return err == nil && len(raw) == 16 && hex.EncodeToString(raw) == text
}
