package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pivotmap/pivotmap/internal/qdranttest"
)

const doctorSecret = "sk-fake-0123456789abcdefghij"

// consult runs doctor on a config, and returns its checks by name.
func consult(t *testing.T, settings string, wantCode int, args ...string) map[string]checkup {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("pivotmap.yaml", []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	code := run(t.Context(), append([]string{"doctor", "--json"}, args...), &stdout, &stderr)
	output := stdout.String() + stderr.String()
	var result struct{ Checks []checkup }
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || code != wantCode || strings.Contains(output, doctorSecret) {
		t.Fatalf("exit code %d, %v: %s", code, err, output)
	}
	checks := map[string]checkup{}
	for _, c := range result.Checks {
		if checks[c.Name] = c; c.Status == broken && c.Fix == "" {
			t.Errorf("%s is broken, with no word on how to mend it", c.Name)
		}
	}
	return checks
}

func TestDoctorAsksEachModelOnce(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", doctorSecret)
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		w.Header().Set("Content-Type", "application/json")
		switch body, _ := io.ReadAll(r.Body); {
		case bytes.Contains(body, []byte("failing")):
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprintf(w, `{"error":{"message":"no luck with %s"}}`, r.Header.Get("Authorization"))
		case bytes.Contains(body, []byte("silent")):
			<-r.Context().Done()
		default:
			fmt.Fprint(w, `{"choices":[{"message":{"role":"assistant","content":"ready"},"finish_reason":"stop"}]}`)
		}
	}))
	defer server.Close()
	settings := fmt.Sprintf("model: openai:sound\nmodel_base_url: %s\ntarget: openai:failing\nbase_url: %[1]s\n", server.URL)

	if consult(t, settings, 0, "--offline"); calls.Load() != 0 {
		t.Errorf("%d calls with --offline", calls.Load())
	}
	checks := consult(t, settings, 1)
	if checks["model"].Status != healthy || !strings.Contains(checks["target"].Detail, "no luck") || calls.Load() != 2 {
		t.Errorf("%d calls gave %+v", calls.Load(), checks)
	}
	checks = consult(t, "", 1, "--target", "openai:silent", "--base-url", server.URL, "--timeout", "50ms")
	if !strings.Contains(checks["target"].Detail, "no answer in 50ms") {
		t.Errorf("got %+v", checks["target"])
	}
}

func TestDoctorChecksServers(t *testing.T) {
	vectors, err := qdranttest.Start(doctorSecret)
	if err != nil {
		t.Fatal(err)
	}
	defer vectors.Close()
	t.Setenv("QDRANT_API_KEY", doctorSecret)
	if c := consult(t, "qdrant: "+vectors.URL, 0)["qdrant"]; c.Status != healthy || len(vectors.Collections()) > 0 {
		t.Errorf("got %+v, and the collections %v", c, vectors.Collections())
	}

	t.Setenv("QDRANT_API_KEY", doctorSecret+"x")
	notNeo4j := httptest.NewServer(http.NotFoundHandler())
	defer notNeo4j.Close()
	checks := consult(t, "qdrant: "+vectors.URL, 1, "--neo4j", "bolt://neo4j:"+doctorSecret+"@"+notNeo4j.Listener.Addr().String())
	if checks["qdrant"].Status != broken || checks["store"].Status != broken {
		t.Errorf("got %+v", checks)
	}
}
