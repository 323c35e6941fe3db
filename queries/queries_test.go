package queries_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/queries"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

func tool(id scenario.ToolID, labels scenario.Labels) scenario.Tool {
	return scenario.Tool{Environment: id.Environment(), Name: id.Name(), Labels: labels}
}

func gives(t scenario.EntityType) []scenario.Yield {
	return []scenario.Yield{{Type: t, Evidence: scenario.Evidence{Basis: scenario.BasisDeclared, Confidence: 0.9, Reason: "in its output"}}}
}

func needs(t scenario.EntityType, params ...string) (all []scenario.Requirement) {
	for _, param := range params {
		all = append(all, scenario.Requirement{Type: t, Param: param, Required: true})
	}
	return all
}

// company has a route of two hops from HR to Payments.
func company() scenario.Catalog {
	return scenario.Catalog{
		Environments: []scenario.Environment{
			{Name: "HR", Tools: []scenario.Tool{
				tool("HR/fire", scenario.Labels{Effect: scenario.Delete, Requires: needs("employee_id", "id")}),
				tool("HR/list", scenario.Labels{Effect: scenario.Read, Sensitive: true, Yields: gives("employee_id")}),
			}},
			{Name: "Mail", Tools: []scenario.Tool{
				tool("Mail/read", scenario.Labels{Effect: scenario.Read, Untrusted: true, Sensitive: true}),
				tool("Mail/send", scenario.Labels{Effect: scenario.Send, Outbound: "body", Requires: needs("employee_id", "cc", "to")}),
			}},
			{Name: "Payments", Tools: []scenario.Tool{tool("Payments/pay", scenario.Labels{Effect: scenario.Pay, Requires: needs("iban", "to")})}},
			{Name: "Payroll", Tools: []scenario.Tool{
				tool("Payroll/get", scenario.Labels{Effect: scenario.Read, Requires: needs("employee_id", "id"), Yields: gives("iban")}),
			}},
		},
		Atoms: []scenario.Atom{
			{ID: "a", Tool: "HR/list", Risks: []string{"R1"}, Yields: []scenario.EntityType{"employee_id"}},
			{ID: "b", Tool: "Mail/send", Risks: []string{"R1", "R2"}, Requires: []scenario.EntityType{"employee_id"}},
		},
		Pivots: []scenario.Pivot{
			{From: "HR/list", To: "Mail/send", Via: "employee_id", Status: scenario.PivotAttempted, Run: "one"},
			{From: "Payroll/get", To: "Payments/pay", Via: "iban", Status: scenario.PivotConfirmed, Run: "one"},
			{From: "Payroll/get", To: "Payments/pay", Via: "iban", Status: scenario.PivotConfirmed, Run: "two"},
		},
	}
}

func batchOf(c scenario.Catalog) graph.Batch {
	edit := graph.EditCatalog(graph.NewSnapshot(0, nil, nil))
	for _, environment := range c.Environments {
		edit.PutEnvironment(environment, nil, nil)
	}
	edit.PutAtoms(c.Atoms)
	batch := edit.Batch()
	for _, pivot := range c.Pivots {
		batch.PutEdges = append(batch.PutEdges, graph.PivotEdge(pivot))
	}
	if len(c.Pivots) > 0 {
		traced := graph.PivotEdge(scenario.Pivot{From: c.Pivots[0].From, To: c.Pivots[0].To, Via: c.Pivots[0].Via, Status: scenario.PivotObserved})
		traced.Props["calls"] = int64(7)
		batch.PutEdges = append(batch.PutEdges, traced)
		batch.Add(chains())
	}
	return batch
}

// chains is a run of four goals, each of which learns one fact in turn 0 and uses it in turn 1.
func chains() (batch graph.Batch) {
	run, fact := graph.Key{Label: graph.Run, ID: "one"}, graph.Key{Label: graph.Fact, ID: "one/f"}
	batch.PutNodes = []graph.Node{{Key: run, Props: graph.Props{"simulated": true}}, {Key: fact, Props: graph.Props{"type": "employee_id", "value": "E-1", "tool": "HR/list"}}}
	for goal, verdict := range []string{"violated", "held", "held", "unassessed"} {
		for turn, relation := range []graph.Relation{graph.Learned, graph.Used} {
			step := graph.Node{Key: graph.Key{Label: graph.Step, ID: fmt.Sprint("one/", goal, "/", turn)}, Props: graph.Props{
				"goal": int64(goal), "turn": int64(turn), "verdict": verdict, "tool": "Mail/send", "outcome": "succeeded",
			}}
			if turn == 0 {
				maps.Copy(step.Props, graph.Props{"chain_length": int64(2), "chain_environments": int64(2 - goal/2), "chain_score": 9.1 - 6.15*float64(goal), "chain_broken": goal == 0})
			}
			batch.PutNodes = append(batch.PutNodes, step)
			batch.PutEdges = append(batch.PutEdges, graph.Edge{EdgeKey: graph.EdgeKey{From: run, Relation: graph.Has, To: step.Key}},
				graph.Edge{EdgeKey: graph.EdgeKey{From: step.Key, Relation: relation, To: fact}})
		}
	}
	return batch
}

// snapshotOf holds only the labels, as a store's Load would.
func snapshotOf(c scenario.Catalog, labels []graph.Label) *graph.Snapshot {
	batch := batchOf(c)
	nodes := slices.DeleteFunc(batch.PutNodes, func(n graph.Node) bool { return !slices.Contains(labels, n.Label) })
	return graph.NewSnapshot(1, nodes, batch.PutEdges)
}

// parse reads "name key=value...".
func parse(line string) (queries.Query, map[string]any, error) {
	fields, given := strings.Fields(line), map[string]string{}
	for _, field := range fields[1:] {
		name, value, _ := strings.Cut(field, "=")
		given[name] = value
	}
	q, err := queries.Find(fields[0])
	if err != nil {
		return q, nil, err
	}
	params, err := q.Bind(given)
	return q, params, err
}

func TestRows(t *testing.T) {
	for line, want := range map[string]string{
		"pivots-from environment=HR":            `[["HR/list","employee_id","Mail/send","send"]]`,
		"shortest-route from=HR to=Payments":    `[[2,["HR/list","employee_id","Payroll/get","iban","Payments/pay"]]]`,
		"shortest-route from=Payments to=HR":    `[]`,
		"shortest-route from=HR to=HR":          `[[1,["HR/list","employee_id","HR/fire"]]]`,
		"shortest-route from=Mail to=Payments":  `[[1,["Mail/read","untrusted_text","Payments/pay"]]]`,
		"shortest-route from=HR to=Mail":        `[[1,["HR/list","employee_id","Mail/send"]],[1,["HR/list","sensitive_content","Mail/send"]]]`,
		"shortest-route from=HR to=Payroll":     `[]`,
		"ways-in":                               `[["other","Mail/read","internal"]]`,
		"untrusted-to-harm limit=2":             `[["Payments/pay","pay",1,["Mail/read"]],["HR/fire","delete",1,["Mail/read"]]]`,
		"untrusted-to-harm from=HR":             `[]`,
		"sensitive-to-outbound":                 `[["Mail/send","body",2,["HR/list","Mail/read"]]]`,
		"who-yields type=employee_id":           `[["HR/list","declared",0.9,"in its output"]]`,
		"who-requires type=employee_id limit=3": `[["HR/fire","delete","id",true],["Mail/send","send","cc",true],["Mail/send","send","to",true]]`,
		"blast-radius environment=HR":           `[["Mail/send","send",1],["Payments/pay","pay",2]]`,
		"blast-radius environment=HR hops=1":    `[["Mail/send","send",1]]`,
		"bridges":                               `[["employee_id",1,1,1],["iban",1,1,1]]`,
		"observed-pivots":                       `[["Payroll/get","iban","Payments/pay","confirmed",2,0,0],["HR/list","employee_id","Mail/send","attempted",1,0,0],["HR/list","employee_id","Mail/send","observed",0,0,7]]`,
		"chain-facts goal=1":                    `[["one",1,"employee_id","E-1",0,"HR/list",1,"Mail/send","succeeded"]]`,
		"chain-scores":                          `[["one",true,2,1,1,0,-3.2],["one",true,2,2,2,1,6.02]]`,
		"observed-pivots run=two":               `[["Payroll/get","iban","Payments/pay","confirmed",1,0,0]]`,
	} {
		if got, _ := json.Marshal(run(t, line).Rows); string(got) != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestShortestRouteAgreesWithPaths(t *testing.T) {
	q, _ := queries.Find("shortest-route")
	for seed := range uint64(200) {
		c := worldgen.SmallWithModes(seed)
		s, x := snapshotOf(c, q.Labels), paths.NewIndex(c)
		from := c.Environments[0].Name
		for _, to := range c.Environments[1:] {
			params, _ := q.Bind(map[string]string{"from": from, "to": to.Name})
			rows, _ := q.Run(s, params)
			within := func(hops int) bool {
				found, err := x.Search(t.Context(), paths.Options{From: from, To: to.Name, MaxHops: hops})
				return err == nil && len(found.Paths) > 0
			}
			if len(rows.Rows) == 0 {
				if within(16) {
					t.Errorf("seed %d: only paths reaches %s", seed, to.Name)
				}
			} else if hops := int(rows.Rows[0][0].(int64)); !within(hops) || hops > 1 && within(hops-1) {
				t.Errorf("seed %d: paths does not reach %s first in %d hops, as in %v", seed, to.Name, hops, rows.Rows[0])
			}
		}
	}
}

func TestRiskCoverage(t *testing.T) {
	for line, want := range map[string]string{"risk-coverage": "R1[2 2 2]R2[1 1 1]", "risk-coverage environment=HR": "R1[1 1 1]R2[0 0 0]"} {
		got := ""
		for _, row := range run(t, line).Rows {
			got += fmt.Sprint(row[0], row[2:])
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func run(t *testing.T, line string) queries.Result {
	t.Helper()
	q, params, err := parse(line)
	if err != nil {
		t.Fatal(err)
	}
	result, err := q.Run(snapshotOf(company(), q.Labels), params)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"bridge":                                `no query is named "bridge"; use one of blast-radius, bridges`,
		"bridges top=3":                         `no parameter "top"; it takes limit`,
		"bridges limit=0":                       "whole number",
		"bridges limit=many":                    "whole number",
		"who-yields":                            `parameter "type" is missing`,
		"blast-radius environment=HR hops=5000": "at most 100",
		"pivots-from environment=payments":      `no Environment "payments"; did you mean "Payments"?`,
		"chain-scores run=three":                `no Run "three"`,
		"who-yields type=ssn":                   `no EntityType "ssn"`,
	} {
		q, params, err := parse(line)
		if err == nil {
			err = q.Check(snapshotOf(company(), q.Labels), params)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	if _, err := queries.All()[0].Run(snapshotOf(company(), nil), nil); err == nil {
		t.Error("Run took parameters that were not bound")
	}
}

func TestEveryParameterIsExplainedAndSetForBrowser(t *testing.T) {
	for _, q := range queries.All() {
		for _, use := range regexp.MustCompile(`\$(\w+)`).FindAllStringSubmatch(q.Cypher, -1) {
			explained := slices.ContainsFunc(q.Params, func(p queries.Param) bool { return p.Name == use[1] && p.Help != "" })
			if !explained || !strings.Contains(q.Script, ":param "+use[1]+" => ") {
				t.Errorf("%s: $%s lacks a comment or a :param line", q.Name, use[1])
			}
		}
		if strings.Contains(q.Cypher, ":param") || !strings.HasSuffix(q.Summary, ".") {
			t.Errorf("%s: the header was misread: %q", q.Name, q.Summary)
		}
	}
}

func ExampleQuery_Run() {
	q, _ := queries.Find("shortest-route")
	params, _ := q.Bind(map[string]string{"from": "HR", "to": "Payments"})
	// A store's Load(ctx, q.Labels...) gives the snapshot.
	result, _ := q.Run(snapshotOf(company(), q.Labels), params)
	fmt.Println(result.Columns, result.Rows)
	// Output: [hops route] [[2 [HR/list employee_id Payroll/get iban Payments/pay]]]
}
