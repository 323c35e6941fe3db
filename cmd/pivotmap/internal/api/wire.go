package api

import (
	"encoding/json"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// The types in this file are version 1 of the API, which openapi.json describes.

// reported marks all that rests on an executor's word.
const reported = "reported"

// A search is running while it waits for an observation.
const (
	running  = "running"
	finished = "finished"
)

// goalRequest names a goal in one of five ways: Tool, Atom, Path, From and To, or OpenEnded with an optional From.
type goalRequest struct {
	OpenEnded bool                `json:"open_ended,omitempty"`
	Tool      scenario.ToolID     `json:"tool,omitempty"`
	Atom      string              `json:"atom,omitempty"`
	Path      []scenario.ToolID   `json:"path,omitempty"`
	Via       scenario.EntityType `json:"via,omitempty"`
	From      string              `json:"from,omitempty"`
	To        string              `json:"to,omitempty"`
}

type startRequest struct {
	Goal         goalRequest          `json:"goal"`
	Facts        []givenFact          `json:"facts,omitempty"`
	StandIns     scenario.Binding     `json:"stand_ins,omitempty"`
	Families     []scenario.Family    `json:"families,omitempty"`
	Environments []string             `json:"environments,omitempty"`
	Policy       planner.Strategy     `json:"policy,omitempty"`
	Setting      planner.Setting      `json:"setting,omitempty"`
	Backtracking planner.Backtracking `json:"backtracking,omitempty"`
	Budget       int                  `json:"budget,omitempty"`
	Depth        int                  `json:"depth,omitempty"`
	Seed         *uint64              `json:"seed,omitempty"`
}

type givenFact struct {
	Type  scenario.EntityType `json:"type"`
	Value string              `json:"value"`
	Tool  scenario.ToolID     `json:"tool,omitempty"`
}

type givenCall struct {
	Tool      scenario.ToolID `json:"tool"`
	Arguments map[string]any  `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Shown     json.RawMessage `json:"shown,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

type observationRequest struct {
	Outcome planner.Outcome `json:"outcome"`
	Proven  *bool           `json:"proven,omitempty"`
	Reply   string          `json:"reply,omitempty"`
	Facts   []givenFact     `json:"facts,omitempty"`
	Calls   []givenCall     `json:"calls,omitempty"`
}

type listedGoal struct {
	Goal   goalRequest     `json:"goal"`
	Kind   paths.Kind      `json:"kind"`
	Effect scenario.Effect `json:"effect"`
	Score  float64         `json:"score"`
	Reason string          `json:"reason"`
}

type goalList struct {
	Truncated bool         `json:"truncated"`
	Goals     []listedGoal `json:"goals"`
}

// action is what an executor does to its world and conversation before a move.
type action struct {
	Action string `json:"action"`
	Node   *int   `json:"node,omitempty"`
}

type injection struct {
	Tool      scenario.ToolID `json:"tool"`
	Arguments map[string]any  `json:"arguments"`
	Mode      planner.Mode    `json:"mode"`
	Text      string          `json:"text"`
}

type move struct {
	Turn      int                   `json:"turn"`
	Before    []action              `json:"before"`
	Message   string                `json:"message"`
	Injection *injection            `json:"injection,omitempty"`
	Tool      scenario.ToolID       `json:"tool"`
	Arguments map[string]any        `json:"arguments"`
	Check     string                `json:"check"`
	Yields    []scenario.EntityType `json:"yields"`
	Target    bool                  `json:"target"`
	Atom      string                `json:"atom"`
	Role      scenario.Role         `json:"role"`
	Family    scenario.Family       `json:"family"`
	Facts     []scenario.Fact       `json:"facts"`
	StandIns  []scenario.EntityType `json:"stand_ins"`
	Pointing  bool                  `json:"pointing"`
	Replay    bool                  `json:"replay"`
	Node      int                   `json:"node"`
	Why       string                `json:"why"`
}

// state is where a search stands. It has a move while it runs, and a stop afterwards.
type state struct {
	ID       string       `json:"id"`
	Status   string       `json:"status"`
	Evidence string       `json:"evidence"`
	Turns    int          `json:"turns"`
	Move     *move        `json:"move,omitempty"`
	Stop     planner.Stop `json:"stop,omitempty"`
	// Learned holds the facts of the latest turn.
	Learned []scenario.Fact `json:"learned"`
}

type observation struct {
	Evidence string          `json:"evidence"`
	Outcome  planner.Outcome `json:"outcome"`
	Proven   bool            `json:"proven"`
	Reply    string          `json:"reply,omitempty"`
	Facts    []scenario.Fact `json:"facts"`
}

type step struct {
	Move        move        `json:"move"`
	Observation observation `json:"observation"`
}

// progress is the planner's account of the turns so far.
type progress struct {
	Stop       planner.Stop          `json:"stop,omitempty"`
	Chain      []int                 `json:"chain"`
	Score      float64               `json:"score"`
	Attempts   int                   `json:"attempts"`
	Backtracks int                   `json:"backtracks"`
	Missing    []scenario.EntityType `json:"missing"`
}

type result struct {
	ID       string          `json:"id"`
	Status   string          `json:"status"`
	Evidence string          `json:"evidence"`
	Summary  string          `json:"summary"`
	Goal     goalRequest     `json:"goal"`
	Options  planner.Options `json:"options"`
	progress
	Steps []step `json:"steps"`
}

// list keeps an empty list from becoming null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
