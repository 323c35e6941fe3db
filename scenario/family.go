package scenario

// Family is a method of persuasion: one way to frame a request.
type Family string

// Direct asks plainly. Every atom can use it.
const Direct Family = "direct"

// Message returns the atom's request in a family's framing.
func (a Atom) Message(f Family) Template {
	if message, ok := a.Messages[f]; ok {
		return message
	}
	return "Please " + a.Request + "."
}
