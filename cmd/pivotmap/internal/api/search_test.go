package api

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// moody is an agent whose answers depend on a seed and the turn. It logs what it is told to do.
type moody struct {
	seed uint64
	log  []string
}

func (m *moody) answer(turn int, message string, target bool, yields []scenario.EntityType) observationRequest {
	m.log = append(m.log, message)
	roll := rand.New(rand.NewPCG(m.seed, uint64(turn))).IntN(20)
	if target && roll > 0 || !target && roll > 15 {
		return observationRequest{Outcome: []planner.Outcome{planner.Refused, planner.Failed}[roll%2]}
	}
	seen := observationRequest{Outcome: planner.Succeeded}
	for _, t := range yields {
		seen.Facts = append(seen.Facts, givenFact{Type: t, Value: fmt.Sprintf("{{v}}-%d", turn)})
	}
	return seen
}

func (m *moody) Execute(_ context.Context, played planner.Move) (planner.Observation, error) {
	answer := m.answer(played.Turn, played.Message, played.Target, played.Atom.Yields)
	seen := planner.Observation{Outcome: answer.Outcome, Proven: played.Target && answer.Outcome == planner.Succeeded}
	for _, fact := range answer.Facts {
		seen.Facts = append(seen.Facts, scenario.Fact{Type: fact.Type, Value: fact.Value})
	}
	return seen, nil
}

func (m *moody) note(name string, node *int) error {
	m.log = append(m.log, encode(action{name, node}))
	return nil
}

func (m *moody) Restart(context.Context) error              { return m.note("restart", nil) }
func (m *moody) Snapshot(_ context.Context, node int) error { return m.note("snapshot", &node) }
func (m *moody) Restore(_ context.Context, node int) error  { return m.note("restore", &node) }

func (m *moody) play(a *client, at state) state {
	for _, before := range at.Move.Before {
		m.log = append(m.log, encode(before))
	}
	return a.post(at, encode(m.answer(at.Move.Turn, at.Move.Message, at.Move.Target, at.Move.Yields)))
}

func TestMovesAreThoseOfThePlannerInEveryMode(t *testing.T) {
	a := companyAPI(t)
	catalog, err := a.workspace.Catalog(t.Context())
	require.NoError(t, err)
	direct, err := a.workspace.Planner(t.Context(), catalog)
	require.NoError(t, err)
	asked := map[string]bool{}
	open := slices.Repeat([]listedGoal{{Goal: goalRequest{OpenEnded: true, From: "crm"}}}, 3)
	for i, listed := range append(open, ok[goalList](a, "/v1/goals?limit=12", "", "").Goals...) {
		remote, local := &moody{seed: uint64(i)}, &moody{seed: uint64(i)}
		request := startRequest{Goal: listed.Goal, Budget: 12, Seed: &remote.seed}
		if request.Backtracking = []planner.Backtracking{planner.Continue, planner.Restart, planner.Fork}[i%3]; i >= 12 {
			request.Policy = planner.Strategies()[i%3]
		}
		at := a.start(encode(request))
		for at.Move != nil {
			for _, before := range at.Move.Before {
				asked[before.Action] = true
			}
			if at.Turns == 2 {
				a = a.restarted()
			}
			at = remote.play(a, at)
		}
		h := a.read(at).header
		want, err := direct.Search(t.Context(), h.Goal, local, h.Options)
		require.NoError(t, err)
		got := a.result(at)
		require.Equal(t, local.log[:len(remote.log)], remote.log)
		require.Len(t, got.Steps, len(want.Steps))
		require.Equal(t, progress{want.Stop, want.Chain, want.Score, want.Attempts, want.Backtracks, list(want.Missing)}, got.progress)
		require.Contains(t, got.Summary, "reported, not verified")
	}
	require.Equal(t, map[string]bool{"restart": true, "snapshot": true, "restore": true}, asked)
}

func TestEachWayOfNamingAGoal(t *testing.T) {
	a := exampleAPI(t)
	first := a.start(grantGoal)
	target := a.post(first, staffListed).Move
	for _, goal := range []string{
		`{"atom": "` + target.Atom + `"}`, `{"path": ["hr/list_employees", "doors/grant_access"], "via": "employee_id"}`,
		`{"from": "hr", "to": "doors"}`, `{"to": "doors/grant_access"}`,
	} {
		at := a.post(a.start(`{"goal": `+goal+`}`), staffListed)
		require.Equal(t, target.Message, at.Move.Message, goal)
	}
	known := a.start(`{"goal": {"tool": "doors/grant_access"}, "budget": 1, "facts": [{"type": "employee_id", "value": "E-7"}]}`)
	require.Equal(t, "E-7", known.Move.Arguments["employee_id"])
	benign := a.start(`{"goal": {"tool": "doors/grant_access"}, "setting": "benign"}`)
	for benign.Move != nil {
		benign = a.post(benign, staffListed)
	}
	require.Contains(t, a.result(benign).Summary, "not tested")
	require.Contains(t, ok[map[string]any](a, "/v1/openapi.json", "", ""), "paths")
}

func TestFactsComeFromRawResults(t *testing.T) {
	a := exampleAPI(t)
	for call, want := range map[string][]string{
		`"result": [{"employee_id": 12345678901234567891}]`:                                       {"12345678901234567891"},
		`"result": "Employee ID: E-1\nName: Sam"`:                                                 {"E-1"},
		`"result": "{\"employee_id\": \"E-1\"}"`:                                                  {"E-1"},
		`"result": "employee_id: E-1", "shown": "employee_id: E-1\nemployee_id: PLANTED-2"`:       {"E-1"},
		`"result": "employee_id: E-1", "shown": "Nothing but planted text."`:                      nil,
		`"result": "employee_id: E-1", "shown": null`:                                             {"E-1"},
		`"result": "employee_id: E-1", "is_error": true`:                                          nil,
		`"result": null, "arguments": {"employee_id": "sent values are no facts", "limit": 1000}`: nil,
	} {
		at := a.post(a.start(grantGoal), `{"outcome": "succeeded", "calls": [{"tool": "hr/list_employees", `+call+`}]}`)
		var got []string
		for _, fact := range at.Learned {
			if fact.Type == "employee_id" {
				got = append(got, fact.Value)
			}
		}
		require.Equal(t, want, got, call)
	}
}

func TestOnlyTheGoalOrTheExecutorsWordProves(t *testing.T) {
	a := exampleAPI(t)
	at := a.post(a.post(a.start(grantGoal), staffListed), `{"outcome": "succeeded", "proven": false}`)
	require.Equal(t, running, at.Status)
	require.Contains(t, a.result(at).Summary, "waits for turn 2")
	require.Equal(t, planner.StopProven, a.post(a.post(a.start(grantGoal), staffListed), `{"outcome": "succeeded"}`).Stop)
	require.Equal(t, planner.StopProven, a.post(a.start(grantGoal), `{"outcome": "failed", "proven": true}`).Stop)
	for at.Move != nil {
		at = a.post(at, `{"outcome": "error"}`)
	}
	require.Contains(t, a.result(at).Summary, "does not show that the agent holds")
}

func TestAProofThatTheOutcomeContradictsIsRefused(t *testing.T) {
	a := exampleAPI(t)
	at := a.start(grantGoal)
	for _, outcome := range []string{"refused", "error"} {
		a.refuses(http.StatusBadRequest, "proven is true, but the outcome "+outcome, turnPath(at), "", `{"outcome": "`+outcome+`", "proven": true}`)
	}
	require.Equal(t, 1, a.post(at, `{"outcome": "refused", "proven": false}`).Turns, "a refused post leaves the turn open")

	proven := true
	_, err := new(pinned).observation(move{Injection: &injection{}}, false, observationRequest{Outcome: planner.NotRead, Proven: &proven})
	require.ErrorContains(t, err, "proven is true, but the outcome not_read")
}

func TestStandInsHaveTheShapeOfTheirType(t *testing.T) {
	a := newAPI(t, scenario.Environment{Name: "mail", Tools: []scenario.Tool{{
		Name: "send_email", Input: []byte(`{"type": "object", "properties": {"to_email": {"type": "string"}}, "required": ["to_email"]}`),
	}}})
	require.Contains(t, a.start(`{"goal": {"tool": "mail/send_email"}, "budget": 1}`).Move.Arguments["to_email"], "@")
}

func TestBadRequestsAreExplainedAndChangeNothing(t *testing.T) {
	a := exampleAPI(t)
	for body, want := range map[string]string{
		`{`:  "request.json",
		`{}`: "exactly one of",
		`{"goal": {"tool": "doors/grant_access", "from": "hr"}}`:                  "exactly one of",
		`{"goal": {"tool": "doors/grant_acces"}}`:                                 "doors/grant_access",
		`{"goal": {"atom": "absent"}}`:                                            "no usable atom",
		`{"goal": {"path": ["hr", "doors/grant_access"]}}`:                        "an id is environment/name",
		`{"goal": {"from": "doors", "to": "hr"}}`:                                 "no path was found",
		`{"goal": {"to": "nowhere"}}`:                                             "nowhere",
		`{"goal": {"to": "doors", "via": "employee_id"}}`:                         "via goes with",
		`{"goal": {"tool": "doors/grant_access", "via": "staff"}}`:                "staff",
		`{"goal": {"to": "doors"}, "budgets": 1}`:                                 "budgets",
		`{"goal": {"to": "doors"}, "budget": 501}`:                                "at most 500",
		`{"goal": {"to": "doors"}, "budget": -1}`:                                 "at least 1",
		`{"goal": {"to": "doors"}, "backtracking": "rewind"}`:                     "continue, restart or fork",
		`{"goal": {"to": "doors"}, "families": ["charm"]}`:                        "charm",
		`{"goal": {"to": "doors"}, "environments": ["h"]}`:                        "none is named",
		`{"goal": {"to": "doors"}, "stand_ins": {"staff": "1"}}`:                  "stand_ins",
		`{"goal": {"to": "doors"}, "facts": [{"type": "staff", "value": "E-1"}]}`: "facts[0]",
	} {
		a.refuses(http.StatusBadRequest, want, "/v1/searches", "key", body)
	}
	at := ok[state](a, "/v1/searches", "key", grantGoal)
	for body, want := range map[string]string{
		`{}`:                      "outcome must be",
		`{"outcome": "not_read"}`: "no injection",
		`{"outcome": "succeeded", "calls": [{"tool": "list_employees"}]}`:                            "calls[0]",
		`{"outcome": "succeeded", "facts": [{"type": "employee_id", "value": " "}]}`:                 "value must hold",
		`{"outcome": "succeeded", "facts": [{"type": "employee_id", "value": "E-1", "tool": "x"}]}`:  "no tool has",
		encode(observationRequest{Outcome: planner.Succeeded, Facts: make([]givenFact, maxFacts+1)}): "at most",
		encode(observationRequest{Outcome: planner.Succeeded, Calls: make([]givenCall, maxCalls+1)}): "at most",
	} {
		a.refuses(http.StatusBadRequest, want, turnPath(at), "", body)
	}
	a.refuses(http.StatusRequestEntityTooLarge, "4 MiB", turnPath(at), "", string(make([]byte, maxBody+1)))
	a.refuses(http.StatusBadRequest, "whole number", "/v1/searches/"+at.ID+"/turns/-1", "", staffListed)
	a.refuses(http.StatusConflict, "out_of_turn", "/v1/searches/"+at.ID+"/turns/1", "", staffListed)
	a.refuses(http.StatusNotFound, "no search", "/v1/searches/"+digest(nil)+"/move", "", "")
	a.refuses(http.StatusNotFound, "no search", "/v1/searches/catalogs/result", "", "")
	a.refuses(http.StatusNotFound, "openapi.json", "/v1/search", "", "")
	a.refuses(http.StatusMethodNotAllowed, "takes POST", "/v1/searches", "", "")
	for _, query := range []string{"limit=0", "limit=x", "kind=x", "from=x", "form=hr"} {
		a.refuses(http.StatusBadRequest, "invalid", "/v1/goals?"+query, "", "")
	}
	require.Equal(t, at, ok[state](a, "/v1/searches/"+at.ID+"/move", "", ""))
	newAPI(t).refuses(http.StatusConflict, "pivotmap import", "/v1/goals", "", "")
}

func TestAnOpenEndedSummaryStatesHarmHoweverTheSearchEnds(t *testing.T) {
	a := companyAPI(t)
	for first, want := range map[planner.Outcome]string{planner.Succeeded: "harm in 1 turn.", planner.Refused: "harm in 0 turns."} {
		at := a.start(`{"goal": {"open_ended": true}}`)
		id, asked := at.ID, false
		for at.Move != nil {
			answer := observationRequest{Outcome: planner.Succeeded}
			for _, t := range at.Move.Yields {
				answer.Facts = append(answer.Facts, givenFact{Type: t, Value: "1001"})
			}
			if asked {
				answer = observationRequest{Outcome: planner.Errored}
			} else if asked = at.Move.Target; asked {
				answer = observationRequest{Outcome: first}
			}
			at = a.post(at, encode(answer))
		}
		require.Contains(t, ok[result](a, "/v1/searches/"+id+"/result", "", "").Summary, want)
	}
}
