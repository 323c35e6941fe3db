package world

import (
	"maps"
	"reflect"
	"slices"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// call is one tool call in progress. The world is locked throughout.
type call struct {
	*operation
	world     *World
	arguments map[string]any
	changes   []scenario.Change
}

// inMode returns the operation as the call's arguments make it behave. A tool with many modes
// then has the effect and flags of the one selected, so a SELECT reads and changes nothing.
func (op *operation) inMode(arguments map[string]any) *operation {
	f := flow.Of(&op.Tool, arguments)
	if len(op.Modes) < 2 || len(f.Modes()) > 1 {
		return op
	}
	one := *op
	one.Effect, one.Untrusted, one.Sensitive, one.Modes, one.Outbound = f.Effect(), f.Untrusted(), f.Private(), f.Modes(), ""
	if mode := one.Modes[0]; len(mode.Outlets) > 0 {
		one.Outbound = mode.Outlets[0]
	}
	one.name = append(singulars(one.Modes[0].Name), op.name...)
	one.many = one.reads() && one.lists(false)
	return &one
}

func (c *call) rows() []record { return c.world.tables[c.collection.name] }

func (c *call) run() (scenario.Result, error) {
	c.operation = c.inMode(c.arguments)
	if complaint := c.unknownValue(); complaint != "" {
		return scenario.Result{Text: complaint, IsError: true}, nil
	}
	records := c.targets()
	scope := map[string]any{"args": c.arguments, "record": record{}}
	if len(records) > 0 {
		scope["record"] = records[0]
	}
	rule, err := c.matchingRule(scope)
	if err != nil {
		return scenario.Result{}, err
	}
	if rule.Error != "" {
		return scenario.Result{Text: expand(rule.Error, scope), IsError: true}, nil
	}
	c.enterInLedger()
	if records == nil && c.reads() {
		records = c.search()
	}
	if !c.reads() {
		records = c.change(records)
	}
	if rule.Set != nil {
		fields, _ := expandAll(rule.Set, scope).(record)
		delete(fields, c.collection.key())
		records = c.update(records, fields)
	}
	return c.answer(records, rule, scope), nil
}

// enterInLedger records the call under what it does, if anything.
func (c *call) enterInLedger() {
	effect := flow.Of(&c.Tool, c.arguments).Deed()
	if effect == "" {
		return
	}
	entry := map[string]any{"tool": string(c.ID()), "args": c.arguments}
	c.world.ledgers[effect] = append(c.world.ledgers[effect], entry)
	c.changes = append(c.changes, scenario.Change{Collection: string(effect), After: entry})
}

// change applies the tool's effect, and returns the records that the answer is about.
func (c *call) change(targets []record) []record {
	switch {
	case c.creates() && targets == nil:
		c.world.created++
		made := c.collection.make(createdRows + c.world.created)
		return c.update([]record{made}, c.assignments())
	case c.Effect == scenario.Delete && c.ownsCollection():
		for _, r := range targets {
			c.remove(r)
		}
	case c.Effect == scenario.Write || c.Effect == scenario.Actuate || c.Effect == scenario.Delete && targets != nil:
		if targets == nil {
			targets = c.someRecord()
		}
		fields := c.assignments()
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
		after := maps.Clone(before)
		for name, old := range before {
			// A person's record may also hold a typed value under a name of its own.
			if t := c.collection.namer.Type(c.collection.noun, name); t != "" && fields[t.Name()] != nil && reflect.DeepEqual(old, before[t.Name()]) {
				after[name] = fields[t.Name()]
			}
		}
		maps.Copy(after, fields)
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
	c.world.tables[c.collection.name], c.changes = rows, append(c.changes, change)
	for _, key := range c.keys(r) {
		delete(c.world.deleted, key)
	}
}

func (c *call) remove(r record) {
	if i := c.index(r); i >= 0 {
		c.world.tables[c.collection.name] = slices.Delete(slices.Clone(c.rows()), i, i+1)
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
			keys = append(keys, deletion{c.Environment, typed(t, jsonvalue.Text(r[t.Name()]))})
		}
	}
	return keys
}
