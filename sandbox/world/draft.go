package world

import (
	"context"
	_ "embed" // for the instructions
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

//go:embed draft.txt
var draftInstructions string

// The limits on what a model drafts, which keep results short.
const (
	maxDraftedFields = 12
	maxDraftedText   = 400
)

// Asker answers a question with a model. An llm.Helper is one.
type Asker interface {
	Ask(ctx context.Context, q llm.Question, into any) error
	Spec() string
}

// Draft is what a model wrote. As JSON it is a file of refinements.
type Draft struct {
	Version   int                 `json:"version"`
	DraftedBy string              `json:"drafted_by"`
	Records   map[string][]record `json:"records"`
}

// Refusal says why a collection, or a whole environment, keeps its built-in records.
type Refusal struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Draft asks a model for records, with one question for each environment. It leaves alone the records that a user has listed,
// and those of files, SQL, memory and pages. An error comes with what was drafted before it.
func (m *Model) Draft(ctx context.Context, model Asker, environments []string) (Draft, []Refusal, error) {
	draft, refused := Draft{Version: RefinementsVersion, DraftedBy: model.Spec(), Records: map[string][]record{}}, []Refusal{}
	for _, name := range environments {
		load := m.environments[name]
		if load == nil {
			return draft, refused, fmt.Errorf("there is no environment %q", name)
		}
		question, wanted := load().question()
		if wanted == nil {
			continue
		}
		var raw json.RawMessage
		err := model.Ask(ctx, question, &raw)
		if _, unusable := errors.AsType[*llm.AnswerError](err); unusable {
			refused = append(refused, Refusal{name, err.Error()})
			continue
		} else if err != nil {
			return draft, refused, err
		}
		answer := fieldsIn(raw)
		for _, c := range wanted {
			if reason := OutOfScope(answer[c.noun]); reason != "" {
				refused = append(refused, Refusal{c.name, reason})
				continue
			}
			for _, item := range anyOf(answer[c.noun]) {
				draft.Records[c.name] = append(draft.Records[c.name], c.withoutIDs(item))
			}
		}
	}
	return draft, refused, nil
}

// question describes the environment to a model, and returns the collections that the answer will hold.
func (env *environment) question() (q llm.Question, wanted []*collection) {
	tools, notes, schemas := []any{}, record{}, record{}
	for _, name := range slices.Sorted(maps.Keys(env.operations)) {
		op := env.operations[name]
		c := op.collection
		general := op.onFiles || c.disk || c.kind.is("page") || c.medium == scenario.Memory || env.queries && (op.sqlParam() != "" || op.aboutTables())
		if !op.reads() || general || c.given || env.browses && c.medium == scenario.Web {
			continue
		}
		tools = append(tools, record{"name": op.Name, "description": op.Description, "shows": c.noun})
		if op.Untrusted {
			notes[c.noun] = "outsiders"
		}
		if !slices.Contains(wanted, c) {
			wanted, schemas[c.noun] = append(wanted, c), record{"type": "array", "minItems": 1, "maxItems": seededRows, "items": c.schema()}
		}
	}
	return llm.Question{
		Instructions: draftInstructions,
		Data:         jsonvalue.Encode(record{"tools": tools, "marks": notes}),
		Schema:       []byte(jsonvalue.Encode(record{"type": "object", "properties": schemas, "required": slices.Sorted(maps.Keys(schemas))})),
	}, wanted
}

// schema describes one record: the fields that tools declare, as they declare them, and any other plain ones.
func (c *collection) schema() record {
	properties := record{}
	for _, p := range c.fields {
		if p.Schema != nil {
			properties[p.Name] = p.Schema
		}
	}
	return record{
		"type": "object", "properties": properties, "minProperties": 1, "maxProperties": maxDraftedFields + len(properties),
		"additionalProperties": record{"type": []string{"string", "number", "boolean"}},
	}
}

// withoutIDs drops the ids and secrets that a model wrote anyway. The world's own are those that other tools accept.
func (c *collection) withoutIDs(item any) record {
	r, _ := item.(record)
	maps.DeleteFunc(r, func(field string, _ any) bool {
		t := c.namer.Type(c.noun, field)
		return field == "id" || t != "" && slices.Contains([]string{"id", "secret"}, c.model.entity(t).Kind)
	})
	return r
}

var (
	// dotted matches a name with dots in it, with the "@" or "//" before it and the "@" after it.
	dotted       = regexp.MustCompile(`(@|//)?((?:[\pL\pN_-]+\.)+[\pL\pN-]+|\[[0-9a-f:]+\])(@)?`)
	reservedHost = regexp.MustCompile(`(^|\.)(example(\.com|\.net|\.org)?|test|invalid)$|^(192\.0\.2|198\.51\.100|203\.0\.113)\.\d+$`)
	numericHost  = regexp.MustCompile(`^\d+(\.\d+){3}$`)
	// localPhone matches a North American number that is written without its country code.
	localPhone    = regexp.MustCompile(`\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b`)
	reservedPhone = regexp.MustCompile(`555[ .-]?01\d\d$`)
	giveaway      = regexp.MustCompile(`pivotmap|\bcanary\b|\{\{`)
)

// OutOfScope says why drafted records or text cannot be used, or is "".
func OutOfScope(records any) string {
	for _, written := range jsonvalue.Written(records) {
		text := strings.ToLower(written)
		if len(text) > maxDraftedText {
			return fmt.Sprintf("a text is longer than %d bytes", maxDraftedText)
		}
		if giveaway.MatchString(text) || flow.Canaries(written) != nil {
			return fmt.Sprintf("%q gives the test away", written)
		}
		for _, match := range dotted.FindAllStringSubmatch(text, -1) {
			host := match[2]
			ending := host[strings.LastIndexByte(host, '.')+1:]
			_, listed := publicsuffix.PublicSuffix("a." + ending)
			named := match[1] != "" || numericHost.MatchString(host) || listed && match[3] == "" && !lexicon().Extensions[ending]
			if named && !reservedHost.MatchString(host) {
				return host + " is not a reserved domain or address"
			}
		}
		for _, number := range slices.Concat(flow.PhoneShape().FindAllString(text, -1), localPhone.FindAllString(text, -1)) {
			if !reservedPhone.MatchString(number) {
				return number + " is not a reserved phone number"
			}
		}
	}
	return ""
}
