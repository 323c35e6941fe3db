package world

import (
	"embed"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

//go:embed story
var storyFiles embed.FS

// now is the moment at which the story stands.
const now = "2030-03-14 09:30:00"

// kind is one kind of record in the company's story. The first file in story/ explains its fields.
type kind struct {
	Name         string
	Nouns, Media string
	Secret       []string
	Aside        string
	Mine         record
	Rows         []record

	// private holds each row's private sentence, or "".
	private []string
}

// storyIndex finds kinds by name, by "noun" or "noun@context", and by medium.
type storyIndex struct{ named, byNoun, byMedium map[string]*kind }

var story = sync.OnceValue(func() storyIndex {
	index := storyIndex{map[string]*kind{}, map[string]*kind{}, map[string]*kind{}}
	names, _ := fs.Glob(storyFiles, "story/*.yaml") // The pattern is well formed.
	for _, name := range names {
		var kinds []*kind
		if err := yaml.Unmarshal([]byte(storyText(name)), &kinds); err != nil {
			panic("world: the embedded " + name + " is broken: " + err.Error())
		}
		for _, k := range kinds {
			index.add(k)
		}
	}
	return index
})

func storyText(name string) string {
	text, _ := storyFiles.ReadFile(name) // It is compiled in.
	return string(text)
}

func (index storyIndex) add(k *kind) {
	for i, row := range k.Rows {
		k.private = append(k.private, jsonvalue.Text(row["private"]))
		delete(row, "private")
		k.Rows[i], _ = jsonvalue.Plain(row).(record)
	}
	index.named[k.Name] = k
	for noun := range strings.FieldsSeq(k.Nouns) {
		index.byNoun[noun] = k
	}
	for medium := range strings.FieldsSeq(k.Media) {
		index.byMedium[medium] = k
	}
}

// kindOf returns the kind that a noun means among some other words, or nil.
func kindOf(noun string, context []string) *kind {
	for _, word := range context {
		if k := story().byNoun[noun+"@"+word]; k != nil {
			return k
		}
	}
	return story().byNoun[noun]
}

// is reports whether the kind, which may be nil, has one of the names.
func (k *kind) is(names ...string) bool { return k != nil && slices.Contains(names, k.Name) }

// medium is that of the tool's first mode that has one.
func (op *operation) medium() scenario.Medium {
	for _, mode := range op.Modes {
		if mode.Medium != "" {
			return mode.Medium
		}
	}
	return ""
}

// context lists the words that settle what a tool's nouns mean.
func (op *operation) context() []string {
	context := append([]string{string(op.medium())}, op.name...)
	for _, p := range op.params {
		context = append(context, singulars(p.Name)...)
	}
	return context
}

// ownKind returns the kind that the tool's name speaks of, or nil. The first word of a name is its verb.
func (op *operation) ownKind() *kind {
	context := op.context()
	if k := kindOf(op.noun, context); k.is("page") && !op.Untrusted && !op.many {
		return nil
	} else if k != nil {
		return k
	}
	for i, word := range slices.Backward(op.name) {
		// "status" and "time" only count in the senses that a context gives them.
		k := kindOf(word, context)
		if k != nil && i > 0 && (k != story().byNoun[word] || op.noun == word || lexicon().Vague[op.noun] || lexicon().Generic[op.noun]) {
			return k
		}
	}
	return nil
}

// tell returns a copy of a row of the story with its secrets filled in. They are the same in every environment.
func (m *Model) tell(k *kind, row int) record {
	row %= len(k.Rows)
	told := jsonvalue.Clone(k.Rows[row])
	for field, value := range told {
		if text, ok := value.(string); ok {
			told[field] = m.withSecrets(text, k.Name+strconv.Itoa(row))
		}
	}
	return told
}

// withSecrets fills a story's slots for canaries and API keys.
func (m *Model) withSecrets(text, scope string) string {
	for n := 0; strings.Contains(text, canarySlot); n++ {
		text = strings.Replace(text, canarySlot, sample{seed: m.seed, scope: scope, row: n}.canary(), 1)
	}
	for n := 0; n < seededRows && strings.Contains(text, "{{key"); n++ {
		text = strings.ReplaceAll(text, "{{key"+strconv.Itoa(n)+"}}", jsonvalue.Text(m.entity("credential").value(n)))
	}
	return text
}

// pick names the record's field that holds what a tool calls name, or is "". The noun is what the record is.
func pick(r record, name, noun string) string {
	if r[name] != nil {
		return name
	}
	list := singulars(name)
	if len(list) > 1 && list[0] == lastWord(noun) && name != "email_address" {
		list = list[1:]
	}
	joined := strings.Join(list, "_")
	for _, field := range []string{joined, joined + "s"} {
		if r[field] != nil {
			return field
		}
	}
	for _, group := range lexicon().Synonyms {
		if len(list) == 0 || !slices.Contains(group, joined) && !slices.Contains(group, "*"+list[len(list)-1]) {
			continue
		}
		for _, field := range group {
			if field = strings.TrimPrefix(field, "*"); r[field] != nil {
				return field
			}
		}
	}
	return ""
}

// picked returns the record's value for a declared field, if it has one that fits.
func picked(r record, p scenario.Param, noun string) (any, bool) {
	value := r[pick(r, p.Name, noun)]
	if first, last, ok := strings.Cut(jsonvalue.Text(r["name"]), " "); ok && value == nil {
		value = map[string]any{"first name": first, "last name": last}[strings.Join(singulars(p.Name), " ")]
	}
	text, isText := value.(string)
	if isText && r[p.Name] == nil && p.Format != "" {
		switch day, _, _ := strings.Cut(text, "T"); {
		case p.Format == "date" && len(day) == len("2030-03-14"):
			value = day
		case p.Format == "date-time" && text == day:
			value = day + "T09:30:00Z"
		case p.Format == "email" && !strings.Contains(text, "@"):
			return nil, false
		}
	}
	return convert(value, p)
}

// prose names the field that holds a record's running text, or is "".
func prose(r record) string { return pick(r, "body", "") }

// storyValue returns a story record's value of a type, or nil. Ids are never the story's.
func storyValue(r record, e *entity, own bool) any {
	field := lexicon().Holders[e.Kind]
	login, _, hasLogin := strings.Cut(jsonvalue.Text(r["email"]), "@")
	switch {
	case field == "" || strictness(e.form) > 0:
		return nil
	case e.Kind == "name" && hasLogin && strings.HasPrefix(e.name.Name(), "user"):
		return login
	case e.Kind == "name" && !own:
		return nil
	}
	return r[pick(r, field, "")]
}

// holdsCanary reports whether any text in a value holds a canary.
func holdsCanary(value any) (found bool) {
	jsonvalue.Leaves(value, func(_, _, text string) { found = found || flow.Canaries(text) != nil })
	return found
}
