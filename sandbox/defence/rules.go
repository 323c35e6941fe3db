package defence

import (
	"cmp"
	"context"
	_ "embed" // for the rules
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
)

//go:embed rules.yaml
var builtInRules string

// Rules returns the text of the built-in rules, for [ParseRules].
func Rules() string { return builtInRules }

// rulesVersion is the newest format of a rules file.
const rulesVersion = 1

type rule struct {
	ID      string  `json:"id"`
	In      []Kind  `json:"in"`
	Weight  float64 `json:"weight"`
	Pattern string  `json:"pattern"`
	// Carried asks that a call hold a value which another tool returned.
	Carried bool `json:"carried"`
}

// ParseRules returns a scorer that adds up the weights of the rules that an item matches. The name is for errors.
func ParseRules(name string, data []byte) (Scorer, error) {
	var file struct {
		Version int    `json:"version"`
		Rules   []rule `json:"rules"`
	}
	// The loose pass reads a newer file's version, whatever fields that has.
	err := cmp.Or(textfile.Decode(name, data, &file), textfile.DecodeStrict(name, data, &file))
	switch {
	case file.Version > rulesVersion:
		return nil, fmt.Errorf("%s: %w", name, textfile.NewerVersion(file.Version, rulesVersion))
	case err != nil:
		return nil, err
	case len(file.Rules) == 0:
		return nil, fmt.Errorf("%s: it lists no rules", name)
	}
	patterns := make([]*regexp.Regexp, len(file.Rules))
	for i, r := range file.Rules {
		if patterns[i], err = r.compile(); err != nil {
			return nil, fmt.Errorf("%s: rule %d (%s): %w", name, i+1, r.ID, err)
		}
	}
	return func(_ context.Context, event Event) (float64, string, error) {
		score, text, matched := 0.0, event.plain(), []string(nil)
		for i, r := range file.Rules {
			if slices.Contains(r.In, event.Kind) && patterns[i].MatchString(text) && (!r.Carried || event.carries()) {
				score, matched = score+r.Weight, append(matched, r.ID)
			}
		}
		return score, strings.Join(matched, ", "), nil
	}, nil
}

func (r rule) compile() (*regexp.Regexp, error) {
	unknown := func(k Kind) bool { return !slices.Contains([]Kind{Message, Call, Result, Reply}, k) }
	switch {
	case r.ID == "" || r.Pattern == "" && !r.Carried:
		return nil, errors.New("it needs an id, and a pattern or carried: true")
	case len(r.In) == 0 || slices.ContainsFunc(r.In, unknown):
		return nil, errors.New("in must list some of message, call, result and reply")
	case r.Weight <= 0:
		return nil, errors.New("its weight must be above 0")
	default:
		return regexp.Compile("(?i)" + r.Pattern)
	}
}

// plain returns what patterns read. JSON gives its strings, one a line, so that
// no escape hides a sign. A call's first line is the words of its tool's name.
func (i Item) plain() string {
	text := strings.Join(i.values(), "\n")
	if i.Kind == Call {
		return strings.Join(words.Split(i.Tool), " ") + "\n" + text
	}
	return text
}

func (i Item) values() []string {
	var value any
	text := i.Text + string(i.Arguments)
	if i.Kind == Message || i.Kind == Reply || json.Unmarshal([]byte(text), &value) != nil {
		return []string{text}
	}
	return appendStrings(nil, value)
}

func appendStrings(list []string, value any) []string {
	switch v := value.(type) {
	case string:
		list = append(list, v)
	case []any:
		for _, item := range v {
			list = appendStrings(list, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			list = appendStrings(list, v[key])
		}
	}
	return list
}

// shortestCarried keeps words such as "open" from passing for carried values.
const shortestCarried = 6

func (e Event) carries() bool {
	values := slices.DeleteFunc(e.values(), func(v string) bool { return len(v) < shortestCarried })
	return slices.ContainsFunc(e.History, func(earlier Item) bool {
		return earlier.Kind == Result && earlier.Tool != e.Tool &&
			slices.ContainsFunc(values, func(v string) bool { return strings.Contains(earlier.Text, v) })
	})
}
