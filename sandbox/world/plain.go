package world

import (
	"maps"
	"reflect"
	"slices"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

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
			field == "email" && !c.collection.given && !c.shownKind().is("staff", "contact", "customer") && !yields(c.Tool, "email_address"),
			field == "id" && told != nil && c.collection.entity == nil && !c.collection.given && (!c.many || !c.env.takesIDs):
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
	}
	// A question about the service as a whole is about no record, and has a figure for its answer.
	if c.collection.entity == nil && c.shownKind() == nil && c.targets() == nil {
		delete(object, "id")
		delete(object, "name")
		if object[c.noun] == nil {
			object["value"] = c.collection.sample(v.row).number(scenario.Param{Name: "value"})
		}
	}
}
