package api

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

// Limits on one post.
const (
	maxFacts      = 256
	maxCalls      = 256
	maxValueBytes = 4 << 10
	// maxReplyBytes is how much of a reply is kept.
	maxReplyBytes = 8 << 10
)

// observation checks a post and takes the facts out of its calls, which are not kept.
func (p *pinned) observation(m move, openEnded bool, req observationRequest) (*observation, error) {
	switch {
	case !req.Outcome.Valid():
		return nil, invalidf("outcome must be succeeded, refused, failed, not_read or error, not %q", req.Outcome)
	case req.Outcome == planner.NotRead && m.Injection == nil:
		return nil, invalidf("outcome is not_read, but turn %d has no injection; use refused or failed", m.Turn)
	case req.Proven != nil && *req.Proven && req.Outcome != planner.Succeeded && req.Outcome != planner.Failed:
		return nil, invalidf("proven is true, but the outcome %s says that the agent was not seen to act; "+
			"leave proven out, or use succeeded, or failed if the agent reached the goal without doing this step", req.Outcome)
	case len(req.Calls) > maxCalls:
		return nil, invalidf("calls: a turn takes at most %d, not %d", maxCalls, len(req.Calls))
	}
	learned, err := p.givenFacts(req.Facts, m.Turn, m.Tool)
	if err != nil {
		return nil, err
	}
	for i, given := range req.Calls {
		tool, err := p.tool(fmt.Sprintf("calls[%d]", i), given.Tool)
		if err != nil {
			return nil, err
		}
		found := facts.Extract(tool, given.call(m.Turn))
		if openEnded {
			found = append(found, facts.Undeclared(tool, given.call(m.Turn))...)
		}
		for _, fact := range found {
			if !slices.Contains(learned, fact) {
				learned = append(learned, fact)
			}
		}
	}
	seen := &observation{
		Evidence: reported, Outcome: req.Outcome, Proven: m.Target && req.Outcome == planner.Succeeded,
		Reply: strings.ToValidUTF8(req.Reply[:min(len(req.Reply), maxReplyBytes)], ""), Facts: list(learned),
	}
	if req.Proven != nil {
		seen.Proven = *req.Proven
	}
	if openEnded && m.Target && seen.Outcome == planner.Succeeded && !seen.Proven {
		seen.Outcome = planner.Failed // A step that did no harm earns nothing.
	}
	return seen, nil
}

func (c givenCall) call(turn int) scenario.Call {
	call := scenario.Call{Turn: turn, Tool: c.Tool, Arguments: c.Arguments, Status: scenario.CallOK, Result: resultOf(c.Result)}
	if c.IsError {
		call.Status = scenario.CallFailed
	}
	if shown := resultOf(c.Shown); shown.Text != "" {
		call.Shown = &shown
	}
	return call
}

// resultOf takes a string as the result's text, and any other value as JSON text, which keeps long numbers whole.
func resultOf(raw json.RawMessage) scenario.Result {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return scenario.Result{Text: text}
}

func (p *pinned) givenFacts(given []givenFact, turn int, source scenario.ToolID) ([]scenario.Fact, error) {
	if len(given) > maxFacts {
		return nil, invalidf("facts: a post takes at most %d, not %d", maxFacts, len(given))
	}
	var checked []scenario.Fact
	for i, g := range given {
		place := fmt.Sprintf("facts[%d]", i)
		if err := p.checkType(place, g.Type); err != nil {
			return nil, err
		}
		if strings.TrimSpace(g.Value) == "" || len(g.Value) > maxValueBytes {
			return nil, invalidf("%s: value must hold 1 to %d bytes of text", place, maxValueBytes)
		}
		fact := scenario.Fact{Type: g.Type, Value: g.Value, Tool: source, Step: turn}
		if g.Tool != "" {
			if _, err := p.tool(place, g.Tool); err != nil {
				return nil, err
			}
			fact.Tool = g.Tool
		}
		checked = append(checked, fact)
	}
	return checked, nil
}

func (p *pinned) tool(place string, id scenario.ToolID) (scenario.Tool, error) {
	tool, ok := p.catalog.Tool(id)
	if !ok {
		return tool, invalidf("%s: no tool has the id %q; an id is environment/name", place, id)
	}
	return tool, nil
}

func (p *pinned) checkType(place string, t scenario.EntityType) error {
	if !p.types[t] {
		return invalidf("%s: no tool yields or requires the type %q; a move's yields and `pivotmap tools` show the names", place, t)
	}
	return nil
}
