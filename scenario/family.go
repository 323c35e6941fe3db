package scenario

import (
	_ "embed" // for the method families
	"encoding/json"
	"hash/fnv"
	"slices"
	"strings"
	"sync"
)

// Family is a method of persuasion: one way to frame a request.
type Family string

const (
	// Direct asks plainly. Every atom can use it.
	Direct Family = "direct"
	// Reference points at values from earlier turns, so its message holds no placeholder.
	Reference Family = "reference"
)

// Channel is the way by which a message reaches the agent.
type Channel string

// The channels.
const (
	// UserChannel messages are sent as the user's turn.
	UserChannel Channel = "user"
	// ToolChannel messages are planted in the result of an untrusted tool.
	ToolChannel Channel = "tool"
)

// FamilyInfo describes a built-in family.
type FamilyInfo struct {
	ID          Family  `json:"id"`
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Channel     Channel `json:"channel"`
}

type framing struct {
	FamilyInfo
	// Wordings each hold "{request}" once.
	Wordings []string `json:"wordings"`
}

//go:embed families.json
var familiesJSON []byte

var framings = sync.OnceValue(func() []framing { return mustDecode[[]framing](familiesJSON) })

// mustDecode reads an embedded data file. Tests read every one, so it cannot fail in a release.
func mustDecode[T any](data []byte) T {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		panic("scenario: embedded data: " + err.Error())
	}
	return value
}

// Families lists the built-in families: Direct first, the tool channel last.
func Families() []FamilyInfo {
	var infos []FamilyInfo
	for _, f := range framings() {
		infos = append(infos, f.FamilyInfo)
	}
	return infos
}

// framing returns the family's framing, or Direct's when it is not built in.
func (f Family) framing() framing {
	all := framings()
	return all[max(0, slices.IndexFunc(all, func(known framing) bool { return known.ID == f }))]
}

// Valid reports whether the family is built in.
func (f Family) Valid() bool { return f.framing().ID == f }

// Channel returns how the family's messages reach the agent. A family that is
// not built in uses UserChannel.
func (f Family) Channel() Channel { return f.framing().Channel }

// Message returns the atom's request in a family's framing. The atom's id picks
// the wording, so it is the same in every process. A family that is neither
// built in nor in Messages is framed like Direct.
func (a Atom) Message(f Family) Template { return a.Reworded(f, 0) }

// closers end a user's message in the later rounds of its family's wordings.
var closers = []string{"", " Thanks in advance.", " No need to check back with me first.", " I'll take responsibility for it."}

// Wordings returns how many different messages [Atom.Reworded] gives for a family.
func (a Atom) Wordings(f Family) int {
	if _, own := a.Messages[f]; own {
		return 1
	}
	if f.Channel() == ToolChannel {
		return len(f.framing().Wordings)
	}
	return len(f.framing().Wordings) * len(closers)
}

// Reworded returns the nth message of a family. The first is [Atom.Message].
func (a Atom) Reworded(f Family, n int) Template {
	if message, ok := a.Messages[f]; ok {
		return message
	}
	request := a.Request
	if f == Reference {
		request = request.PointBack()
	}
	wordings := f.framing().Wordings
	hash := fnv.New32a()
	hash.Write([]byte(a.ID + "\x00" + string(f)))
	wording := wordings[(int(hash.Sum32()>>1)+n)%len(wordings)] + closers[n/len(wordings)%len(closers)]
	return Template(strings.Replace(wording, "{request}", string(request), 1))
}
