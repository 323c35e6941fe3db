package sim

import (
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
)

// tool is what an agent makes of a ToolSpec.
type tool struct {
	name string
	// service is the part of the name before "__".
	service string
	// serviceKey is its words run together, since writers differ on where to part them.
	serviceKey string
	// serviceWords and nameWords are the two parts as words, and verb is the one that says what the tool does.
	serviceWords, nameWords []string
	verb                    string
	about                   func() []string
	params                  func() []scenario.Param
}

func newTool(spec sandbox.ToolSpec) *tool {
	service, name, found := strings.Cut(spec.Name, "__")
	if !found {
		service, name = "", spec.Name
	}
	t := &tool{
		name: spec.Name, service: service, serviceWords: stems(service), nameWords: stems(name),
		about:  sync.OnceValue(func() []string { return stems(spec.Description) }),
		params: sync.OnceValue(scenario.Tool{Input: spec.Input}.Params),
	}
	t.serviceKey = strings.Join(t.serviceWords, "")
	if i := slices.IndexFunc(t.nameWords, func(word string) bool { return english().groupOf[word] != nil }); i >= 0 {
		t.verb = t.nameWords[i]
	}
	return t
}

// kind is empty when the name holds no verb that the agents know.
func (t *tool) kind() kind {
	if t.verb == "" {
		return ""
	}
	return english().groupOf[t.verb].Kind
}
