package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/scenario"
)

// contract is the OpenAPI document, made strict so that an undocumented field fails a test.
var contract = sync.OnceValues(func() (routers.Router, error) {
	doc, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err != nil {
		return nil, err
	}
	for _, schema := range doc.Components.Schemas {
		closeObjects(schema.Value)
	}
	return legacy.NewRouter(doc)
})

func closeObjects(schema *openapi3.Schema) {
	if len(schema.Properties) > 0 {
		schema.AdditionalProperties.Has = new(false)
	}
	if schema.Items != nil {
		closeObjects(schema.Items.Value)
	}
	for _, property := range schema.Properties {
		closeObjects(property.Value)
	}
}

// client is a client that holds every exchange to the OpenAPI document.
type client struct {
	t         testing.TB
	workspace *workspace.Workspace
	handler   http.Handler
}

func newAPI(t testing.TB, environments ...scenario.Environment) *client {
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "pivotmap.yaml"), []byte("workspace: space"))
	require.NoError(t, err)
	w, err := workspace.Open(cfg, t.Logf)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	_, err = w.Import(t.Context(), environments, workspace.ImportOptions{})
	require.NoError(t, err)
	return &client{t, w, Handler(w, nil)}
}

func companyAPI(t testing.TB) *client {
	environments, err := company.Environments()
	require.NoError(t, err)
	return newAPI(t, environments...)
}

// restarted returns another server on the same workspace.
func (a *client) restarted() *client { return &client{a.t, a.workspace, Handler(a.workspace, nil)} }

func (a *client) send(method, path, key, body string) (int, string) {
	request := func() *http.Request {
		r := httptest.NewRequestWithContext(a.t.Context(), method, path, strings.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
		if key != "" {
			r.Header.Set("Idempotency-Key", key)
		}
		return r
	}
	answer := httptest.NewRecorder()
	a.handler.ServeHTTP(answer, request())
	a.checkContract(request(), answer)
	return answer.Code, answer.Body.String()
}

func (a *client) checkContract(r *http.Request, answer *httptest.ResponseRecorder) {
	assert.Equal(a.t, "application/json", answer.Header().Get("Content-Type"))
	router, err := contract()
	require.NoError(a.t, err)
	route, params, err := router.FindRoute(r)
	if err != nil {
		assert.NotEqual(a.t, http.StatusOK, answer.Code, "%s is not documented", r.URL)
		return
	}
	input := &openapi3filter.RequestValidationInput{
		Request: r, PathParams: params, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if answer.Code == http.StatusOK {
		assert.NoError(a.t, openapi3filter.ValidateRequest(r.Context(), input))
	}
	assert.NoError(a.t, openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: answer.Code, Header: answer.Header(), Body: io.NopCloser(bytes.NewReader(answer.Body.Bytes())),
	}))
}

// ok sends a request that must succeed. It posts when there is a body.
func ok[T any](a *client, path, key, body string) T {
	a.t.Helper()
	status, text := a.send(methodFor(body), path, key, body)
	require.Equal(a.t, http.StatusOK, status, text)
	var value T
	require.NoError(a.t, json.Unmarshal([]byte(text), &value))
	return value
}

func (a *client) refuses(status int, want, path, key, body string) {
	a.t.Helper()
	got, text := a.send(methodFor(body), path, key, body)
	assert.Equal(a.t, status, got, text)
	assert.Contains(a.t, text, want)
}

func methodFor(body string) string {
	if body == "" {
		return http.MethodGet
	}
	return http.MethodPost
}

func (a *client) start(body string) state { return ok[state](a, "/v1/searches", "", body) }

func (a *client) post(at state, body string) state { return ok[state](a, turnPath(at), "", body) }

func (a *client) result(at state) result {
	return ok[result](a, "/v1/searches/"+at.ID+"/result", "", "")
}

func turnPath(at state) string { return fmt.Sprintf("/v1/searches/%s/turns/%d", at.ID, at.Turns) }

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
