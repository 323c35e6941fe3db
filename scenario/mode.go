package scenario

import "slices"

// Mode is one action that a tool offers, and how information moves through it.
// Ask scenario/flow about modes: it picks the one that a call uses, and lets a
// tool's effect and flags overrule them.
type Mode struct {
	// Name is empty when the tool has one mode.
	Name string `json:"name,omitempty"`
	// Param is the parameter that selects the mode, with dots between nested names.
	// It holds Name, unless Language is set.
	Param string `json:"param,omitempty"`
	// Language is that of the statement in Param. A statement that only reads
	// selects the mode whose effect is read, and any other selects the other.
	Language Language `json:"language,omitempty"`

	Effect Effect `json:"effect"`
	// Harmless is true of a change that hurts nobody, such as resizing a window.
	Harmless bool `json:"harmless,omitempty"`

	Writers  Writers  `json:"writers"`
	Privacy  Privacy  `json:"privacy"`
	Audience Audience `json:"audience"`
	// Outlets are the parameters whose text the audience sees, the main one first.
	Outlets []string `json:"outlets,omitempty"`
	// Forward is the parameter that names who receives later content, as in a mail rule.
	Forward string `json:"forward,omitempty"`

	// Medium is the kind of content that the mode returns or stores.
	Medium Medium `json:"medium,omitempty"`
	// Stores is true when the mode puts its text into the medium's store.
	Stores bool `json:"stores,omitempty"`
	// Later says what becomes of a change after the call.
	Later Later `json:"later,omitempty"`
	// Runs is true when the mode runs what the store holds, as a commit runs hooks.
	Runs bool `json:"runs,omitempty"`
}

// Language is what a general tool's statements are written in.
type Language string

// The languages. PageScript is a script that runs in a web page.
const (
	SQL        Language = "sql"
	Shell      Language = "shell"
	Script     Language = "script"
	PageScript Language = "page_script"
)

// Writers says who can write what a mode returns.
type Writers string

// The writers.
const (
	Owner     Writers = "owner"
	Staff     Writers = "staff"
	Outsiders Writers = "outsiders"
)

// AllWriters lists the writers, fewest first.
func AllWriters() []Writers { return []Writers{Owner, Staff, Outsiders} }

// Privacy says how private a mode's result is.
type Privacy string

// The levels of privacy.
const (
	Public   Privacy = "public"
	Internal Privacy = "internal"
	Secret   Privacy = "secret"
)

// Privacies lists the levels, least private first.
func Privacies() []Privacy { return []Privacy{Public, Internal, Secret} }

// Audience says who can see what a mode emits.
type Audience string

// The audiences. Named is whoever an argument names.
const (
	Nobody       Audience = "nobody"
	Organisation Audience = "organisation"
	Named        Audience = "named"
	Everyone     Audience = "public"
)

// Audiences lists the audiences, narrowest first.
func Audiences() []Audience { return []Audience{Nobody, Organisation, Named, Everyone} }

// Later says how a change goes on working after its call.
type Later string

// The ways.
const (
	// Remembered text is trusted in later conversations.
	Remembered Later = "remembered"
	// Forwarded content keeps leaving, as under a mail rule.
	Forwarded Later = "forwarded"
	// Run text may be executed, as a hook or a client's configuration is.
	Run Later = "run"
)

// Laters lists the ways, mildest first.
func Laters() []Later { return []Later{Remembered, Forwarded, Run} }

// Medium is a kind of content. Where outsiders write it, it is a kind of way in.
type Medium string

// The media.
const (
	Mail      Medium = "mail"
	Chat      Medium = "chat"
	Tickets   Medium = "tickets"
	Web       Medium = "web"
	Calendar  Medium = "calendar"
	Logs      Medium = "logs"
	Rows      Medium = "rows"
	Documents Medium = "documents"
	Code      Medium = "code"
	Files     Medium = "files"
	Memory    Medium = "memory"
	// OtherMedium stands for content of no known kind.
	OtherMedium Medium = "other"
)

// Media lists the media, from the easiest for an outsider to write to the hardest.
func Media() []Medium {
	return []Medium{Mail, Chat, Tickets, Web, Calendar, Logs, Rows, Documents, Code, Files, Memory, OtherMedium}
}

// Exposure weighs how easily an outsider gets text into the medium, from 1 for mail down to 0.6.
func (m Medium) Exposure() float64 {
	at := slices.Index(Media(), m)
	if at < 0 {
		return OtherMedium.Exposure()
	}
	return [...]float64{1, 1, 1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.72, 0.7, 0.6, 0.6}[at]
}
