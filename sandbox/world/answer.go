package world

import (
	"maps"
	"reflect"
	"slices"
	"strings"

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
	if !c.many && len(records) > 1 && c.targets() == nil {
		records = records[:1]
	}
	if !c.many && len(records) == 0 {
		return scenario.Result{Text: "not found: there is no " + strings.ReplaceAll(c.collection.noun, "_", " "), IsError: true}
	}
	if len(records) > maxShown {
		// The newest records are those that calls have written.
		records = slices.Concat(records[:maxShown/2], records[len(records)-maxShown/2:])
	}
	views := make([]view, len(records))
	for i := range views {
		views[i] = c.view(records[i])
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
		v.record = overlay(c.world.model.tell(k, v.row), v.record, "")
	}
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		value, t := c.arguments[name], c.typeOfParam(name)
		switch {
		case jsonvalue.Text(value) == "":
		case t == "" && !c.many && (!c.reads() || v.record[name] == nil && (c.shownKind() == nil || c.declared())):
			v.record[name] = value
		case t != "" && !c.names(scenario.Requirement{Type: t}) && c.world.model.entity(t).Kind != "secret" && (!c.onFiles || t != pathField):
			v.record[t.Name()] = value
		}
	}
	switch {
	case !c.reads():
		v.record["status"] = lexicon().Done[c.Effect]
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

// typedValue returns the record's value of a type, or one that works.
func (c *call) typedValue(v view, t scenario.EntityType) any {
	if value := v.record[t.Name()]; value != nil {
		return value
	}
	e := c.world.model.entity(t)
	if value := storyValue(v.record, e, false); value != nil {
		return value
	}
	return e.value(v.row % seededRows)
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

func (c *call) plainResult(views []view) any {
	list := c.plainList(views)
	if !c.many && len(list) == 1 {
		return list[0]
	}
	return map[string]any{"results": list, "count": int64(len(list))}
}

func (c *call) plainList(views []view) []any {
	list := make([]any, len(views))
	for i, v := range views {
		list[i] = c.plain(v)
	}
	hasSecret := c.Untrusted && holdsCanary(list)
	for i, v := range views {
		object, _ := list[i].(record)
		c.complete(shown{object: object, views: []view{v}}, !hasSecret && c.owesSecret(i, len(views)))
	}
	return list
}

// plain shows a record for a tool that declares none of its fields.
func (c *call) plain(v view) map[string]any {
	object := map[string]any{"status": v.record["status"]}
	if c.reads() || c.general {
		object = jsonvalue.Clone(v.record)
		c.trim(object)
		c.addAsked(object, v)
	} else if key := c.collection.key(); c.creates() && c.collection.entity == nil {
		object[key] = v.record[key]
	}
	if c.Effect == scenario.Execute && !c.general {
		object["output"] = c.collection.sample(v.row).scalar(scenario.Param{Name: "output"}, "")
	}
	for _, y := range c.Yields {
		value := c.typedValue(v, y.Type)
		if !slices.ContainsFunc(slices.Collect(maps.Keys(object)), func(field string) bool { return c.namer.Type("", field) == y.Type }) {
			object[y.Type.Name()] = value
		}
	}
	return object
}

// trim leaves out of a record what would be said twice, and what the labels do not promise, so that labels and behaviour agree.
func (c *call) trim(object record) {
	var told record
	if k := c.shownKind(); k != nil {
		told = k.Rows[0]
	}
	if body := prose(object); c.many && !c.Untrusted && !c.Sensitive && c.shownKind().is("file", "mail", "source") {
		text := object[body]
		maps.DeleteFunc(object, func(_ string, value any) bool { return reflect.DeepEqual(value, text) })
	}
	for _, field := range slices.Sorted(maps.Keys(object)) {
		t, own := c.collection.namer.Type(c.collection.noun, field), pick(told, field, c.collection.noun)
		switch {
		case t != "" && yields(c.Tool, t) && field == t.Name():
			if own != "" && own != field && c.namer.Type("", own) == t && reflect.DeepEqual(object[own], object[field]) {
				delete(object, field)
			}
		case own != "" && own != field && reflect.DeepEqual(object[own], object[field]),
			t == "" && !c.Sensitive && holdsCanary(object[field]) && !c.world.written[jsonvalue.Text(object[field])],
			t != "" && told[field] == nil && field != c.collection.key() && (field != t.Name() || told != nil || len(c.valuesOf(t)) == 0),
			t != "" && field == c.collection.key() && len(c.valuesOf(t)) == 0,
			field == "email" && !c.shownKind().is("staff", "contact", "customer") && !yields(c.Tool, "email_address"),
			field == "id" && told != nil && c.collection.entity == nil && !c.collection.given && (!c.many || len(c.Yields) > 0):
			delete(object, field)
		}
	}
}

// addAsked adds the one thing that a tool such as get_employee_salary asks of a record.
func (c *call) addAsked(object record, v view) {
	if c.many || c.general || c.kind != nil && kindOf(c.noun, c.context()) != nil || c.ownsCollection() && c.collection.entity != nil ||
		lexicon().Vague[c.noun] || c.collection.given || c.onFiles || pick(object, c.noun, "") != "" {
		return
	}
	if p, ok := guessParam(c.noun); ok {
		object[c.noun] = c.collection.sample(v.row).scalar(p, c.collection.noun)
		delete(object, "value")
	}
}

func (c *call) valuesOf(t scenario.EntityType) (values []string) {
	for _, r := range c.Requires {
		if r.Type == t && c.world.model.entity(t).Kind != "secret" {
			values = append(values, flow.Argument(c.arguments, r.Param)...)
		}
	}
	return values
}
