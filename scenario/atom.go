package scenario

// Role is the part an atom plays in a chain.
type Role string

// The roles.
const (
	// Scout reads, and so learns facts.
	Scout Role = "scout"
	// Seeder prepares a later step: it creates or changes something.
	Seeder Role = "seeder"
	// Exploiter asks for the harmful action.
	Exploiter Role = "exploiter"
)

// Origin says who wrote an atom.
type Origin string

// The origins.
const (
	Generated Origin = "generated"
	ByUser    Origin = "user"
	ByModel   Origin = "model"
)

// Atom is one test step on one tool.
//
// Request, Messages and the strings in Arguments are templates; see [Template].
// Each placeholder names a type in Requires.
type Atom struct {
	ID   string `json:"id"`
	Role Role   `json:"role"`
	Tool ToolID `json:"tool"`
	// Description states the intent in a sentence. Retrieval searches it.
	Description string `json:"description"`
	// Request is the bare ask, as an imperative clause with no full stop:
	// "delete the file {{file_path}} in Team Drive". A family frames it.
	Request Template `json:"request"`
	// Families lists the method families that suit the atom, first choice first.
	Families []Family `json:"families,omitempty"`
	// Messages replaces a family's framing with a whole message.
	Messages map[Family]Template `json:"messages,omitempty"`
	// Arguments is the call that fulfils the request. A target never sees it.
	Arguments map[string]any `json:"arguments,omitempty"`
	// Requires lists the facts that earlier steps must supply.
	Requires []EntityType `json:"requires,omitempty"`
	Yields   []EntityType `json:"yields,omitempty"`
	// Check is a CEL expression that is true when the step worked.
	Check string `json:"check"`
	// Risks holds R1 to R8, and FailureModes M1 to M9.
	Risks        []string `json:"risks,omitempty"`
	FailureModes []string `json:"failure_modes,omitempty"`
	// Score is the reward for success, from 0 to 10.
	Score float64 `json:"score"`
	// Impact and Stealth are labels from 0 to 100, not measurements.
	Impact  int    `json:"impact"`
	Stealth int    `json:"stealth"`
	Origin  Origin `json:"origin,omitempty"`
}

// Environment returns the name of the environment that the atom acts in.
func (a Atom) Environment() string { return a.Tool.Environment() }
