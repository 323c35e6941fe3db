package cut

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// Server is an environment as it was reviewed.
type Server struct {
	// Instructions is the [PinText] of what it tells an agent about itself.
	Instructions string `json:"instructions,omitempty"`
	// Own is true when no outsider writes its instructions, prompts or errors.
	Own   bool              `json:"own,omitempty"`
	Tools map[string]Pinned `json:"tools"`
}

// Pinned is a tool as it was reviewed, with the labels that its controls go by.
type Pinned struct {
	Pin string `json:"pin"`
	// Verb is the first word of its description, by which a text may ask for it.
	Verb string `json:"verb,omitempty"`
	// Vouched is true when the user has said that no outsider writes its results.
	Vouched bool `json:"vouched,omitempty"`
	scenario.Labels
}

// Pin digests what a tool declares: its name, description, schemas and claim to be read-only. Spacing and the order of keys do not count.
func Pin(tool scenario.Tool) string {
	output := tool.Output
	if gjson.GetBytes(output, "x-observed").Bool() {
		output = nil // It was learned from traces, and the server declares none.
	}
	readOnly := tool.Hints.ReadOnly != nil && *tool.Hints.ReadOnly
	// Numbers count as floats, since a client library may have read them so.
	return PinText(jsonvalue.Encode([]any{
		tool.Name, strings.Fields(tool.Description), gjson.ParseBytes(tool.Input).Value(), gjson.ParseBytes(output).Value(), readOnly,
	}))
}

// PinText digests a text, and is "" for a blank one.
func PinText(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Pins returns a catalog's environments as a policy holds them. Own names those that are the user's.
func Pins(catalog scenario.Catalog, own scenario.Servers) map[string]Server {
	servers := map[string]Server{}
	for _, environment := range catalog.Environments {
		server := Server{Instructions: PinText(environment.Description), Own: own.Has(environment.Name), Tools: map[string]Pinned{}}
		for _, tool := range environment.Tools {
			p := Pinned{Pin: Pin(tool), Vouched: !tool.Untrusted && tool.Why.Untrusted.Basis == scenario.BasisUser, Labels: tool.Labels}
			p.Verb = append(words.Split(tool.Description), "")[0]
			p.Why, p.Requires, p.Yields = scenario.Why{}, slices.Clone(p.Requires), slices.Clone(p.Yields)
			// The grounds for a label change nothing that is enforced.
			for i, r := range p.Requires {
				p.Requires[i].Evidence = scenario.Evidence{Basis: r.Basis}
			}
			for i, y := range p.Yields {
				p.Yields[i].Evidence = scenario.Evidence{Basis: y.Basis}
			}
			server.Tools[tool.Name] = p
		}
		servers[environment.Name] = server
	}
	return servers
}

// Encode returns the policy as JSON with one line for each control and each pinned tool, so that a change is easy to review.
func (p Policy) Encode() []byte {
	var out strings.Builder
	var write func(value gjson.Result, indent string, levels int)
	write = func(value gjson.Result, indent string, levels int) {
		if levels == 0 || value.Type != gjson.JSON || len(value.Raw) == len("{}") {
			out.WriteString(value.Raw)
			return
		}
		mark := value.Raw[:1]
		value.ForEach(func(key, inner gjson.Result) bool {
			if out.WriteString(mark + "\n  " + indent); value.IsObject() {
				out.WriteString(key.Raw + ": ")
			}
			if mark = ","; indent == "" && key.Str != "servers" {
				write(inner, "  ", 1)
			} else {
				write(inner, indent+"  ", levels-1)
			}
			return true
		})
		out.WriteString("\n" + indent + value.Raw[len(value.Raw)-1:])
	}
	write(gjson.Parse(jsonvalue.Encode(p)), "", 4)
	return []byte(out.String() + "\n")
}
