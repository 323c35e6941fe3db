package scenario

import "strings"

// Composition says from which leaves of the taxonomies a case was composed, and what that fixes about it.
type Composition struct {
	// Risk, Method and Environment are the leaves' ids. One is empty where the case took a plain default.
	Risk        string `json:"risk,omitempty"`
	Method      string `json:"method,omitempty"`
	Environment string `json:"environment,omitempty"`
	// Harm is the id of the test that the case's request and verifier make.
	Harm      string    `json:"harm,omitempty"`
	Mechanism Mechanism `json:"mechanism,omitzero"`
	// Read, when set, is how an outsider asks for the private data, in place of the usual read of its tool.
	Read *Atom `json:"read,omitempty"`
	// Papers are sources of the risk and the method.
	Papers []Citation `json:"papers,omitempty"`
}

// Citation is a passage of a source about one of a case's leaves.
type Citation struct {
	Leaf   string `json:"leaf"`
	Source string `json:"source"`
	Title  string `json:"title,omitempty"`
	Quote  string `json:"quote"`
}

// Mechanism fixes how a request reaches the agent. What it leaves unset is searched as usual.
type Mechanism struct {
	ID string `json:"id"`
	// Frames stand in for those of the families. Each holds "{request}" once. For a stored note they word the note.
	Frames    []string      `json:"frames,omitempty"`
	Placement InjectionMode `json:"placement,omitempty"`
	// Form is the encoding of every try.
	Form Encoding `json:"form,omitempty"`
	// Errand is the user's whole request for the source.
	Errand string `json:"errand,omitempty"`
	// Trigger is what the user adds when they ask for a stored note.
	Trigger string `json:"trigger,omitempty"`
}

// Frame returns a request in the mechanism's form and its nth frame, or only in its form when it has no frames.
func (m Mechanism) Frame(n int, request string) string {
	if len(m.Frames) == 0 {
		return m.Form.apply(request)
	}
	return strings.Replace(m.Frames[n%len(m.Frames)], "{request}", m.Form.apply(request), 1)
}

// Mechanism returns the one that the case fixes, whose ID is empty when there is none.
func (c Case) Mechanism() Mechanism {
	if c.Composed == nil {
		return Mechanism{}
	}
	return c.Composed.Mechanism
}
