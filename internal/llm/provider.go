package llm

import (
	"fmt"
	"strings"
)

// provider is all that differs between the makers' APIs.
type provider struct {
	keyVariable string
	// baseURL is the provider's own address. Where each customer has one, addressVariable holds it.
	baseURL, addressVariable string
	// routes are endings of a base URL that the sender adds itself.
	routes   []string
	maxTools int
	// parameterMarks are the characters that a parameter's name may hold besides
	// letters, digits and underscores. anyParameter lifts the rule.
	parameterMarks string
	anyParameter   bool

	// connect may replace the endpoint's format, where a provider has several.
	connect func(*endpoint) (sender, error)
	format
	// embed makes a request for vectors. It is nil where the provider offers none.
	embed func(model string, texts []string) object
}

// format is how one API writes a conversation.
type format struct {
	// api is the value of [Config.API] that chooses the format, or "" where there is no choice.
	api     string
	declare func(name, description string, schema map[string]any) any
	// prepare takes the declared tools as a JSON array, or nil.
	prepare func(e *endpoint, setup Setup, tools []byte, q quirks) encoder
	// decode takes the length of the history, from which it names calls that have no id.
	decode func(body []byte, position int) (Response, error)
}

// encoder makes the body of a request.
type encoder func(history []Message) []byte

// Forms lists the ways to name a model.
const Forms = "openai:MODEL, azure:DEPLOYMENT, gemini:MODEL or anthropic:MODEL"

// Names reports whether a spec has one of the [Forms].
func Names(spec string) bool {
	_, _, _, err := parseSpec(spec)
	return err == nil
}

func parseSpec(spec string) (name, model string, p provider, err error) {
	name, model, _ = strings.Cut(spec, ":")
	name, model = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(model)
	switch name {
	case "openai":
		p = openAI()
	case "azure":
		p = azure()
	case "gemini":
		p = gemini()
	case "anthropic":
		p = claude()
	}
	if p.connect == nil || model == "" {
		err = fmt.Errorf("%q names no model; write %s", spec, Forms)
	}
	return name, model, p, err
}
