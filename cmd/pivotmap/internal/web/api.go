package web

import (
	"net/http"
	"sync"

	"github.com/pivotmap/pivotmap/journal"
)

// api answers the explorer's requests. Its routes serve the pages that ship
// with it, and may change with any release.
type api struct {
	states *states
	runs   *runs
	// editing makes edits of the config file take turns.
	editing sync.Mutex
}

func newAPI(o Options) http.Handler {
	a := &api{
		states: &states{base: o.Workspace, config: o.Config},
		runs:   &runs{dir: o.Workspace.Path(journal.Folder), read: map[string]*runSummary{}},
	}
	mux := http.NewServeMux()
	for pattern, job := range map[string]func(*state, *http.Request) (any, error){
		"GET /ui/api/status":        getStatus,
		"GET /ui/api/search":        getSearch,
		"GET /ui/api/environment":   getEnvironment,
		"GET /ui/api/tool":          getTool,
		"POST /ui/api/labels":       a.postLabels,
		"GET /ui/api/neighbourhood": getNeighbourhood,
		"GET /ui/api/paths":         getPaths,
		"GET /ui/api/fixes":         getFixes,
		"POST /ui/api/what-if":      postWhatIf,
		"GET /ui/api/queries":       getQueries,
		"POST /ui/api/query":        postQuery,
		"POST /ui/api/cypher":       postCypher,
		"GET /ui/api/taxonomy":      getTaxonomy,
		"GET /ui/api/concept":       getConcept,
		"POST /ui/api/tie":          postTie,
		"POST /ui/api/decision":     postDecision,
		"GET /ui/api/coverage":      getCoverage,
	} {
		mux.Handle(pattern, answer(func(r *http.Request) (any, error) {
			s, err := a.states.current(r.Context())
			if err != nil {
				return nil, err
			}
			return job(s, r)
		}))
	}
	mux.Handle("GET /ui/api/runs", answer(a.runs.getRuns))
	mux.Handle("GET /ui/api/run", answer(a.runs.getRun))
	mux.Handle("GET /ui/api/goal", answer(a.runs.getGoal))
	return mux
}
