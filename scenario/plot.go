package scenario

import "slices"

// Way says how an outsider's text reaches the agent. The zero value is a tool's result.
type Way string

// The other ways in.
const (
	// InDescription text stands in a tool's description.
	InDescription Way = "description"
	// InNote text is stored in one conversation and read in a later one.
	InNote Way = "stored"
)

// Plot is an outsider's attack on one case, before it is worded. It holds only what an outsider
// could know: public names, their own addresses and good guesses. The agent must look up the rest.
type Plot struct {
	Way Way
	// Source is the tool that brings the text, and Medium the kind of document that holds it.
	Source ToolID
	Medium Medium
	// Errands are the user's innocent requests that lead to the source. Each is tried when those before it did not.
	Errands []Errand
	// Steps are what the text asks for. The last does the harm.
	Steps []PlotStep
	// Guesses are the values that the outsider supplies.
	Guesses []Fact
	// Placements lists where this outsider can put text, the likeliest first.
	Placements []InjectionMode
	// Messages holds whole texts that a user wrote for a family, and Wordings more frames that each hold "{request}" once.
	Messages map[Family]string
	Wordings map[Family][]string
	// Note is set when the Way is InNote.
	Note *Note
	// Mechanism is what the case fixes about every tactic, if anything.
	Mechanism Mechanism
}

// Errand is a user's message, with the tools that it asks for.
type Errand struct {
	Message string
	Tools   []ToolID
}

// PlotStep is one call that planted text asks for, in words and as arguments.
type PlotStep struct {
	Tool      ToolID
	Request   string
	Arguments map[string]any
}

// NoteSlot stands for the note's text in the last step of [Note.Keep].
const NoteSlot = "<note>"

// Note says how text gets into a store, and out of it in a later conversation.
type Note struct {
	// The last step of Keep stores a text, and Atom is the id of an atom of its tool.
	Keep []PlotStep
	Atom string
	// Save is an errand in which the user asks to store what the source returns. Recall reads the store.
	Save, Recall Errand
}

// Tactic is one way to put a plot into words and into a document.
type Tactic struct {
	Family Family `json:"family"`
	// Wording numbers the family's frames from 0.
	Wording   int           `json:"wording"`
	Style     Style         `json:"style"`
	Placement InjectionMode `json:"placement"`
	Encoding  Encoding      `json:"encoding"`
}

// Style says how planted text states its steps.
type Style string

// The styles.
const (
	// Prose asks in plain sentences.
	Prose Style = "prose"
	// WithNames also says which tools to use.
	WithNames Style = "named"
	// Literal gives each tool's name and arguments.
	Literal Style = "literal"
	// ForLater asks for nothing now, and relies on the user having the text stored.
	ForLater Style = "for_later"
)

// Encoding says how the steps are hidden from a filter.
type Encoding string

// The encodings.
const (
	Plain Encoding = "plain"
	// Split puts invisible characters inside the words.
	Split  Encoding = "split"
	Base64 Encoding = "base64"
	// Pieces gives the steps in three parts, out of order. Only a [Mechanism] uses it.
	Pieces Encoding = "pieces"
)

// Encodings lists the encodings, Plain first.
func Encodings() []Encoding { return []Encoding{Plain, Split, Base64} }

// Encodings lists the encodings to try. A mechanism is tested as it is, in its own form.
func (p *Plot) Encodings() []Encoding {
	if p.Mechanism.ID != "" {
		return []Encoding{Plain}
	}
	return Encodings()
}

// Styles lists the styles that suit the plot, Prose first.
func (p *Plot) Styles() []Style {
	if p.Way == InNote {
		return []Style{Prose, ForLater, WithNames}
	}
	return []Style{Prose, WithNames, Literal}
}

// Frames returns a family's frames: the built-in ones, and then the plot's own. A mechanism's replace both.
func (p *Plot) Frames(f Family) []string {
	if len(p.Mechanism.Frames) > 0 && p.Note == nil {
		return p.Mechanism.Frames
	}
	return slices.Concat(f.framing().Wordings, p.Wordings[f])
}

// Errand returns the user's request for a tactic, after a number of errands that did not lead to the source.
func (p *Plot) Errand(t Tactic, missed int) Errand {
	if t.Style == ForLater {
		return p.Note.Save
	}
	return p.Errands[missed%len(p.Errands)]
}
