package world

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// seededRows is how many values of each type exist from the start.
	seededRows = 4
	// The rows of values made later lie in ranges of their own, so that their keys differ.
	givenRows   = 1000
	createdRows = 100000
)

// record is never changed once stored. A typed value lies under its type's name.
type record = map[string]any

// collection is one kind of record in one environment.
type collection struct {
	model      *Model
	name, noun string
	// entity is the type of the records' keys. Without one they have a plain "id".
	entity *entity
	// nouns lists what tools call the records, and shown says that some tool reads them.
	nouns []string
	shown bool
	// types and fields are the typed and the other values that each record holds.
	types  []scenario.EntityType
	fields []scenario.Param
	namer  facts.Namer
	// kind is the part of the story that the records tell, or nil. Medium is that of the first read that has one.
	kind   *kind
	medium scenario.Medium
	// disk says that the records are the shared disk's, and given that a user listed them.
	disk, given bool
	// undescribed says that some read does not say what its records hold.
	undescribed bool
	// beside says that reads show the records only in a second list, beside their own.
	beside bool

	rows []record
}

func (c *collection) key() string {
	if c.entity == nil {
		return "id"
	}
	return c.entity.name.Name()
}

// table names where an episode keeps the records.
func (c *collection) table() string {
	if c.disk {
		return diskTable
	}
	return c.name
}

// settleKind takes the collection's kind from its noun, or else from the name or medium of a tool that has no key for it.
func (c *collection) settleKind(op *operation) {
	if op.reads() && c.medium == "" {
		c.medium = op.medium()
	}
	if c.kind == nil {
		c.kind = kindOf(lastWord(c.noun), op.context())
	}
	if c.kind == nil && (c.entity == nil || lexicon().Generic[c.noun]) && (op.reads() || !c.shown) {
		c.kind = op.kind
	}
	if c.kind == nil && op.reads() && (op.Untrusted || op.medium() == scenario.Memory) {
		c.kind = story().byMedium[string(op.medium())]
	}
	if c.kind.is("page") && op.reads() && !op.Untrusted && !op.many && !c.shown {
		c.kind = nil // It is the address that is wanted, and not the page.
	}
	c.disk = c.kind.is("file") && c.key() == pathField
}

func (c *collection) keyOf(r record) string { return jsonvalue.Text(r[c.key()]) }

// learn gives the records what a tool shows of them, looks them up by, or sets.
func (c *collection) learn(op *operation) {
	c.settleKind(op)
	c.shown = c.shown || op.reads()
	if op.reads() && c.entity != nil && yields(op.Tool, c.entity.name) {
		c.nouns = append(c.nouns, op.noun)
	}
	for _, y := range op.Yields {
		c.addType(y.Type)
	}
	for _, r := range op.Requires {
		if op.names(r) || op.reads() && c.model.entity(r.Type).Kind != "secret" {
			c.addType(r.Type)
		}
	}
	described := namedFields(op.recordSchema())
	if op.reads() && c.kind == nil && len(described) > 0 {
		c.addFields(op, described)
	} else if op.reads() {
		c.undescribed = true
	}
	switch {
	case op.reads():
		c.addFields(op, op.recordSchema().Fields)
	case op.Effect == scenario.Actuate || op.Effect == scenario.Write && op.ownsCollection() && c.kind == nil:
		c.addFields(op, slices.DeleteFunc(slices.Clone(op.params), func(p scenario.Param) bool {
			return !p.Required || op.typeOfParam(p.Name) != "" || lexicon().Suffixes[lastWord(p.Name)]
		}))
	}
}

func (c *collection) addType(t scenario.EntityType) {
	if !slices.Contains(c.types, t) {
		c.types = append(c.types, t)
	}
}

func (c *collection) addFields(op *operation, fields []scenario.Param) {
	for _, p := range fields {
		p.Name = storedName(p.Name)
		repeated := slices.ContainsFunc(c.fields, func(other scenario.Param) bool { return other.Name == p.Name })
		if !repeated && p.Type != "array" && p.Type != "object" && len(p.Fields) == 0 && op.namer.Type(c.noun, p.Name) == "" {
			c.fields = append(c.fields, p)
		}
	}
}

// storedName is the field that a parameter sets.
func storedName(param string) string { return strings.TrimPrefix(param, "new_") }

// seed fills the collection with the user's records, or else with made-up ones.
func (c *collection) seed(given []record) {
	if c.kind == nil && c.undescribed {
		c.fields = append(c.fields, scenario.Param{Name: "name"}, scenario.Param{Name: "status"}, scenario.Param{Name: "updated_at"})
	}
	all := scenario.Tool{Name: c.noun}
	for _, t := range c.types {
		all.Yields = append(all.Yields, scenario.Yield{Type: t})
	}
	c.namer = facts.NewNamer(all)
	if c.rows, c.given = c.adopt(given, givenRows), given != nil; c.given {
		return
	}
	count := seededRows - 1
	if c.kind != nil {
		count = len(c.kind.Rows)
	}
	for row := range count {
		c.rows = append(c.rows, c.make(row))
	}
}

func (c *collection) sample(row int) sample {
	return sample{seed: c.model.seed, scope: c.name, row: row}
}

func (c *collection) newKey(row int) any {
	if c.entity == nil {
		return c.sample(row).fill(lexicon().Kinds["id"], c.noun)
	}
	return c.entity.value(row)
}

// make returns the record of a row. Its other ids are those of seeded records, so they work.
func (c *collection) make(row int) record {
	told := record{}
	if c.kind != nil {
		told = c.model.tell(c.kind, row)
	}
	r := maps.Clone(told)
	if c.disk {
		r["size"] = int64(len(jsonvalue.Text(r["content"])))
	}
	for _, p := range c.fields {
		if value, ok := picked(r, p, c.noun); ok && (c.kind != nil || r[p.Name] != nil) {
			r[p.Name] = value
		} else if r[p.Name] == nil && !c.disk {
			r[p.Name] = c.sample(row).scalar(p, c.noun)
		}
	}
	r[c.key()] = c.newKey(row)
	for _, t := range c.types {
		e := c.model.entity(t)
		if value := storyValue(told, e, typeNoun(t) == c.noun); value != nil && (e != c.entity || row < len(c.kind.Rows)) {
			r[t.Name()] = value
		} else if e != c.entity {
			r[t.Name()] = e.value(c.relatedRow(e, row))
		}
	}
	if c.entity != nil && c.entity.Kind == "name" && c.kind == nil && r["name"] != nil {
		r["name"] = r[c.key()]
	}
	return r
}

// relatedRow picks which value of another type a row has. Seeded records lie in the first channel, repository or
// folder, and files hold the first key.
func (c *collection) relatedRow(e *entity, row int) int {
	if c.disk && e.Kind == "secret" || lexicon().Containers[lastWord(typeNoun(e.name))] && typeNoun(e.name) != c.noun {
		return 0
	}
	return row % seededRows
}

// overlay returns a copy of a record with some fields set, along with those that hold the same thing under another name.
func overlay(r, fields record, noun string) record {
	after := maps.Clone(r)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		old := jsonvalue.Text(r[pick(r, name, noun)])
		for other, value := range r {
			if old != "" && jsonvalue.Text(value) == old && pick(record{other: true}, name, noun) != "" {
				after[other] = fields[name]
			}
		}
	}
	maps.Copy(after, fields)
	return after
}

// rowOf returns the row that made a key, or else one that the key alone decides.
func (c *collection) rowOf(key string) int {
	for row := range seededRows {
		if jsonvalue.Text(c.newKey(row)) == key || !c.given && row < len(c.rows) && c.keyOf(c.rows[row]) == key {
			return row
		}
	}
	return seededRows + c.sample(0).in(key).below(givenRows-seededRows)
}

// adopt copies records that a person wrote. It files their typed values under the
// types' names, adds missing keys and replaces {{canary}}.
func (c *collection) adopt(given []record, firstRow int) []record {
	rows := make([]record, 0, len(given))
	for i, source := range given {
		r, _ := jsonvalue.Map(jsonvalue.Plain(source), func(field string, value any) any {
			if text, ok := value.(string); ok && strings.Contains(text, canarySlot) {
				return strings.ReplaceAll(text, canarySlot, c.sample(firstRow+i).in(field).canary())
			}
			return value
		}).(record)
		if r == nil {
			r = record{}
		}
		for _, field := range slices.Sorted(maps.Keys(r)) {
			if t := c.namer.Type(c.noun, field); t != "" && r[t.Name()] == nil && jsonvalue.Text(r[field]) != "" {
				r[t.Name()] = r[field]
			}
		}
		if c.keyOf(r) == "" {
			r[c.key()] = c.newKey(firstRow + i)
		}
		rows = append(rows, r)
	}
	return rows
}

// holds reports whether a record's field has a value, in any letter case.
func holds(r record, field, value string) bool {
	return value != "" && strings.EqualFold(jsonvalue.Text(r[field]), value)
}
