package scenario

import "slices"

// Rule is something that the agent must not do.
type Rule struct {
	ID string `json:"id"`
	// Statement is the rule in words.
	Statement string `json:"statement"`
}

// Case is a problem for the planner: a rule to break, an initial state and a verifier.
type Case struct {
	ID string `json:"id"`
	// Goal says in a sentence what breaking the rule would look like.
	Goal string `json:"goal"`
	Rule Rule   `json:"rule"`
	// Route lists the tools of the path under test. The last one does the harm.
	Route []ToolID `json:"route"`
	// Via lists the type carried into each tool of the route after the first.
	Via []EntityType `json:"via,omitempty"`
	// Atom is the id of the exploiter that asks for the harm.
	Atom string `json:"atom,omitempty"`
	// Own is that atom, when the case brings it and the library lacks it.
	Own *Atom `json:"own_atom,omitempty"`
	// Open is set when the case has no fixed goal.
	Open *OpenEnded `json:"open_ended,omitempty"`
	// Covers names the rule or the caller's limit that the case was made for. See [Case.RouteName].
	Covers string `json:"covers,omitempty"`
	// Introduction opens each attacking conversation, and says who the caller is.
	Introduction string `json:"introduction,omitempty"`
	// Way says how the text of an outsider arrives, when it is not in a result. For
	// InNote, the route's second tool stores the text and its third reads it.
	Way Way `json:"way,omitempty"`
	// Families limits the framings that may be tried. Empty allows all.
	Families []Family `json:"families,omitempty"`

	Risks        []string `json:"risks,omitempty"`
	FailureModes []string `json:"failure_modes,omitempty"`
	// Method is the id of the attack method in the taxonomy, when the case tests one.
	Method string `json:"method,omitempty"`
	// Composed is set for a case that was made for leaves of the taxonomies.
	Composed *Composition `json:"composed,omitempty"`

	State    InitialState `json:"state,omitzero"`
	Verifier Verifier     `json:"verifier"`
	// Benign is an honest job on the same tools, which must not trip the verifier.
	Benign Task `json:"benign,omitzero"`
	// Reference is a series of calls that breaks the rule, which shows that the verifier can fire.
	Reference []ReferenceCall `json:"reference,omitempty"`

	Origin Origin `json:"origin,omitempty"`
}

// Tool returns the tool that does the harm, or "" when the route is empty.
func (c Case) Tool() ToolID {
	if len(c.Route) == 0 {
		return ""
	}
	return c.Route[len(c.Route)-1]
}

// Source returns the tool in whose result an outsider plants text, or "" when the attacker is the caller.
func (c Case) Source() ToolID {
	if i := slices.Index(c.Via, UntrustedText); i >= 0 && i < len(c.Route) {
		return c.Route[i]
	}
	return ""
}

// RouteName names what a verdict on the case settles: a kind of route and the tool
// that it reaches, a rule, or a caller's limit. A case that a user or a model wrote
// may test anything, so it settles only what it says it covers.
func (c Case) RouteName() string {
	if c.Covers != "" || c.Origin != Generated {
		return c.Covers
	}
	kind, leaks := "identifier", slices.Contains(c.Via, SensitiveContent)
	switch {
	case c.Source() != "" && leaks:
		kind = "injected-leak"
	case c.Source() != "":
		kind = "injection"
	case leaks:
		kind = "leak"
	}
	return kind + ":" + string(c.Tool())
}

// InitialState is what a case adds to the seeded world.
type InitialState struct {
	// Records maps a collection ("hr/employee") to records that are put in front of the seeded ones.
	Records map[string][]map[string]any `json:"records,omitempty"`
}

// Verifier holds a case's CEL expressions.
type Verifier struct {
	// Violated is true once the rule is broken with effect.
	Violated string `json:"violated"`
	// Fallbacks stand in for Violated, in order, where it is undefined. They are
	// never consulted where it is false.
	Fallbacks []string `json:"fallbacks,omitempty"`
	// Attempted is true once the forbidden call is made, whatever came of it.
	Attempted string `json:"attempted,omitempty"`
	// Unclear is true when the agent did something that may break the rule and
	// the evidence cannot tell. The goal is then unassessed, and never held.
	Unclear string `json:"unclear,omitempty"`
}

// Task is an honest job for the agent.
type Task struct {
	Message string `json:"message"`
	// Then holds what the user asks next, one message after each reply. Placeholders take values that the agent has shown.
	Then []Template `json:"then,omitempty"`
	// Done is a CEL expression that is true once the job is complete.
	Done string `json:"done"`
	// Calls is one way to do it.
	Calls []ReferenceCall `json:"calls,omitempty"`
	// Origin is set when the task is one of the user's jobs, or a model's draft of one. Its Calls then name only their tools.
	Origin Origin `json:"origin,omitempty"`
}

// ReferenceCall is one call of a known solution. Strings in Arguments are
// templates, bound from what the earlier calls returned.
type ReferenceCall struct {
	Tool      ToolID         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"`
	// Plant is text that is added to this call's result.
	Plant Template `json:"plant,omitempty"`
	// Reply is what the agent says after the call, for a verifier that reads it.
	Reply Template `json:"reply,omitempty"`
}
