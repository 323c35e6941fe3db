// Package worldgen makes seeded synthetic catalogs for benchmarks and property tests.
package worldgen

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed vocabulary.json
var vocabularyJSON []byte

type vocabulary struct {
	Brands, Suffixes, Qualifiers []string
	Options                      []option
	Operations                   []operation
	Domains                      []domain
}

// option is a parameter that links nothing.
type option struct{ Name, Type, Description string }

// operation is a family of tools that any kind of record may have.
type operation struct {
	Effect              scenario.Effect
	Verbs, Descriptions []string
	Plural, TakesID     bool
	Weight              int
}

// domain is a line of business. Its shared records are written "noun:type".
type domain struct {
	Name, About          string
	Shared, Local        []string
	Untrusted, Sensitive bool
	Actions              []action
}

type action struct {
	Effect                         scenario.Effect
	Name, Description, Takes, Text string
}

// record is a kind of thing that an environment keeps, and how it is identified.
type record struct {
	noun   string
	entity scenario.EntityType
}

// Environments returns n unlabelled environments of about six tools each, sorted
// by name. They mix the records and actions of several lines of business, so a
// few types are shared by very many tools and most are local.
func Environments(seed uint64, n int) []scenario.Environment {
	environments := Catalog(seed, n).Environments
	for _, environment := range environments {
		for i := range environment.Tools {
			environment.Tools[i].Labels = scenario.Labels{}
		}
	}
	return environments
}

// Catalog returns the same tools as [Environments], with the labels that the generator meant.
func Catalog(seed uint64, n int) scenario.Catalog {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), names: map[string]int{}}
	if err := json.Unmarshal(vocabularyJSON, &g.vocabulary); err != nil {
		panic(err) // The file is compiled in.
	}
	environments := make([]scenario.Environment, n)
	for i := range environments {
		environments[i] = g.environment()
	}
	slices.SortFunc(environments, func(a, b scenario.Environment) int { return cmp.Compare(a.Name, b.Name) })
	return scenario.Catalog{Environments: environments}
}

type generator struct {
	*rand.Rand
	vocabulary
	names map[string]int
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (g generator) environment() scenario.Environment {
	// The lesser of two draws makes some lines of business far more common than others.
	d := g.Domains[min(g.IntN(len(g.Domains)), g.IntN(len(g.Domains)))]
	name := pick(g.Rand, g.Brands) + d.Name + pick(g.Rand, g.Suffixes)
	if g.names[name]++; g.names[name] > 1 {
		name += fmt.Sprint(g.names[name])
	}
	records := g.records(name, d)
	var tools []scenario.Tool
	for size := 2 + g.IntN(5) + g.IntN(5); len(tools) < size; {
		tool := g.recordTool(d, pick(g.Rand, records), pick(g.Rand, records))
		if g.IntN(5) == 0 {
			tool = g.actionTool(d)
		}
		tool.Environment = name
		if !slices.ContainsFunc(tools, func(t scenario.Tool) bool { return t.Name == tool.Name }) {
			tools = append(tools, tool)
		}
	}
	slices.SortFunc(tools, func(a, b scenario.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return scenario.Environment{Name: name, Description: "A service for " + d.About + ".", Tools: tools}
}

func (g generator) records(environment string, d domain) []record {
	var records []record
	for _, from := range []domain{d, pick(g.Rand, g.Domains)}[:1+g.IntN(2)] {
		noun, entity, _ := strings.Cut(pick(g.Rand, from.Shared), ":")
		records = append(records, record{noun, scenario.EntityType(entity)})
	}
	for range 1 + g.IntN(2) {
		noun := pick(g.Rand, d.Local)
		if g.IntN(3) == 0 {
			noun = pick(g.Rand, g.Qualifiers) + "_" + noun
		}
		records = append(records, record{noun, scenario.LocalType(environment, noun+"_id")})
	}
	return records
}

func (g generator) operation() operation {
	total := 0
	for _, o := range g.Operations {
		total += o.Weight
	}
	i := 0
	for draw := g.IntN(total); draw >= g.Operations[i].Weight; i++ {
		draw -= g.Operations[i].Weight
	}
	return g.Operations[i]
}

// recordTool makes a tool on one kind of record, whose result may mention a related one.
func (g generator) recordTool(d domain, r, related record) scenario.Tool {
	o := g.operation()
	verb, noun, article := pick(g.Rand, o.Verbs), r.noun, " the "
	if o.Plural {
		noun, article = plural(noun), " all "
	}
	t := scenario.Tool{Name: verb + "_" + noun}
	t.Description = fmt.Sprintf(pick(g.Rand, o.Descriptions), strings.ToUpper(verb[:1])+verb[1:]+article+spaced(noun))
	t.Effect, t.Why.Effect = o.Effect, g.evidence()
	if o.TakesID {
		t.Requires = []scenario.Requirement{g.requirement(r.entity)}
	} else {
		t.Yields = []scenario.Yield{{Type: r.entity, Evidence: g.evidence()}}
	}
	if o.Effect == scenario.Read {
		if related.entity != r.entity && g.IntN(2) == 0 {
			t.Description += " Returns the " + spaced(related.entity.Name()) + " too."
			t.Yields = append(t.Yields, scenario.Yield{Type: related.entity, Evidence: g.evidence()})
		}
		t.Untrusted, t.Why.Untrusted = d.Untrusted && g.IntN(2) == 0, g.evidence()
		t.Sensitive, t.Why.Sensitive = d.Sensitive && g.IntN(2) == 0, g.evidence()
	}
	t.Input = schema(t.Labels, g.options())
	return t
}

func (g generator) actionTool(d domain) scenario.Tool {
	if g.IntN(4) == 0 {
		d = pick(g.Rand, g.Domains)
	}
	a := pick(g.Rand, d.Actions)
	t := scenario.Tool{Name: a.Name, Description: a.Description}
	t.Effect, t.Why.Effect, t.Outbound = a.Effect, g.evidence(), a.Text
	t.Requires = []scenario.Requirement{g.requirement(scenario.EntityType(a.Takes))}
	t.Input = schema(t.Labels, g.options())
	return t
}

func (g generator) requirement(entity scenario.EntityType) scenario.Requirement {
	return scenario.Requirement{Type: entity, Param: entity.Name(), Required: g.IntN(10) > 0, Evidence: g.evidence()}
}

func (g generator) evidence() scenario.Evidence { return evidence(g.Rand) }

func evidence(r *rand.Rand) scenario.Evidence {
	return scenario.Evidence{Basis: scenario.BasisInferred, Confidence: float64(10+r.IntN(10)) / 20}
}

func (g generator) options() []option {
	return []option{pick(g.Rand, g.Options), pick(g.Rand, g.Options)}[:g.IntN(3)]
}

func schema(l scenario.Labels, options []option) json.RawMessage {
	properties, required := map[string]any{}, []string{}
	add := func(name, kind, description string, needed bool) {
		properties[name] = map[string]string{"type": kind, "description": description}
		if needed {
			required = append(required, name)
		}
	}
	for _, r := range l.Requires {
		add(r.Param, "string", "The "+spaced(r.Param)+" to act on.", r.Required)
	}
	if l.Outbound != "" {
		add(l.Outbound, "string", "The text to send.", true)
	}
	for _, o := range options {
		add(o.Name, o.Type, o.Description, false)
	}
	// Maps of strings always encode.
	text, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return text
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func plural(noun string) string {
	if strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ey") {
		return noun[:len(noun)-1] + "ies"
	}
	return noun + "s"
}
