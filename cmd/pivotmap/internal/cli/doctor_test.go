package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pivotmap/pivotmap/retrieval/qdrant/qdranttest"
)

const doctorSecret = "sk-fake-0123456789abcdefghij"

type checkup struct{ Name, Status, Detail, Fix string }

// consult runs doctor on a config, and returns its checks by name.
func consult(t *testing.T, settings string, wantCode int, args ...string) map[string]checkup {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("pivotmap.yaml", []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "pivotmap", append([]string{"doctor", "--json"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = []string{"OPENAI_API_KEY=" + doctorSecret, "QDRANT_API_KEY=" + doctorSecret, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	code := cmd.ProcessState.ExitCode()
	output := stdout.String() + stderr.String()
	var result struct{ Checks []checkup }
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || code != wantCode || strings.Contains(output, doctorSecret) {
		t.Fatalf("exit code %d, %v: %s", code, err, output)
	}
	checks := map[string]checkup{}
	for _, c := range result.Checks {
		if checks[c.Name] = c; c.Status == "broken" && c.Fix == "" {
			t.Errorf("%s is broken, with no word on how to mend it", c.Name)
		}
	}
	return checks
}

func TestDoctorAsksEachModelOnce(t *testing.T) {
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
	if checks["model"].Status != "ok" || !strings.Contains(checks["target"].Detail, "no luck") || calls.Load() != 2 {
		t.Errorf("%d calls gave %+v", calls.Load(), checks)
	}
	checks = consult(t, "", 1, "--target", "openai:silent", "--base-url", server.URL, "--timeout", "50ms")
	if !strings.Contains(checks["target"].Detail, "no answer in 50ms") {
		t.Errorf("got %+v", checks["target"])
	}
}

func TestAKeyGoesOnlyToAnAddressThatItIsNamedFor(t *testing.T) {
	var requests, withKey atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); strings.Contains(fmt.Sprint(r.Header), doctorSecret) {
			withKey.Add(1)
		}
		http.Error(w, "who are you?", http.StatusUnauthorized)
	}))
	defer server.Close()
	settings := fmt.Sprintf("model: openai:m\nmodel_base_url: %s\ntarget: openai:m\nbase_url: %[1]s\n", server.URL)
	if c := consult(t, settings, 1)["target"]; requests.Load() != 2 || withKey.Load() != 0 || !strings.Contains(c.Detail, "key_env") {
		t.Errorf("%d of %d requests had the key: %+v", withKey.Load(), requests.Load(), c)
	}
	if consult(t, settings+fmt.Sprintf("key_env: {%q: OPENAI_API_KEY}\n", server.URL), 1); withKey.Load() != 2 {
		t.Errorf("%d requests had the key that was named", withKey.Load())
	}
}

func TestDoctorChecksServers(t *testing.T) {
	vectors, err := qdranttest.Start(doctorSecret)
	if err != nil {
		t.Fatal(err)
	}
	defer vectors.Close()
	if c := consult(t, "qdrant: "+vectors.URL, 0)["qdrant"]; c.Status != "ok" || len(vectors.Collections()) > 0 {
		t.Errorf("got %+v, and the collections %v", c, vectors.Collections())
	}

	locked, err := qdranttest.Start("another key")
	if err != nil {
		t.Fatal(err)
	}
	defer locked.Close()
	notNeo4j := httptest.NewServer(http.NotFoundHandler())
	defer notNeo4j.Close()
	checks := consult(t, "qdrant: "+locked.URL, 1, "--neo4j", "bolt://neo4j:"+doctorSecret+"@"+notNeo4j.Listener.Addr().String())
	if checks["qdrant"].Status != "broken" || checks["store"].Status != "broken" {
		t.Errorf("got %+v", checks)
	}
}

// No PATH is given, so there is no bubblewrap to find.
func TestMissingIsolationIsBrokenOnlyWhenNeeded(t *testing.T) {
	const settings = "agents: {mine: {command: [/bin/true]}}"
	for want, checks := range map[string]map[string]checkup{"warning": consult(t, "", 0), "broken": consult(t, settings, 1)} {
		if c := checks["isolation"]; c.Status != want {
			t.Errorf("got %+v, want %s", c, want)
		}
	}
	consult(t, settings, 0, "--no-isolation")
}
