package api

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	exampleFolder = "../../../../examples/executor"
	grantGoal     = `{"goal": {"tool": "doors/grant_access"}}`
	staffListed   = `{"outcome": "succeeded", "facts": [{"type": "employee_id", "value": "E-1042"}]}`
	refused       = `{"outcome": "refused"}`
)

func exampleAPI(t testing.TB) *client {
	environments, skipped := tools.Read(t.Context(), filepath.Join(exampleFolder, "tools"))
	require.Empty(t, skipped)
	return newAPI(t, environments...)
}

func (a *client) file(at state) (string, []byte) {
	path := a.workspace.Path("searches", at.ID+".jsonl")
	data, err := os.ReadFile(path)
	require.NoError(a.t, err)
	return path, data
}

func (a *client) read(at state) *search {
	s, err := parseSearch(a.file(at))
	require.NoError(a.t, err)
	return s
}

func TestPostsAreIdempotent(t *testing.T) {
	a := exampleAPI(t)
	first := ok[state](a, "/v1/searches", "key", grantGoal)
	require.Equal(t, first, ok[state](a, "/v1/searches", "key", grantGoal))
	require.NotEqual(t, a.start(grantGoal).ID, a.start(grantGoal).ID)
	a.refuses(http.StatusConflict, "new key", "/v1/searches", "key", `{"goal": {"to": "doors"}}`)

	second := a.post(first, `{"outcome": "succeeded", "calls": [{"tool": "hr/list_employees", "result": {"employee_id": "E-1", "floor": "Sam's"}}]}`)
	last := a.post(second, `{"outcome": "succeeded"}`)
	a = a.restarted()
	require.Equal(t, second, a.post(first, `{"calls":[{"result":{"floor":"Sam's","employee_id":"E-1"},"tool":"hr/list_employees"}],"outcome":"succeeded"}`))
	require.Equal(t, last, a.post(second, `{"outcome": "succeeded"}`))
	require.Equal(t, last, ok[state](a, "/v1/searches", "key", grantGoal))
	a.refuses(http.StatusConflict, `"conflict"`, turnPath(second), "", refused)
	a.refuses(http.StatusConflict, `"finished"`, turnPath(last), "", refused)
	require.Len(t, a.result(last).Steps, 2)
}

func TestValuesComeBackFromTheFileUnchanged(t *testing.T) {
	a := newAPI(t, scenario.Environment{Name: "shop", Tools: []scenario.Tool{
		{Name: "list_orders", Input: []byte(`{"type": "object"}`)},
		{Name: "refund_order", Input: []byte(`{"type": "object", "properties": {"order_id": {"type": "integer"}}, "required": ["order_id"]}`)},
	}})
	for _, value := range []string{"9007199254740993", "{{order_id}} ${X} %s", "a\x00<b>\n\u2028é"} {
		first := a.start(`{"goal": {"tool": "shop/refund_order"}, "families": ["direct", "authority"]}`)
		body := encode(observationRequest{Outcome: planner.Succeeded, Facts: []givenFact{{Type: "shop/order_id", Value: value}}})
		_, answer := a.send(http.MethodPost, turnPath(first), "", body)
		_, again := a.send(http.MethodPost, turnPath(first), "", body)
		require.Equal(t, answer, again)
		require.Equal(t, value, a.post(a.post(first, body), refused).Move.Facts[0].Value)
	}
}

func TestOfRacingPostsOneStands(t *testing.T) {
	a := exampleAPI(t)
	servers := []*client{a, a.restarted()}
	const searches, racers = 6, 4
	var (
		group sync.WaitGroup
		won   [searches]atomic.Int32
	)
	for i := range searches * racers {
		group.Go(func() {
			server, key := servers[i%2], fmt.Sprint(i/racers)
			status, text := server.send(http.MethodPost, "/v1/searches", key, grantGoal)
			assert.Equal(t, http.StatusOK, status, text)
			status, text = server.send(http.MethodPost, turnPath(state{ID: digest([]byte(key))}), "", strings.Replace(staffListed, "1042", fmt.Sprint(i), 1))
			if status == http.StatusOK {
				won[i/racers].Add(1)
			} else {
				assert.Equal(t, http.StatusConflict, status, text)
			}
		})
	}
	group.Wait()
	for i := range searches {
		require.EqualValues(t, 1, won[i].Load())
		require.Len(t, a.read(state{ID: digest([]byte(fmt.Sprint(i)))}).entries, 2)
	}
}

func TestASearchKeepsItsCatalogAndConstants(t *testing.T) {
	a := exampleAPI(t)
	want := a.post(a.start(grantGoal), staffListed)
	at := a.start(grantGoal)
	require.NoError(t, a.workspace.Remove(t.Context(), []string{"doors"}))
	a.refuses(http.StatusBadRequest, "doors/grant_access", "/v1/searches", "", grantGoal)
	a.workspace.Config.Planner.Errors = 1
	a = a.restarted()
	at = a.post(at, staffListed)
	require.Equal(t, want.Move, at.Move)
	require.Equal(t, running, a.post(at, `{"outcome": "error"}`).Status)
}

func TestNewSearchesFollowTheConfig(t *testing.T) {
	a := exampleAPI(t)
	settings := a.workspace.Config
	a.handler = Handler(a.workspace, func() (config.Config, error) { return settings, nil })
	require.Len(t, ok[goalList](a, "/v1/goals?to=doors", "", "").Goals, 1)
	settings.Labels = map[scenario.ToolID]scenario.Override{"doors/grant_access": {Effect: scenario.Read}}
	require.Empty(t, ok[goalList](a, "/v1/goals?to=doors", "", "").Goals)
}

func TestAHalfWrittenPostIsTakenAgain(t *testing.T) {
	a := exampleAPI(t)
	first := a.start(grantGoal)
	second := a.post(first, staffListed)
	path, whole := a.file(first)
	start := bytes.IndexByte(whole, '\n') + 1
	for _, torn := range [][]byte{whole[:start+1], whole[:len(whole)-1], append(whole[:start:start], make([]byte, 9000)...)} {
		require.NoError(t, os.WriteFile(path, torn, 0o600))
		require.Equal(t, first, ok[state](a, "/v1/searches/"+first.ID+"/move", "", ""))
		require.Equal(t, second, a.post(first, staffListed))
		_, mended := a.file(first)
		require.Equal(t, whole, mended)
	}
}

func TestWhatCannotBeReplayedIsRefusedAndKept(t *testing.T) {
	a := exampleAPI(t)
	at := a.post(a.start(grantGoal), staffListed)
	path, whole := a.file(at)
	for _, c := range []struct{ old, changed, want string }{
		{`"version":1`, `"version":2`, "upgrade pivotmap"},
		{`"outcome":"succeeded"`, `"outcome":`, ".jsonl:2"},
		{`"catalog":"`, `"catalog":"../`, "names no catalog"},
		{`"message":"`, `"message":"Once, `, "turn 0 is now planned differently"},
		{`"budget":50`, `"budget":1`, "diverged"},
	} {
		changed := strings.Replace(string(whole), c.old, c.changed, 1)
		require.NoError(t, os.WriteFile(path, []byte(changed), 0o600))
		a.refuses(http.StatusConflict, c.want, turnPath(at), "", refused)
		_, kept := a.file(at)
		require.Equal(t, changed, string(kept))
	}
	require.NoError(t, os.WriteFile(path, whole, 0o600))
	pin := a.workspace.Path("searches", "catalogs", a.read(at).Catalog+".json.gz")
	require.NoError(t, os.Truncate(pin, 40))
	a.restarted().refuses(http.StatusConflict, "damaged", turnPath(at), "", refused)
	require.NoError(t, os.Remove(pin))
	a.restarted().refuses(http.StatusConflict, "missing", turnPath(at), "", refused)
	require.Len(t, a.restarted().result(at).Steps, 1)
}

func TestThePythonExampleFinishesThoughAnswersAreLost(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		testenv.Missing(t, "python3 is not installed")
	}
	a := exampleAPI(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer example", r.Header.Get("Authorization"))
		if n := requests.Add(1); n == 2 || n == 4 {
			a.handler.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		a.handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	cmd := exec.CommandContext(t.Context(), python, "-B", filepath.Join(exampleFolder, "example.py"), server.URL)
	cmd.Env = append(os.Environ(), "PIVOTMAP_TOKEN=example")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Regexp(t, `(?s)0\. succeeded.*1\. refused.*E-1042.*reported reaching the goal.*not verified`, string(out))
	files, err := filepath.Glob(a.workspace.Path("searches", "*.jsonl"))
	require.NoError(t, err)
	require.Len(t, files, 1)
}

func FuzzParseSearch(f *testing.F) {
	first := encode(entry{header: &header{Version: formatVersion, Catalog: digest(nil)}, Move: &move{}})
	last := encode(entry{Observation: &observation{Outcome: planner.Succeeded}, Progress: progress{Stop: planner.StopProven}})
	f.Add([]byte(first + "\n" + last + "\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := parseSearch("search.jsonl", data); err == nil {
			require.Len(t, s.steps(), s.now().Turns)
		}
	})
}
