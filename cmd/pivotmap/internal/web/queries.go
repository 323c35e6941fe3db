package web

import (
	"net/http"

	"github.com/pivotmap/pivotmap/graph/neo4j"
	"github.com/pivotmap/pivotmap/queries"
)

// maxRows is the most rows sent to a page.
const maxRows = 1000

func getQueries(s *state, _ *http.Request) (any, error) {
	all := queries.All()
	for i := range all {
		all[i].Params = list(all[i].Params)
	}
	return map[string]any{"queries": all, "neo4j": s.workspace.Config.Neo4j != ""}, nil
}

func postQuery(s *state, r *http.Request) (any, error) {
	var request struct {
		Name   string            `json:"name"`
		Params map[string]string `json:"params"`
	}
	if err := readBody(r, &request); err != nil {
		return nil, err
	}
	q, err := queries.Find(request.Name)
	if err != nil {
		return nil, invalid(err)
	}
	params, err := q.Bind(request.Params)
	if err != nil {
		return nil, invalid(err)
	}
	result, err := s.workspace.NamedQuery(r.Context(), q, params)
	rows := list(result.Rows[:min(len(result.Rows), maxRows)])
	return neo4j.Result{Columns: result.Columns, Rows: rows, Truncated: len(result.Rows) > maxRows}, invalid(err)
}

func postCypher(s *state, r *http.Request) (any, error) {
	var request struct {
		Text string `json:"text"`
	}
	if err := readBody(r, &request); err != nil {
		return nil, err
	}
	result, err := s.workspace.Cypher(r.Context(), request.Text, nil, neo4j.Limits{Rows: maxRows})
	result.Columns, result.Rows = list(result.Columns), list(result.Rows)
	return result, invalid(err)
}
