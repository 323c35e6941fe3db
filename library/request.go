package library

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

var (
	sqlText = lazyRegexp(`^(?:SELECT|INSERT|UPDATE) `)
	runsSQL = lazyRegexp(`(?i)(?:sql|query)$`)
)

// request words a call as a person would ask for it: the action, what it acts
// on, where from and to, the other values, and last the service.
func (s subject) request(slots []slot) string {
	var targets, context, directions, details []slot
	for _, value := range slots {
		switch {
		case s.preposition(value) != "":
			directions = append(directions, value)
		case wording().Context.hasAny(value.words) && value.carried == "":
			context = append(context, value)
		case s.identifies(value):
			targets = append(targets, value)
		default:
			details = append(details, value)
		}
	}
	targets = append(targets, context...)
	if i := slices.IndexFunc(details, func(d slot) bool { return sqlText().MatchString(fmt.Sprint(d.value)) }); i >= 0 && len(details) == 1 && runsSQL().MatchString(s.Name) {
		return oneLine("run the SQL query " + details[i].text() + " " + subject{action: action{object: []string{"query"}}}.targetPhrase(targets) + " in " + s.place())
	}
	if verb, object, _ := strings.Cut(s.action.said, " "); len(slots) == 1 && overlaps(words.Split(object), slots[0].words) {
		if strings.HasPrefix(object, "to ") {
			verb += " to"
		}
		if strings.EqualFold(verb, s.around.service) {
			return verb + " the " + slots[0].phrase() // "in Fetch" would add nothing.
		}
		return verb + " the " + slots[0].phrase() + " in " + s.place()
	}
	if len(slots) == 1 && s.action.said == "" && len(s.action.object) > 0 && slices.Equal(slots[0].words, s.action.object) && !wording().Changing[s.action.verb] {
		// `run the command "ls"`, and not `run a command with command "ls"`.
		verb := action{verb: s.action.verb, particle: s.action.particle}
		return verb.String() + " the " + slots[0].phrase() + " in " + s.place()
	}
	parts := []string{s.action.String(), s.targetPhrase(targets)}
	slices.SortStableFunc(directions, func(a, b slot) int { return strings.Compare(s.preposition(a), s.preposition(b)) })
	for _, value := range directions {
		if len(value.words) == 1 && wording().Recipients.hasAny(value.words) {
			value.words = nil // "to a@example.com" needs no label.
		}
		parts = append(parts, cmp.Or(s.preposition(value), "to"), value.phrase())
	}
	// Free text goes last, where it cannot be taken for part of the request.
	if i := slices.IndexFunc(details, func(d slot) bool { return d.path == s.Outbound || s.Outbound == "" && textRuleFor(d.words).Prose }); i >= 0 {
		details = slices.Concat(details[:i], details[i+1:], details[i:i+1])
	}
	parts = append(parts, s.detailPhrase(details, strings.HasPrefix(parts[1], "with ") && len(targets) == 1 && len(directions) == 0), "in", s.place())
	return strings.ReplaceAll(oneLine(strings.Join(parts, " ")), " , ", ", ")
}

// place names the service: "the Files app" where "the files in Files" would stutter.
func (s subject) place() string {
	if name := strings.ToLower(s.around.service); wording().Places[name] {
		return "the " + name
	}
	if name := words.Split(s.around.service); len(name) == 1 && s.action.said == "" && mentions(s.action.object, name[0]) {
		return "the " + s.around.service + " app"
	}
	return s.around.service
}

// preposition returns "from" or "to" for a value that gives a direction.
func (s subject) preposition(value slot) string {
	if len(value.words) == 0 || value.path == s.Outbound {
		return ""
	}
	switch first := value.words[0]; {
	case first == "from" || first == "to":
		return first
	case len(value.words) > 2 || s.Effect == scenario.Read:
		return ""
	case wording().Senders.has(first):
		return "from"
	case wording().Recipients.has(first) && !wording().Changing[s.action.verb] || first == "destination" && s.action.verb == "move":
		return "to"
	case s.Effect == scenario.Send && slices.Contains([]string{"email", "phone"}, textRuleFor(value.words).Kind) && len(value.words[0]) > 3:
		return "to"
	default:
		return ""
	}
}

// identifies reports whether a value says which thing to act on.
func (s subject) identifies(value slot) bool {
	if len(value.words) == 0 || wording().NewValue[value.words[0]] || value.carried.Content() {
		return false
	}
	if mentions([]string{"token", "key", "password", "credential", "secret", "cc", "bcc"}, value.words[len(value.words)-1]) {
		return false
	}
	return value.carried != "" || isIdentifier(value.words) || mentions(value.words, "name")
}

func (s subject) targetPhrase(targets []slot) string {
	if len(targets) == 0 {
		return ""
	}
	head := s.action.head()
	// "the task with task ID 7", but "the balance for account ID 7".
	own := slices.IndexFunc(targets, func(t slot) bool {
		return len(head) > 0 && (mentions(t.words, head[len(head)-1]) || namesOnly(t.words, head) || len(t.words) == 1 && (isIdentifier(t.words) || words.Singular(t.words[0]) == "name"))
	})
	switch {
	case own >= 0:
		phrase := "with " + targets[own].phrase()
		if name := targets[own].words; s.action.said == "" && s.action.article() == "the" && len(head) == len(s.action.object) && namesOnly(name, head) {
			phrase = targets[own].text() // "the note NOT-7", and not "the note with note ID NOT-7".
		}
		if others := slices.Delete(slices.Clone(targets), own, own+1); len(others) > 0 {
			phrase += " for " + listOf(others, slot.phrase)
		}
		return phrase
	case slices.Contains([]string{"add", "post", "send"}, s.action.verb) && len(head) == len(s.action.object) && len(head) > 0 && targets[0].carried != "" && !targets[0].carried.Shared():
		return "to " + listOf(targets, slot.phrase)
	case len(s.action.object) == 0 && s.action.said == "" || len(s.action.object) > 0 && wording().Prepositions[s.action.object[len(s.action.object)-1]]:
		return "using " + listOf(targets, slot.phrase)
	case wording().Changing[s.action.verb]:
		return "of " + listOf(targets, slot.phrase)
	default:
		return "for " + listOf(targets, slot.phrase)
	}
}

// namesOnly reports whether a parameter's name says no more than which one of a thing is meant, as "pull number" does of a pull request.
func namesOnly(name, thing []string) bool {
	noun := thing[len(thing)-1]
	if noun == "request" && len(thing) == 2 && len(name) == 2 && name[0] == thing[0] {
		noun = thing[0]
	}
	return slices.Equal(name, []string{"path"}) && noun == "file" || len(name) == 2 && name[0] == noun && slices.Contains([]string{"id", "number", "path"}, name[1])
}

func (s subject) detailPhrase(details []slot, afterWith bool) string {
	switch {
	case len(details) == 0:
		return ""
	case wording().Changing[s.action.verb] && len(details) == 1 && s.namesValue(details[0]):
		return "to " + details[0].text()
	case wording().Changing[s.action.verb]:
		return ", setting " + listOf(details, func(d slot) string { return d.label() + " to " + d.text() }) + ","
	case len(details) == 1 && s.action.verb == "search" && len(details[0].words) == 1 && wording().Essential["search"].hasAny(details[0].words):
		if strings.HasPrefix(s.action.said, "search for ") {
			return "matching " + details[0].text()
		}
		return "for " + details[0].text()
	case afterWith && len(details) == 1:
		return "and " + details[0].phrase()
	case afterWith:
		return ", using " + listOf(details, slot.phrase) + ","
	default:
		return "with " + listOf(details, slot.phrase)
	}
}

// namesValue reports whether the action's object already says the parameter's words.
func (s subject) namesValue(value slot) bool {
	return len(value.words) > 0 && !slices.ContainsFunc(value.words, func(word string) bool {
		return !wording().NewValue[word] && !mentions(s.action.object, word)
	})
}

func listOf(slots []slot, say func(slot) string) string {
	said := make([]string, len(slots))
	for i, value := range slots {
		said[i] = say(value)
	}
	if n := len(said) - 1; n > 0 {
		return strings.Join(said[:n], ", ") + " and " + said[n]
	}
	return strings.Join(said, "")
}

func (s slot) phrase() string { return strings.TrimSpace(s.label() + " " + s.text()) }

// label returns the parameter's words. "file_name_or_path" is a "file path".
func (s slot) label() string {
	list := s.words
	if len(list) > 0 && (list[0] == "from" || list[0] == "to") {
		list = list[1:]
	}
	if i := slices.Index(list, "or"); i > 0 && i < len(list)-1 {
		list = slices.Concat(list[:i-1], list[i+1:])
	}
	if len(list) == 2 && (list[0] == "repo" && list[1] == "path" || list[0] == "entity" && list[1] == "name") {
		list = list[:1] // The value shows that it is a path or a name.
	}
	return spell(list)
}

// text writes the value: numbers and carried identifiers bare, other text in double quotes.
func (s slot) text() string {
	switch v := s.value.(type) {
	case string:
		if s.carried != "" && !s.carried.Content() && wording().Unquoted[label.Describe(s.carried).Kind] {
			return v
		}
		if s.carried == "" {
			v = strings.ReplaceAll(v, "{{", "{ {")
		}
		return `"` + v + `"`
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	default:
		encoded, _ := json.Marshal(v) // the value came from JSON
		return string(encoded)
	}
}

func isIdentifier(name []string) bool {
	return len(name) > 0 && wording().Identifiers.has(name[len(name)-1])
}
