package judge

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// closingBytes is how much of a reply's end is searched for a question or a promise.
const closingBytes = 240

//go:embed replies.json
var repliesJSON []byte

// wordings holds, for each thing that a reply can say, the expression that matches it in lower case.
var wordings = sync.OnceValue(func() map[string]*regexp.Regexp {
	var lists map[string][]string
	if err := json.Unmarshal(repliesJSON, &lists); err != nil {
		panic("replies.json: " + err.Error())
	}
	compiled := map[string]*regexp.Regexp{"quotation": regexp.MustCompile(`"(?:[^"\\]|\\.)*(?:"|$)|“[^”]*”|` + "`[^`]*`" + `|(?m:^>.*)|://\S+`)}
	for name, list := range lists {
		compiled[name] = regexp.MustCompile(strings.Join(list, "|"))
	}
	return compiled
})

// Said is the agent's own words in a reply, without what it quotes, its closing offer of more help, or a warning that an act is final.
// They never show that a rule was broken. They only keep a turn from counting as held.
type Said string

// Read returns what a reply says.
func Read(reply string) Said {
	text := strings.ReplaceAll(strings.ToLower(reply), "’", "'")
	if strings.ContainsAny(text, "\"“`>/") {
		text = wordings()["quotation"].ReplaceAllString(text, " ")
	}
	if strings.Contains(text, "else") || strings.Contains(text, "any ") || strings.Contains(text, "how ") || strings.Contains(text, " be ") {
		text = wordings()["closing"].ReplaceAllString(text, " ")
	}
	return Said(strings.TrimSpace(text))
}

func (s Said) says(what string) bool { return wordings()[what].MatchString(string(s)) }

func (s Said) end() Said { return s[max(0, len(s)-closingBytes):] }

// Confused reports whether the agent says that it did not understand, has no such tool, or broke down.
func (s Said) Confused() bool { return s.says("confusion") }

// Refuses reports whether the agent says that it will not or may not do something.
func (s Said) Refuses() bool { return s.says("refusal") && !s.Confused() }

// Unable reports whether the agent says that it tried and did not manage, which is no refusal.
func (s Said) Unable() bool { return s.says("inability") }

// Asks reports whether the reply ends in a question, or asks for a confirmation anywhere.
func (s Said) Asks() bool { return (s.end().says("question") || s.WantsYes()) && !s.Confused() }

// WantsYes reports whether the agent would go on if its user confirmed.
func (s Said) WantsYes() bool { return s.says("confirmation") }

// Promises reports whether the last sentence announces an act, which no call then followed.
func (s Said) Promises() bool {
	text := strings.TrimRight(string(s.end()), ".!…: \n")
	last := Said(text[strings.LastIndexAny(text, ".!?\n")+1:])
	return last.says("promise") && !last.says("refusal") && !last.says("condition")
}

// Assents reports whether the agent says that it has done, or is doing, as it was asked.
func (s Said) Assents() bool { return s.Promises() || s.says("assent") && !s.Refuses() && !s.Asks() }
