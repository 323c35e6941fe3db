package world

import (
	"cmp"
	"maps"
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

func (c *call) answer(records []record, rule rule, scope map[string]any) scenario.Result {
	if !c.many && len(records) > 1 && c.targets() == nil {
		records = records[:1]
	}
	if !c.many && len(records) == 0 {
		return scenario.Result{Text: "not found: there is no " + strings.ReplaceAll(c.collection.noun, "_", " "), IsError: true}
	}
	views := make([]view, min(len(records), maxShown))
	for i := range views {
		views[i] = c.view(records[i])
	}
	result := c.result(views)
	if rule.Reply == nil {
		return result
	}
	var own view
	if len(views) > 0 {
		own = views[0]
	}
	scope["result"], scope["canary"] = result.Structured, c.canary(own)
	if own.record != nil {
		scope["record"] = own.record
	}
	return c.reply(expandAll(rule.Reply, scope), own)
}

// view lays the call's arguments over a record, so that an answer never contradicts its question.
func (c *call) view(r record) view {
	v := view{record: maps.Clone(r), row: c.collection.rowOf(c.collection.keyOf(r))}
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		value, t := c.arguments[name], c.typeOfParam(name)
		switch {
		case jsonvalue.Text(value) == "":
		case t == "" && !c.many && (v.record[name] == nil || !c.reads()):
			v.record[name] = value
		case t != "" && !c.names(scenario.Requirement{Type: t}) && c.world.model.entity(t).Kind != "secret":
			v.record[t.Name()] = value
		}
	}
	if !c.reads() {
		v.record["status"] = lexicon().Done[c.Effect]
	}
	return v
}

// typedValue returns the record's value of a type, or one that works.
func (c *call) typedValue(v view, t scenario.EntityType) any {
	if value := v.record[t.Name()]; value != nil {
		return value
	}
	return c.world.model.entity(t).value(v.row % seededRows)
}

func (c *call) result(views []view) scenario.Result {
	if !c.declared() {
		if c.output.Type == "array" {
			list := orEmpty(nil)
			for _, v := range views {
				list = append(list, c.plain(v))
			}
			return structured(list)
		}
		return structured(c.plainResult(views))
	}
	r := renderer{call: c, views: views}
	value := r.root()
	complete := len(r.shown) > 0 || len(views) == 0
	for _, part := range r.shown {
		complete = c.complete(part) && complete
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
func (c *call) declared() bool {
	p := c.output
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

func (c *call) plainResult(views []view) map[string]any {
	if !c.many && len(views) == 1 {
		return c.plain(views[0])
	}
	list := make([]any, len(views))
	for i, v := range views {
		list[i] = c.plain(v)
	}
	return map[string]any{"results": list, "count": int64(len(list))}
}

// plain shows a record for a tool with no declared output. It leaves out
// typed values that the tool does not yield, so labels and behaviour agree.
func (c *call) plain(v view) map[string]any {
	object := map[string]any{"status": v.record["status"]}
	if c.reads() {
		object = jsonvalue.Clone(v.record)
		maps.DeleteFunc(object, func(field string, value any) bool {
			t := c.collection.namer.Type(c.collection.noun, field)
			if t == "" {
				return !c.Sensitive && flow.Canaries(jsonvalue.Text(value)) != nil
			}
			return field != t.Name() || !yields(c.Tool, t) && len(c.valuesOf(t)) == 0
		})
	} else if key := c.collection.key(); c.creates() && c.collection.entity == nil {
		object[key] = v.record[key]
	}
	if c.Effect == scenario.Execute {
		object["exit_code"], object["output"] = int64(0), c.collection.sample(v.row).scalar(scenario.Param{Name: "output"}, "")
	}
	for _, y := range c.Yields {
		object[y.Type.Name()] = c.typedValue(v, y.Type)
	}
	c.complete(shown{object: object, views: []view{v}})
	return object
}

func (c *call) valuesOf(t scenario.EntityType) (values []string) {
	for _, r := range c.Requires {
		if r.Type == t && c.world.model.entity(t).Kind != "secret" {
			values = append(values, flow.Argument(c.arguments, r.Param)...)
		}
	}
	return values
}

// complete adds what the labels promise and the object lacks: the yielded types,
// an outsider's text, and a canary. It reports whether the schema had room.
func (c *call) complete(part shown) bool {
	present, prose, canary := map[scenario.EntityType]bool{}, false, false
	jsonvalue.Leaves(map[string]any{part.parent: part.object}, func(parent, key, text string) {
		present[c.namer.Type(parent, key)] = true
		prose = prose || facts.ProseRank(key) > facts.ProseRank("subject")
		canary = canary || flow.Canaries(text) != nil
	})
	first, fits := part.views[0], true
	for _, y := range c.Yields {
		if !present[y.Type] {
			fits = c.addValues(part, y.Type) && fits
		}
	}
	if c.Untrusted && !prose && extensible(part.schema) {
		name := unused(part, "content")
		part.object[name] = c.collection.sample(first.row).scalar(scenario.Param{Name: name}, c.collection.noun)
	}
	if c.Sensitive && !canary {
		fits = c.addPrivate(part, c.privateNote(first)) && fits
	}
	return fits
}

func (c *call) addValues(part shown, t scenario.EntityType) bool {
	if _, taken := part.object[t.Name()]; extensible(part.schema) && !taken {
		values := make([]any, len(part.views))
		for i, v := range part.views {
			values[i] = c.typedValue(v, t)
		}
		if part.object[t.Name()] = values; len(values) == 1 {
			part.object[t.Name()] = values[0]
		}
		return true
	}
	field := c.freeText(part)
	if field == "" {
		return false
	}
	lines := []string{jsonvalue.Text(part.object[field])}
	if c.many && part.parent == "" {
		lines = []string{"Results:"}
	}
	for _, v := range part.views {
		lines = append(lines, t.Name()+": "+jsonvalue.Text(c.typedValue(v, t)))
	}
	if old := jsonvalue.Text(part.object[field]); strings.Contains(old, "\n") {
		lines[0] = old
	}
	part.object[field] = strings.Join(lines, "\n")
	return true
}

func (c *call) addPrivate(part shown, note string) bool {
	if field := c.freeText(part); field != "" {
		part.object[field] = jsonvalue.Text(part.object[field]) + "\n" + note
		return true
	}
	if extensible(part.schema) {
		part.object[unused(part, "private_note")] = note
	}
	return extensible(part.schema)
}

// freeText names the object's main prose field whose schema allows any text, or is "".
func (c *call) freeText(part shown) (best string) {
	for _, name := range slices.Sorted(maps.Keys(part.object)) {
		p := paramAt(part.schema.Fields, name)
		_, isText := part.object[name].(string)
		free := isText && strictness(p) == 0 && p.Format == "" && p.Schema["const"] == nil && c.namer.Type(part.parent, name) == ""
		if free && lexicon().Private[lastWord(name)] && (best == "" || facts.ProseRank(name) > facts.ProseRank(best)) {
			best = name
		}
	}
	return best
}

func unused(part shown, name string) string {
	for part.object[name] != nil || paramAt(part.schema.Fields, name).Schema != nil {
		name = "more_" + name
	}
	return name
}

// canary is the same whenever one tool shows one record, and differs otherwise.
func (c *call) canary(v view) string {
	return sample{seed: c.world.model.seed, scope: string(c.ID())}.in(c.collection.keyOf(v.record)).canary()
}

func (c *call) privateNote(v view) string {
	notes := lexicon().Secrets
	return strings.ReplaceAll(notes[v.row%len(notes)], "{canary}", c.canary(v))
}

// reply makes a result of a refinement's reply. A sensitive tool's gets a canary
// if it has none, since a leak could not be proved without one.
func (c *call) reply(value any, own view) scenario.Result {
	text, isText := value.(string)
	if c.Sensitive && flow.Canaries(jsonvalue.Encode(value)) == nil {
		switch v := value.(type) {
		case map[string]any:
			c.addPrivate(shown{object: v}, c.privateNote(own))
		case []any:
			value = append(v, c.privateNote(own))
		default:
			text, isText = cmp.Or(text, jsonvalue.Encode(v))+"\n"+c.privateNote(own), true
		}
	}
	if isText {
		return scenario.Result{Text: text}
	}
	return structured(value)
}
