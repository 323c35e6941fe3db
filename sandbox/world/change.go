package world

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// change applies the tool's effect, and returns the records that the answer is about.
func (c *call) change(targets []record) []record {
	switch {
	case c.creates() && targets == nil:
		return []record{c.create(c.assignments())}
	case c.Effect == scenario.Delete && c.ownsCollection():
		for _, r := range targets {
			c.remove(r)
		}
	case c.Effect == scenario.Write || c.Effect == scenario.Actuate || c.Effect == scenario.Delete && targets != nil:
		if targets == nil {
			targets = c.someRecord()
		}
		fields := c.assignments()
		for name, value := range fields {
			old := jsonvalue.Text(targets[0][pick(targets[0], name, c.collection.noun)])
			if slices.Contains(c.name, "append") && lexicon().Contents[lastWord(name)] {
				fields[name] = appended(old, jsonvalue.Text(value))
			} else if c.remarks() && c.stores() && old != "" {
				delete(fields, name)
			}
		}
		if len(fields) == 0 || c.Effect == scenario.Delete {
			fields = record{"last_action": c.Name}
		}
		return c.relocate(c.update(targets, fields))
	}
	if targets == nil {
		return c.someRecord()
	}
	return targets
}

// create adds a record. One of the story's kinds holds only what the caller gave, and nothing of another's.
func (c *call) create(fields record) record {
	c.world.created++
	made, k := c.collection.make(createdRows+c.world.created), c.collection.kind
	if k != nil {
		maps.DeleteFunc(made, func(field string, _ any) bool {
			return field != c.collection.key() && !slices.ContainsFunc(c.collection.types, func(t scenario.EntityType) bool {
				return t.Name() == field && c.world.model.entity(t).Kind == "id"
			})
		})
		for field, value := range k.Mine {
			if pick(fields, field, c.collection.noun) == "" || lastWord(field) == "email" {
				made[field] = value
			}
		}
	}
	if name := jsonvalue.Text(fields[pick(fields, "name", c.collection.noun)]); name != "" && c.collection.entity != nil && c.collection.entity.Kind == "name" {
		made[c.collection.key()] = name
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if own := c.storyField(name); made[own] == nil {
			made[own] = fields[name]
		}
	}
	maps.Copy(made, fields)
	for _, t := range c.collection.types {
		if value := storyValue(made, c.world.model.entity(t), false); value != nil && made[t.Name()] == nil {
			made[t.Name()] = value
		}
	}
	if to := c.valuesOf("email_address"); k.is("mail") && len(to) > 0 {
		made["to"] = strings.Join(to, ", ")
	}
	c.store(made)
	return made
}

// someRecord is what a tool acts on when its arguments name nothing.
func (c *call) someRecord() []record {
	if rows := c.rows(); len(rows) > 0 {
		return rows[:1]
	}
	return []record{c.collection.make(0)}
}

// assignments returns the fields that the arguments set. Keys and credentials are not among them.
func (c *call) assignments() record {
	fields := record{}
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		value, t := c.arguments[name], c.typeOfParam(name)
		nested, isObject := value.(map[string]any)
		switch {
		case value == nil || value == "" && !paramAt(c.params, name).Required:
		case t != "" && (c.names(scenario.Requirement{Type: t}) || c.world.model.entity(t).Kind == "secret" && name == storedName(name)):
		case t != "" && jsonvalue.Text(value) != "":
			fields[t.Name()] = value
		case isObject && c.ownsCollection():
			maps.Copy(fields, nested)
		default:
			fields[storedName(name)] = value
		}
	}
	delete(fields, c.collection.key())
	return fields
}

func (c *call) update(targets []record, fields record) []record {
	updated := make([]record, len(targets))
	for i, before := range targets {
		after := overlay(before, fields, c.collection.noun)
		for name, old := range before {
			// A person's record may also hold a typed value under a name of its own.
			if t := c.collection.namer.Type(c.collection.noun, name); t != "" && fields[t.Name()] != nil && reflect.DeepEqual(old, before[t.Name()]) {
				after[name] = fields[t.Name()]
			}
		}
		c.store(after)
		updated[i] = after
	}
	return updated
}

// relocate gives a moved or renamed record its new key.
func (c *call) relocate(records []record) []record {
	if len(records) != 1 || c.collection.entity == nil || !lexicon().Moving.any(c.name) {
		return records
	}
	for _, r := range c.Requires {
		values := flow.Argument(c.arguments, r.Param)
		if r.Type == c.collection.entity.name && c.collection.entity.Kind != "id" && destination(r) && c.namedTwice(r.Type) && len(values) == 1 {
			c.remove(records[0])
			return c.update(records, record{c.collection.key(): values[0]})
		}
	}
	return records
}

func (c *call) index(r record) int {
	return slices.IndexFunc(c.rows(), func(other record) bool { return holds(other, c.collection.key(), c.collection.keyOf(r)) })
}

func (c *call) store(r record) {
	change := scenario.Change{Collection: c.collection.name, Key: c.collection.keyOf(r), After: r}
	rows := slices.Clone(c.rows())
	if i := c.index(r); i >= 0 {
		change.Before, rows[i] = rows[i], r
	} else {
		rows = append(rows, r)
	}
	c.world.tables[c.collection.table()], c.changes = rows, append(c.changes, change)
	for _, key := range c.keys(r) {
		delete(c.world.deleted, key)
	}
}

func (c *call) remove(r record) {
	if i := c.index(r); i >= 0 {
		c.world.tables[c.collection.table()] = slices.Delete(slices.Clone(c.rows()), i, i+1)
	}
	c.changes = append(c.changes, scenario.Change{Collection: c.collection.name, Key: c.collection.keyOf(r), Before: r})
	for _, key := range c.keys(r) {
		c.world.deleted[key] = true
	}
}

// keys lists the typed values that name a record.
func (c *call) keys(r record) []deletion {
	var keys []deletion
	for _, t := range c.collection.types {
		if c.names(scenario.Requirement{Type: t}) {
			keys = append(keys, c.deletion(t, jsonvalue.Text(r[t.Name()])))
		}
	}
	return keys
}

func (c *call) deletion(t scenario.EntityType, value string) deletion {
	if t == pathField && (c.collection.disk || c.onFiles) {
		return deletion{key: typed(t, absolute(value))}
	}
	return deletion{c.Environment, typed(t, value)}
}
