package llm

import (
	"fmt"
	"strings"
)

// provider is all that differs between the makers' APIs.
type provider struct {
	keyVariable string
	baseURL     string
	// routes are endings of a base URL that the sender adds itself.
	routes   []string
	maxTools int
	// parameterMarks are the characters that a parameter's name may hold besides
	// letters, digits and underscores. anyParameter lifts the rule.
	parameterMarks string
	anyParameter   bool

	connect func(*endpoint) (sender, error)
	declare func(name, description string, schema map[string]any) any
	// prepare takes the declared tools as a JSON array, or nil.
	prepare func(e *endpoint, setup Setup, tools []byte) encoder
	// decode takes the length of the history, from which it names calls that have no id.
	decode func(body []byte, position int) (Response, error)
	// embed makes a request for vectors. It is nil where the provider offers none.
	embed func(model string, texts []string) object
}

// encoder makes the body of a request.
type encoder func(history []Message) []byte

func parseSpec(spec string) (name, model string, p provider, err error) {
	name, model, _ = strings.Cut(spec, ":")
	name, model = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(model)
	switch name {
	case "openai":
		p = openAI()
	case "gemini":
		p = gemini()
	case "anthropic":
		p = claude()
	}
	if p.connect == nil || model == "" {
		err = fmt.Errorf("%q names no model; write openai:MODEL, gemini:MODEL or anthropic:MODEL", spec)
	}
	return name, model, p, err
}
