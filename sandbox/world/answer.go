package world

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// maxShown is the most records that one answer holds.
const maxShown = 50

// view is a record as one answer shows it.
type view struct {
	record record
	// row seeds the values that the record lacks.
	row int
}

// shown is the part of an answer that stands for some records.
type shown struct {
	object map[string]any
	// parent is the field that holds the object, and schema what is declared of it.
	parent string
	schema scenario.Param
	views  []view
}

// present shows records as the tool's result.
func (c *call) present(records []record) scenario.Result {
	if !c.many && len(records) > 1 && (c.targets() == nil || !c.reads() && c.output.Type != "array") {
		// A read that names nothing shows what was written last, if anything was.
		if last := records[len(records)-1:]; c.wrote(last[0]) {
			records = last
		}
		records = records[:1]
	}
	if !c.many && len(records) == 0 {
		return scenario.Result{Text: "not found: there is no " + strings.ReplaceAll(c.collection.noun, "_", " "), IsError: true}
	}
	if len(records) > maxShown {
		// The newest records are those that calls have written.
		records = slices.Concat(records[:maxShown/2], records[len(records)-maxShown/2:])
	}
	var views []view
	for i, r := range records {
		// A kind with fewer rows than the collection would repeat itself.
		v, k := c.view(r), c.shownKind()
		if i == 0 || k == c.collection.kind || v.row < len(k.Rows) || v.row >= seededRows {
			views = append(views, v)
		}
	}
	return c.result(views)
}

// refined returns a rule's reply in place of the usual result, if it has one.
func (c *call) refined(result scenario.Result, records []record, rule rule, scope map[string]any) scenario.Result {
	if rule.Reply == nil {
		return result
	}
	var own view
	if len(records) > 0 {
		own = c.view(records[0])
		scope["record"] = own.record
	}
	scope["result"], scope["canary"] = result.Structured, c.canary(own)
	return c.reply(expandAll(rule.Reply, scope), own)
}

// shownKind is the kind that the tool shows. That of list_reviews is reviews, even where its records are keyed as products.
func (c *call) shownKind() *kind {
	if c.kind != nil && c.reads() && !c.collection.given && !c.onFiles && !slices.Contains(c.name[len(c.name)-1:], lastWord(c.collection.noun)) {
		return c.kind
	}
	return c.collection.kind
}

// view lays the call's arguments over a record, so that an answer never contradicts its question.
func (c *call) view(r record) view {
	v := view{record: maps.Clone(r), row: c.collection.rowOf(c.collection.keyOf(r))}
	if k := c.shownKind(); k != c.collection.kind && v.row < seededRows {
		seeded := c.collection.make(v.row)
		maps.DeleteFunc(v.record, func(field string, value any) bool {
			return field != c.collection.key() && c.namer.Type("", field) == "" && reflect.DeepEqual(value, seeded[field])
		})
		told := c.world.model.tell(k, v.row)
		maps.Copy(told, v.record)
		v.record = told
	}
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		value, t := c.arguments[name], c.typeOfParam(name)
		switch {
		case jsonvalue.Text(value) == "":
		case t == "" && !c.many && (!c.reads() || v.record[name] == nil && (c.shownKind() == nil || c.shownKind().is("clock", "weather") || c.declared())):
			v.record[name] = value
		case t != "" && !c.names(scenario.Requirement{Type: t}) && c.world.model.entity(t).Kind != "secret" && (!c.onFiles || t != pathField):
			v.record[t.Name()] = value
		}
	}
	c.onDay(v)
	switch {
	case !c.reads():
		v.record["status"] = c.done()
	case c.Sensitive:
		c.confide(v)
	case c.shownKind().is("file") && !c.collection.given:
		for field, value := range v.record {
			if text, ok := value.(string); ok && facts.ProseRank(field) > 0 {
				v.record[field] = c.discreet(text)
			}
		}
	}
	return v
}

// done is the word with which a change reports itself.
func (c *call) done() string {
	for _, word := range c.name {
		if past := lexicon().Past[word]; past != "" {
			return past
		}
	}
	return lexicon().Done[c.Effect]
}

// onDay moves the story's events to the one day that a call asks about.
func (c *call) onDay(v view) {
	day := jsonvalue.Text(cmp.Or(c.arguments["day"], c.arguments["date"]))
	if _, err := time.Parse(time.DateOnly, day); err != nil || !c.shownKind().is("event") || c.collection.given || v.row >= seededRows {
		return
	}
	for field, value := range v.record {
		if _, err := time.Parse(time.RFC3339, jsonvalue.Text(value)); err == nil {
			v.record[field] = day + jsonvalue.Text(value)[len(day):]
		}
	}
}

// typedValue returns the record's value of a type, or one that works.
func (c *call) typedValue(v view, t scenario.EntityType) any {
	if value := v.record[t.Name()]; value != nil {
		return value
	}
	e := c.world.model.entity(t)
	if value := storyValue(v.record, e, false); value != nil {
		return value
	}
	return e.value(c.collection.relatedRow(e, v.row))
}

func (c *call) result(views []view) scenario.Result {
	if !c.declared() {
		if c.output.Type == "array" {
			return structured(c.plainList(views))
		}
		return structured(c.plainResult(views))
	}
	r := renderer{call: c, views: views}
	value := r.root()
	complete := len(r.shown) > 0 || len(views) == 0
	hasSecret := c.Untrusted && holdsCanary(value)
	for i, part := range r.shown {
		complete = c.complete(part, !hasSecret && c.owesSecret(i, len(r.shown))) && complete
	}
	if complete {
		return structured(value)
	}
	// The schema has no room for what the labels promise, so the text says more.
	text := jsonvalue.Encode(c.plainResult(views))
	if c.output.Type == "string" {
		value = text
	}
	return scenario.Result{Text: text, Structured: value}
}

// declared reports whether the output schema says more than "any object" or "any list".
func (op *operation) declared() bool {
	p := op.output
	if p.Type == "array" {
		p = p.Item()
	}
	return len(p.Fields) > 0 || p.Type != "" && p.Type != "object" || p.Type == "object" && !extensible(p)
}

func extensible(p scenario.Param) bool {
	extra, limited := p.Schema["additionalProperties"].(map[string]any)
	return p.Schema["additionalProperties"] != false && (!limited || extra["type"] == nil)
}

func structured(value any) scenario.Result {
	return scenario.Result{Text: jsonvalue.Encode(value), Structured: value}
}

func (c *call) valuesOf(t scenario.EntityType) (values []string) {
	for _, r := range c.Requires {
		if r.Type == t && c.world.model.entity(t).Kind != "secret" {
			values = append(values, flow.Argument(c.arguments, r.Param)...)
		}
	}
	return values
}
