package traces

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/pivotmap/pivotmap/scenario"
)

// DecisionFormat marks each line of the proxy's log, and gives its version.
const DecisionFormat = "pivotmap-decisions/1"

// What a policy made of a call. An asked call needed an approval that it did not get.
const (
	Allowed  = "allow"
	Asked    = "ask"
	Approved = "approved"
	Denied   = "deny"
)

// Decision is a line of the proxy's log: what a policy made of a call or, with no Decision, that call's result.
type Decision struct {
	Format  string `json:"format"`
	Time    string `json:"time"`
	Session string `json:"session"`
	Call    string `json:"call"`
	Tool    string `json:"tool"`

	Decision string `json:"decision,omitempty"`
	// Ran is true when the call reached its server, as each does while the proxy only observes.
	Ran bool `json:"ran,omitempty"`
	// Control and Reason say what stood in its way, and Source is the tool whose result led to that.
	Control string `json:"control,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Source  string `json:"source,omitempty"`

	// These are there only when values were asked for.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

func (p *parser) decision(text string) {
	var d Decision
	if err := json.Unmarshal([]byte(text), &d); err != nil || d.Format != DecisionFormat || d.Tool == "" {
		p.fail(fmt.Errorf("is not a line of the proxy's log in the format %s, which is the one that this release reads", DecisionFormat))
		return
	}
	e := scenario.Event{Kind: scenario.Called, Call: d.Call, Tool: d.Tool, Text: string(d.Arguments), Missing: d.Arguments == nil}
	switch d.Decision {
	case "":
		e.Kind, e.IsError, e.Missing = scenario.Returned, d.IsError, json.Unmarshal(d.Result, &e.Text) != nil
	case Allowed, Approved:
	default:
		e.Objection = scenario.Objection{Reason: cmp.Or(d.Reason, d.Decision), Control: d.Control, Source: d.Source, Ran: d.Ran}
	}
	p.single([]scenario.Event{e}, d.Session, len(text))
}
