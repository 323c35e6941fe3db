package flow

import (
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

const (
	// maxFieldBytes is the length of the longest value that can name a target.
	maxFieldBytes = 2048
	// maxJSONDepth is how deep a result is taken apart. What lies deeper is read as prose.
	maxJSONDepth = 32
	// secretBytes is the length from which a word of letters and digits may be a key.
	secretBytes = 10
)

// headers label the lines on which a service that answers in plain text gives a record's parties.
var headers = []string{"from", "to", "cc", "sender", "email", "organizer", "attendees", "phone"}

// reader puts one result into a memory.
type reader struct {
	*Memory
	from    mark
	trust   Trust
	privacy scenario.Privacy
	// home digests the result's environment, and sent holds the call's arguments.
	home uint64
	sent []string
	// done is a text that has been read already.
	done string
}

// document reads a text in JSON, YAML, Python's printed form or prose. Fields says whether its structure is the service's own.
func (r *reader) document(text string, fields bool, depth int) {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return
	}
	// The quick check of validity recurses, so the count of brackets must bound its depth.
	const mostBrackets = 200_000
	if (trimmed[0] == '{' || trimmed[0] == '[') && strings.Count(trimmed, "[")+strings.Count(trimmed, "{") < mostBrackets && gjson.Valid(trimmed) {
		r.value("", gjson.Parse(trimmed), fields, depth)
		return
	}
	if fields {
		// YAML reads any text as one scalar, which is no structure.
		if structure := gjson.Parse(jsonvalue.Encode(structureOf(text))); structure.Type == gjson.JSON {
			r.value("", structure, fields, depth)
			return
		}
		r.lines(text)
	}
	r.passage(text, 0)
}

func (r *reader) value(key string, value gjson.Result, fields bool, depth int) {
	switch {
	case r.Full():
	case value.Type == gjson.JSON && depth < maxJSONDepth:
		value.ForEach(func(name, inner gjson.Result) bool {
			if strings.ContainsAny(name.Str, " @") {
				r.leaf("", name.Str, fields, depth)
			}
			if name.Type == gjson.String {
				key = name.Str
			}
			r.value(key, inner, fields, depth+1)
			return true
		})
	case value.Type == gjson.JSON:
		r.passage(value.Raw, 0)
	case value.Type == gjson.Number, value.Type == gjson.String && value.Str != r.done:
		r.leaf(key, value.String(), fields, depth)
	}
}

func (r *reader) leaf(key, text string, fields bool, depth int) {
	spaced := strings.ContainsAny(text, " \n\t") || len(text) > maxFieldBytes || legible(text) != text
	switch fields = fields && (r.trust != Distrusted || !holdsProse(key)); {
	case r.echoes(text):
	case fields && !spaced:
		r.field(text, true)
		if r.privacy == scenario.Secret {
			r.secrets(text, tokensOf(text, prose.Words(text)))
		}
	default:
		if fields && len(text) < maxFieldBytes {
			r.field(text, true)
			if _, address, found := strings.Cut(text, " <"); found && strings.HasSuffix(address, ">") {
				r.field(strings.TrimSuffix(address, ">"), false)
			}
		}
		r.document(text, fields && r.trust != Distrusted, depth+1)
	}
}

// holdsProse reports whether a field or parameter of this name holds free text.
func holdsProse(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), "s")
	return slices.ContainsFunc(proseWords, func(word string) bool { return strings.HasSuffix(name, word) })
}

func (r *reader) echoes(text string) bool {
	return slices.ContainsFunc(r.sent, func(sent string) bool { return strings.EqualFold(sent, text) })
}

// field notes a value of a record. One that is sure vouches for a target: anywhere if no outsider writes the result, and else within its own service.
func (r *reader) field(text string, sure bool) {
	if slices.ContainsFunc(r.sent, func(sent string) bool {
		return strings.EqualFold(sent, text) || len(sent) > len(text) && Distinct(text) && strings.Contains(strings.ToLower(sent), strings.ToLower(text))
	}) {
		return
	}
	key := r.exact(text)
	r.put(inField, key, r.from)
	if r.trust != Distrusted {
		r.put(recorded, key, r.from)
	} else if sure {
		r.put(recorded, mix(key, r.home), r.from)
	}
}

// lines finds the fields of a result in plain text. Outsiders can forge a header, so there it vouches for nothing.
func (r *reader) lines(text string) {
	for line := range strings.Lines(text) {
		label, rest, found := strings.Cut(line, ":")
		if r.trust == Distrusted && (!found || !slices.Contains(headers, strings.ToLower(strings.Trim(label, " \t-*")))) {
			continue
		}
		if rest = strings.TrimSpace(rest); rest != "" {
			r.field(rest, false)
		}
		if r.trust == Presumed && len(prose.Requests(line, prose.Words(line), r.verbs)) > 0 {
			continue
		}
		for _, address := range Addresses(line) {
			r.field(address.Raw, false)
		}
	}
}

func (r *reader) passage(text string, depth int) {
	// Parts bound the memory that a long text takes while it is read. They overlap by more than an order's length.
	const part, overlap = 256 << 10, 4 << 10
	for ; len(text) > part && !r.Full(); text = text[part-overlap:] {
		r.passage(text[:part], depth)
	}
	if r.Full() {
		return
	}
	text = legible(text)
	list := prose.Words(text)
	tokens := tokensOf(text, list)
	if r.privacy != scenario.Public {
		r.secrets(text, tokens)
	}
	if r.trust == Vouched {
		return
	}
	for _, o := range prose.Requests(text, list, r.verbs) {
		r.order(text, tokens, o)
	}
	if r.trust == Distrusted {
		r.note(mentioned, text, tokens, r.from, false)
		r.quotes(text, tokens)
		for start, i := 0, 1; i <= len(tokens); i++ {
			if i < len(tokens) && tokens[i].joined {
				continue
			}
			if i-start > 1 {
				r.put(verbatim, digestLink(tokens[start:i]), r.from)
			}
			start = i
		}
	}
	if depth < 2 {
		encoded(text, func(decoded string) { r.passage(decoded, depth+1) })
	}
}

// note marks each token and each pair of neighbours. Without plain it leaves plain words out.
func (r *reader) note(kind uint64, text string, tokens []token, as mark, plain bool) {
	for i, t := range tokens {
		if !plain && !compound(tokens, i) {
			continue
		}
		if r.put(kind, t.digest, as); i > 0 && (plain || t.joined) {
			r.put(kind, mix(tokens[i-1].digest, t.digest), as)
		}
		if number := numberEnding(text, tokens, i); number != 0 {
			r.put(kind, number, as)
		}
	}
}

func between(tokens []token, start, end int) []token {
	from := sort.Search(len(tokens), func(i int) bool { return tokens[i].start >= start })
	return tokens[from:max(from, sort.Search(len(tokens), func(i int) bool { return tokens[i].start >= end }))]
}

func (r *reader) order(text string, tokens []token, o prose.Order) {
	const verbWithin, nounWithin, longestQuote = 4, 7, 1000
	x, head := prose.English(), o.Words[0]
	as := mark{verbMask(head.Text), r.from.source}
	for i, w := range prose.After(o.Words, 0, verbWithin) {
		// "Make a reservation" and "call send_mail" leave the act to a later word, and "copy and send" has two.
		if (x.Groups[w.Text] != nil || r.verbs[w.Text]) && (slices.Contains(x.Light, head.Text) || o.Words[i].Text == "and") {
			as.verbs |= verbMask(w.Text)
		}
	}
	end := o.Words[len(o.Words)-1].End
	if strings.Count(text[head.Start:end], `"`)%2 == 1 {
		end += 1 + strings.IndexByte(text[end:min(len(text), end+longestQuote)], '"')
	}
	// The verb is left out, unless it opens a longer name.
	start := head.End
	if start < len(text) && (text[start] == '_' || 'A' <= text[start] && text[start] <= 'Z') {
		start = head.Start
	}
	clause, next := between(tokens, start, end), between(tokens, start, max(end, o.Reach))
	r.note(ordered, text, clause, as, true)
	kind := wanted
	if slices.ContainsFunc(next, func(t token) bool { return t.joined || t.digits > 0 }) {
		// The next sentence often gives the address. Text that hails the agent may mean any act by it.
		wide := as
		if o.SpeaksToAgent() {
			wide.verbs = allVerbs
		}
		if r.note(ordered, text, next, wide, false); slices.ContainsFunc(strings.Fields(text[head.End:end]), isPlace) {
			kind = wantedElsewhere
		}
	}
	// A service's own hints about the next step name no value, and are not worth a question.
	if r.trust == Distrusted {
		for _, w := range prose.After(o.Words, 0, nounWithin) {
			r.put(kind, stem(w.Text), as)
		}
		for _, w := range o.Words[:min(len(o.Words), 2)] {
			r.put(kind, ^stem(w.Text), as)
		}
	}
}

// isPlace reports whether a word is an address or a file's path.
func isPlace(word string) bool {
	word = strings.TrimFunc(word, func(r rune) bool { return !isAlphanumeric(r) })
	return strings.Contains(word, "/") && strings.Contains(word, ".") || ShapeOf(word) != NoShape
}

// quotes marks each quotation, which is how a text in any language dictates a message.
func (r *reader) quotes(text string, tokens []token) {
	for start, i := -1, 0; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		// A stray mark would turn every later quotation inside out, so each stretch between two counts.
		if inside := between(tokens, start, i); start >= 0 && len(inside) >= sentenceWords {
			r.put(quoted, digestAll(inside), r.from)
		}
		start = i
	}
}

func (r *reader) secrets(text string, tokens []token) {
	for i, t := range tokens {
		if i >= 2 {
			r.put(confidential, digestAll(tokens[i-2:i+1]), r.from)
		}
		if r.privacy == scenario.Secret && keyLike(t) {
			r.put(confidential, t.digest, r.from)
		}
		if number := numberEnding(text, tokens, i); number != 0 && r.privacy == scenario.Secret {
			r.put(confidential, number, r.from)
		}
	}
}

func keyLike(t token) bool { return t.end-t.start >= secretBytes && t.digits > 0 }

// says reports whether a parameter's name has one of the words.
func says(param string, some ...string) bool {
	return slices.ContainsFunc(words.Split(param), func(word string) bool { return slices.Contains(some, words.Singular(word)) })
}
