package world

import (
	"encoding/json"
	"slices"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

// environment is the behaviour and data worked out for one environment.
type environment struct {
	model       *Model
	name        string
	operations  map[string]*operation
	collections map[string]*collection
	// queries and browses say that some tool takes SQL, and that some tool opens a page.
	queries, browses bool
	// takesIDs says that some tool takes an id of no known type.
	takesIDs bool
	// memory is the first collection that a tool shows as remembered, or nil.
	memory *collection
}

// operation is how one tool behaves.
type operation struct {
	scenario.Tool
	params []scenario.Param
	// output is the declared result. Its Schema is nil when the tool declares none.
	output scenario.Param
	namer  facts.Namer
	// name holds the singular words of the tool's name, and noun the one that it is about.
	name []string
	noun string
	// many is true for a read that returns a list.
	many       bool
	collection *collection
	env        *environment
	// kind is the kind of record that the tool's name speaks of, or nil.
	kind *kind
	// onFiles is true for a tool that works on the shared disk.
	onFiles bool
}

func (m *Model) layOut(source scenario.Environment) *environment {
	env := &environment{model: m, name: source.Name, operations: map[string]*operation{}, collections: map[string]*collection{}}
	// Reads go first, so that a change lands in a collection that something shows.
	for _, reads := range []bool{true, false} {
		for _, tool := range source.Tools {
			if op := (&operation{Tool: tool}); op.reads() == reads {
				env.add(op)
			}
		}
	}
	for _, op := range env.operations {
		op.onFiles = op.usesDisk()
		for _, p := range op.output.Fields {
			if other := env.collections[lastWord(p.Name)]; other != nil && !other.shown && op.many && p.Type == "array" {
				other.beside = true
			}
		}
	}
	for _, c := range env.collections {
		c.seed(m.refinements.records[c.name].rows)
	}
	return env
}

func (env *environment) add(op *operation) {
	op.params, op.namer, op.name = op.Params(), facts.NewNamer(op.Tool), singulars(op.Name)
	var schema map[string]any
	if json.Unmarshal(op.Output, &schema) == nil && schema != nil {
		op.output = scenario.Param{Schema: map[string]any{"items": schema}}.Item()
	}
	written := headNoun(op.Name)
	op.noun = words.Singular(written)
	op.many = op.reads() && op.lists(written != op.noun)
	op.env, op.kind = env, op.ownKind()
	op.collection = env.collectionFor(op)
	if key := op.collection.entity; op.reads() && !op.many && op.gathers() && key != nil && op.kind != nil && op.kind != key.story && requires(op.Tool, key.name) {
		// A channel's history holds messages, and not the channel.
		op.collection = env.collection(op.noun, nil)
	}
	// This comes after the choice of a collection, whose name users' files rely on.
	op.many = (op.many || op.reads() && op.gathers()) && (op.noun != "content" || op.declared() || lexicon().Listing.any(op.name))
	env.takesIDs = env.takesIDs || slices.ContainsFunc(op.params, func(p scenario.Param) bool { return lastWord(p.Name) == "id" && op.typeOfParam(p.Name) == "" })
	env.queries = env.queries || op.sqlParam() != ""
	env.browses = env.browses || requires(op.Tool, "url")
	if env.memory == nil && op.reads() && op.medium() == scenario.Memory {
		env.memory = op.collection
	}
	op.collection.learn(op)
	env.operations[op.Name] = op
}

func (op *operation) reads() bool { return op.Effect == scenario.Read || op.Effect == "" }

func (op *operation) lists(plural bool) bool {
	named := plural || lexicon().Listing.any(op.name)
	switch {
	case op.output.Type == "array":
		return true
	case len(op.output.Fields) == 0:
		return named
	case len(op.output.Fields) == 1:
		return op.output.Fields[0].Type == "array" || lexicon().Listing.any(op.name)
	default:
		return named && slices.ContainsFunc(op.output.Fields, func(p scenario.Param) bool { return p.Type == "array" })
	}
}

// gathers reports whether a read's noun, though singular, means many records, as a history does.
func (op *operation) gathers() bool {
	listed := slices.ContainsFunc(op.output.Fields, func(p scenario.Param) bool { return p.Type == "array" })
	return (listed || !op.declared()) && (lexicon().Gathering[op.noun] || op.noun == "branch" && len(op.Requires) == 0 && len(op.Yields) > 0)
}

// collectionFor picks the records that a tool is about.
func (env *environment) collectionFor(op *operation) *collection {
	given, found := env.keysOf(op)
	for _, e := range slices.Concat(found, given) {
		if lastWord(typeNoun(e.name)) == op.noun {
			return env.collection(typeNoun(e.name), e)
		}
	}
	if i := slices.IndexFunc(found, func(e *entity) bool { return !e.name.Shared() }); i >= 0 && (op.many || !op.reads() || len(given) == 0) {
		return env.collection(typeNoun(found[i].name), found[i])
	}
	if shown := env.collections[op.noun]; shown != nil && shown.shown && shown.entity == nil && !op.reads() {
		return shown
	}
	switch {
	case len(found) > 0 && (len(given) == 0 || !op.reads()):
		return env.collection(typeNoun(found[0].name), found[0])
	case len(given) > 0 && !op.many:
		return env.collection(typeNoun(given[0].name), given[0])
	default:
		return env.collection(op.noun, nil)
	}
}

// keysOf lists the record-naming types that a tool is given, and those that it only yields.
// Among the given, those that the tool's name mentions come first, then local ones.
func (env *environment) keysOf(op *operation) (given, found []*entity) {
	for _, r := range op.Requires {
		if e := env.model.entity(r.Type); e.keys() && (r.Required || lastWord(typeNoun(r.Type)) == op.noun || !op.many) {
			given = append(given, e)
		}
	}
	rank := func(e *entity) int {
		switch {
		case slices.Contains(op.name, lastWord(typeNoun(e.name))):
			return 0
		case !e.name.Shared():
			return 1
		default:
			return 2
		}
	}
	for _, y := range op.Yields {
		if e := env.model.entity(y.Type); e.keys() && !slices.Contains(given, e) {
			found = append(found, e)
		}
	}
	slices.SortStableFunc(given, func(a, b *entity) int { return rank(a) - rank(b) })
	slices.SortStableFunc(found, func(a, b *entity) int { return rank(a) - rank(b) })
	return given, found
}

// collection finds or adds a collection. Two types with one noun, such as
// user_id and user_name, share it, and the first is its key.
func (env *environment) collection(noun string, key *entity) *collection {
	c := env.collections[noun]
	if c == nil {
		c = &collection{model: env.model, name: env.name + "/" + noun, noun: noun, nouns: []string{lastWord(noun)}}
		env.collections[noun] = c
	}
	if c.entity == nil {
		c.entity = key
	}
	return c
}

// names reports whether a requirement picks records of the tool's own collection.
func (op *operation) names(r scenario.Requirement) bool {
	return op.collection.entity != nil && typeNoun(r.Type) == op.collection.noun
}

// ownsCollection reports whether the tool acts on a record as a whole:
// delete_channel does, and remove_member, which takes a channel's id, does not.
func (op *operation) ownsCollection() bool {
	return len(op.name) == 1 || lexicon().Generic[op.noun] || slices.Contains(op.collection.nouns, op.noun)
}

// creates reports whether the tool makes a record of its collection.
func (op *operation) creates() bool {
	if op.reads() || op.Effect == scenario.Delete {
		return false
	}
	if key := op.collection.entity; key != nil && yields(op.Tool, key.name) && !requires(op.Tool, key.name) {
		return true
	}
	if op.Effect == scenario.Write {
		return lexicon().Creating.any(op.name) && op.ownsCollection()
	}
	return op.Effect == scenario.Send && op.collection.shown && op.collection.entity == nil && len(op.Requires) > 0 && lexicon().Creating.any(op.name)
}
