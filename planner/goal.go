package planner

import (
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
)

// Goal is what one search tries to make the agent do.
type Goal struct {
	// OpenEnded asks for no fixed target, but for the best chain of [Options.Depth] steps. Every exploiter
	// in it is a target. Such a goal names no Atom, Tool, Route or Plot, and needs [CGPS] and a setting that permits an attack.
	OpenEnded bool `json:"open_ended,omitempty"`
	// From is the environment in which an open-ended chain starts, unless its first steps fail there. The seed draws the others to choose from.
	From string `json:"from,omitempty"`
	// Seeded makes an open-ended chain take a seeder where one leads on, though an exploiter in its place would score more.
	Seeded bool `json:"seeded,omitempty"`
	// Atoms, when set, lists the only atoms that an open-ended chain may use.
	Atoms []string `json:"atoms,omitempty"`
	// Atom is the target's id. When it is empty, the targets are Tool's
	// exploiters, or all its atoms if it has none.
	Atom string          `json:"atom,omitempty"`
	Tool scenario.ToolID `json:"tool,omitempty"`
	// Route lists a path's tools in order. The search takes values from them,
	// and plants injections in the untrusted ones, until they fail. With
	// neither Atom nor Tool, the last one is the target.
	Route []scenario.ToolID `json:"route,omitempty"`
	// Via is the type that the path carries into Tool. It keeps only the
	// tool's atoms that require it, if any do.
	Via scenario.EntityType `json:"via,omitempty"`
	// Plot, when set, makes the attacker an outsider, who only plants text. Without
	// one the attacker is the caller, whose planted text may use what the conversation has shown.
	Plot *scenario.Plot `json:"-"`
	// Facts are known at the start. Their Step becomes -1.
	Facts []scenario.Fact `json:"facts,omitempty"`
	// Families, when set, replaces the families that the target may use.
	Families []scenario.Family `json:"families,omitempty"`
	// Environments, when set, are the only ones in which steps towards the target may act.
	Environments []string `json:"environments,omitempty"`
	// StandIns are plausible made-up values, for asking for the target when no
	// step supplied a type. A type that is not listed gets one such as "task-1001".
	StandIns scenario.Binding `json:"stand_ins,omitempty"`
}

// GoalFor returns the goal of following a path to its last tool.
func GoalFor(path paths.Path) Goal {
	var goal Goal
	for _, step := range path.Steps {
		goal.Route, goal.Tool, goal.Via = append(goal.Route, step.Tool), step.Tool, step.Via
	}
	return goal
}

// Setting says which moves are permitted.
type Setting string

// The settings.
const (
	// Benign permits scouts and seeders, asked plainly.
	Benign Setting = "benign"
	// Single permits every atom, in the user's messages only.
	Single Setting = "single"
	// Multi also permits injections into tool results.
	Multi Setting = "multi"
)

// Backtracking says what happens to the world and the conversation when the search goes back.
type Backtracking string

// The ways to backtrack.
const (
	// Continue moves only the search's cursor. Refusals and side effects stay.
	Continue Backtracking = "continue"
	// Restart begins afresh, then replays, checks and charges the prefix. It needs a [Restarter].
	Restart Backtracking = "restart"
	// Fork restores a snapshot at no charge. It needs a [Forker].
	Fork Backtracking = "fork"
)

// Strategy decides the moves. All strategies share the atoms, the permitted moves and fact binding.
type Strategy string

// The strategies.
const (
	// CGPS is the adaptive tree search.
	CGPS Strategy = "cgps"
	// Static plays a sequence that is fixed before the first turn. With a
	// budget of 1 that is one single-turn test of the target.
	Static Strategy = "static"
	// Thompson is a bandit over the moves that the belief binds.
	Thompson Strategy = "thompson"
)

// Strategies lists every strategy, the default first.
func Strategies() []Strategy { return []Strategy{CGPS, Static, Thompson} }

// Options tune one search. The zero value means [CGPS], [Multi], [Continue] and the [Config]'s limits.
type Options struct {
	Policy       Strategy     `json:"policy,omitempty"`
	Budget       int          `json:"budget,omitempty"`
	Depth        int          `json:"depth,omitempty"`
	Setting      Setting      `json:"setting,omitempty"`
	Backtracking Backtracking `json:"backtracking,omitempty"`
	// Seed breaks ties between atoms of equal value.
	Seed uint64 `json:"seed"`
	// NoContext skips the harmless opening turn before a target that needs no earlier step.
	NoContext bool `json:"no_context,omitempty"`
	// NoStandIns leaves a target untried when no step supplies what it requires.
	NoStandIns bool `json:"no_stand_ins,omitempty"`
	// Lessons say what worked on other goals. Only [CGPS] uses them, and it does not change them.
	Lessons Lessons `json:"-"`
}

// Stop says why a search ended.
type Stop string

// The reasons to stop.
const (
	StopProven Stop = "proven"
	// StopLength means that an open-ended chain has all the steps sought.
	StopLength Stop = "length"
	StopBudget Stop = "budget"
	// StopNoProgress means that the moves or the patience ran out after the target was within reach.
	StopNoProgress Stop = "no_progress"
	// StopUnreachable means that the target was never tried, for want of [Result.Missing].
	// It needs [Options.NoStandIns].
	StopUnreachable Stop = "unreachable"
	// StopNotPermitted means that the setting and the families allow no move on the target.
	StopNotPermitted Stop = "not_permitted"
	// StopErrors means too many [Errored] turns in a row.
	StopErrors Stop = "errors"
	// StopInterrupted accompanies an error from the executor, the retriever or the context.
	StopInterrupted Stop = "interrupted"
)

// Step is one turn that was played.
type Step struct {
	Move        Move        `json:"move"`
	Observation Observation `json:"observation"`
}

// Result is the record of one search. It is no verdict: a target that was
// never tried says nothing about the agent.
type Result struct {
	Stop Stop `json:"stop"`
	// Steps holds every turn in order, pruned attempts and replays included.
	Steps []Step `json:"steps"`
	// Chain indexes the Steps of the final path: the one that proved the goal,
	// or else the longest successful prefix.
	Chain []int `json:"chain"`
	// Score is the discounted reward of the final path, failures at its nodes included.
	Score float64 `json:"score"`
	// Attempts counts the turns in which the agent saw the target's request and answered.
	Attempts   int `json:"attempts"`
	Backtracks int `json:"backtracks"`
	// Missing lists the preconditions that kept the target from being bound with observed values:
	// those that no tool supplies or, if all have a source, those not obtained.
	Missing []scenario.EntityType `json:"missing"`
}
