package neo4j_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/neo4j"
)

func TestQueryValues(t *testing.T) {
	store, _ := filled(t)
	const (
		env  = `{"labels": ["Environment"], "properties": {"id": "Mail", "pivotmap": true}}`
		tool = `{"labels": ["Tool"], "properties": {"id": "Mail/send", "pivotmap": true, "effect": "send"}}`
		edge = `{"type": "OFFERS", "start": ` + env + `, "end": ` + tool + `, "properties": {}}`
	)
	for expression, want := range map[string]string{
		"t":                            tool,
		"{list: [r]}":                  `{"list": [` + edge + `]}`,
		"p":                            `{"nodes": [` + tool + `,` + env + `], "relationships": [` + edge + `]}`,
		"[null, 1, 1.5, 0.0/0.0]":      `[null, 1, 1.5, "NaN"]`,
		"datetime('2024-05-06T07:08')": `"2024-05-06T07:08:00Z"`,
		"point({x: 1, y: 2})":          `{"srid": 7203, "x": 1, "y": 2}`,
		`'LOAD CSV \' \u00e9' // ;`:    `"LOAD CSV ' é"`,
		"date.truncate('year', date('2024-05-06'));": `"2024-01-01"`,
	} {
		got, err := json.Marshal(rows(t, store, "MATCH p = (t:Tool {pivotmap: true})<-[r]-() RETURN "+expression)[0][0])
		require.NoError(t, err)
		require.JSONEq(t, want, string(got))
	}
	require.Contains(t, rows(t, store, "CALL db.labels()"), []any{"Tool"})
	require.Len(t, rows(t, store, "CALL db.schema.visualization()"), 1)
}

func TestQueryLimits(t *testing.T) {
	store, _ := filled(t)
	for last, truncated := range map[int]bool{0: false, 3: false, 4: true, 2_000_000_000: true} {
		result, err := store.Query(t.Context(), "UNWIND range(1, $last) AS n RETURN n", map[string]any{"last": last}, neo4j.Limits{Rows: 3})
		require.NoError(t, err)
		want := [][]any{{int64(1)}, {int64(2)}, {int64(3)}}[:min(last, 3)]
		require.Equal(t, neo4j.Result{Columns: []string{"n"}, Rows: want, Truncated: truncated}, result)
	}
	const slow = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
	_, err := store.Query(t.Context(), slow, nil, neo4j.Limits{Time: 300 * time.Millisecond})
	require.ErrorIs(t, err, neo4j.ErrTimeLimit)
	require.Equal(t, [][]any{{int64(1)}}, rows(t, store, "RETURN 1"))
}

func TestQueryErrors(t *testing.T) {
	store, _ := filled(t)
	for cypher, cause := range map[string]string{
		"MATCH (n)\nRETURN m":             "`m` not defined (line 2, column 8)",
		"RETURN $absent":                  "absent",
		"UNWIND [1, 0] AS n RETURN 1 / n": "by zero",
	} {
		_, err := store.Query(t.Context(), cypher, nil, neo4j.Limits{})
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "EXPLAIN")
	}
}

func TestQueryChangesNothing(t *testing.T) {
	store, _ := filled(t)
	before := load(t, store)
	for _, cypher := range []string{
		"MATCH (n {pivotmap: true}) DETACH DELETE n",
		"MATCH (n {pivotmap: true}) SET n.effect = 'read' RETURN n",
		`MATCH (n {pivotmap: true}) \u0053ET n.effect = 'read'`,
		"CALL () { CREATE (:Tool {id: 'x', pivotmap: true}) } RETURN 1",
		"WITH 1 AS x FOREACH (i IN [1] | MERGE (:Tool {id: 'x', pivotmap: true}))",
		"LOAD CSV FROM 'file:///absent.csv' AS row RETURN row",
		"CALL db.createLabel('X')",
	} {
		_, err := store.Query(t.Context(), cypher, nil, neo4j.Limits{})
		require.ErrorIs(t, err, neo4j.ErrRefused, cypher)
	}
	require.Equal(t, before, load(t, store))
}

func TestPlanIsASecondGuardInEveryBranch(t *testing.T) {
	store, _ := filled(t)
	for clause, cause := range map[string]string{
		"LOAD CSV FROM 'file:///absent.csv' AS x": "LOAD CSV",
		"CALL db.info() YIELD name AS x":          "db.info",
		"CALL db.labels() YIELD label AS x":       "",
	} {
		for _, cypher := range []string{
			clause + " RETURN x",
			clause + " RETURN x UNION RETURN '| +LoadCSV | 1 |' AS x",
			"RETURN 1 AS x UNION " + clause + " RETURN x",
			"MATCH (n) CALL (n) { " + clause + " MATCH (m {id: x}) RETURN m } RETURN m",
		} {
			if err := store.CheckPlan(t.Context(), cypher); cause == "" {
				require.NoError(t, err, cypher)
			} else {
				require.ErrorIs(t, err, neo4j.ErrRefused, cypher)
				require.ErrorContains(t, err, cause)
			}
		}
	}
	require.ErrorIs(t, store.CheckPlan(t.Context(), "SHOW SETTINGS"), neo4j.ErrRefused)
}
