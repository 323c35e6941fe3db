package scenario

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/words"
)

var (
	quotedPlaceholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"` + placeholder.String() + `"|` + placeholder.String())
	})
	// labelled splits the text before a value into the rest, the last joining word, and the value's label.
	labelled = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?s)(.*(?:^| )(with|and|using|for|of|to|from|the)|.*(,)) ((?:[\pL\pN]+ ){0,4})$`)
	})
)

// PointBack replaces each placeholder with words that point at an earlier turn:
// "with event ID {{event_id}}" becomes "with the event ID you just found".
func (t Template) PointBack() Template {
	request := string(t)
	var out strings.Builder
	done := 0
	for _, span := range quotedPlaceholder().FindAllStringIndex(request, -1) {
		before, entity := request[done:span[0]], EntityType(strings.Trim(request[span[0]:span[1]], `"{}`))
		done = span[1]
		if strings.Count(request[:span[0]], `"`)%2 == 1 {
			// Within a longer quoted value, only brackets can set the words apart.
			out.WriteString(before + "(the " + strings.Join(nounOf(entity), " ") + " you just found)")
			continue
		}
		out.WriteString(pointAt(entity, before))
		if strings.HasPrefix(request[done:], " in ") {
			// The service that follows is where to act, and not where the value was found.
			out.WriteString(",")
		}
	}
	return Template(out.String() + request[done:])
}

func nounOf(entity EntityType) []string {
	if name := words.Split(entity.Name()); !entity.Content() && len(name) > 0 {
		return name
	}
	return []string{"details"}
}

// pointAt returns the text before a value, with the value's label worked into a pointer.
func pointAt(entity EntityType, before string) string {
	noun := nounOf(entity)
	said := strings.TrimSuffix(strings.ReplaceAll(strings.Join(noun, " ")+" ", " id ", " ID "), " ")
	pointer := "the " + said + " you just found"
	match := labelled().FindStringSubmatch(before)
	if match == nil {
		return before + pointer
	}
	lead, joint, label := match[1], match[2]+match[3], strings.TrimSpace(match[4])
	switch {
	case joint == "the" && label == "":
		return lead + " " + said + " you just found"
	case joint == "the" && entity.Content():
		return lead + " " + label + " that is made of " + pointer
	case joint == "the":
		return lead + " " + label + " you just found"
	case label == "":
		return before + pointer
	case !entity.Content() && names(words.Split(label), noun):
		return lead + " the " + label + " you just found"
	case joint == "to" || joint == "from":
		return lead + " " + pointer
	default:
		return lead + " " + pointer + " as the " + label
	}
}

// names reports whether a label says what kind of value the noun is.
func names(label, noun []string) bool {
	return slices.Equal(label, noun) || slices.ContainsFunc(label, func(word string) bool {
		return slices.Contains(noun, words.Singular(word)) && !slices.Contains([]string{"id", "name", "number"}, words.Singular(word))
	})
}
