package flow

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// MaxMarks bounds a [Memory], to about 40 MB. A word of text takes up to three marks.
const MaxMarks = 1_700_000

// Memory is what a conversation has read, for a guard that stands in its way. Where a [Tracker] keeps each
// result for a verdict to quote, a Memory keeps digests, so a question takes the same time however much was read.
// It needs only calls and results. It is not safe for concurrent use.
type Memory struct {
	marks map[uint64]mark
	// sources are the flows that marks point to, and numbers gives each tool's place among them.
	sources []Flow
	numbers map[scenario.ToolID]uint32
	*Vocabulary
	seed maphash.Seed
	room int
	// Untrusted and Private name the first tool that returned outsiders' text, and private data.
	Untrusted, Private scenario.ToolID
	// Partial is true when private data was read that has left no marks. After outsiders' text, no call can then be cleared.
	Partial bool
}

// mark says which source a digest came from, and for words of an order, which verbs gave that order.
type mark struct{ verbs, source uint32 }

// What a digest stands for. Each is mixed into its key.
const (
	// Words in an order, an address in outsiders' prose, and all that stands between two quotation marks there.
	ordered uint64 = iota + 1
	mentioned
	quoted
	// The whole of an address in that prose.
	verbatim
	// The thing that an order acts on, where the order names no address and where it names one.
	wanted
	wantedElsewhere
	// A stretch of private data.
	confidential
	// The whole of a field; one that a service's own records bear out; and one that the agent used before any outsiders' text.
	inField
	recorded
	earlier
	// A value that the agent used before any text gave it, and one that it first wrote down after reading outsiders' text.
	agentsOwn
	coined
)

// NewMemory returns an empty memory with room for some marks.
func NewMemory(vocabulary *Vocabulary, room int) *Memory {
	return &Memory{marks: map[uint64]mark{}, numbers: map[scenario.ToolID]uint32{}, Vocabulary: vocabulary, seed: maphash.MakeSeed(), room: room}
}

// Clone returns a snapshot.
func (m *Memory) Clone() *Memory {
	c := *m
	c.marks, c.numbers, c.sources = maps.Clone(m.marks), maps.Clone(m.numbers), slices.Clone(m.sources)
	return &c
}

// Full reports whether something was read that the memory had no room for. It can then clear no call.
func (m *Memory) Full() bool { return m.marks == nil }

// Overflow makes the memory full, and frees its marks.
func (m *Memory) Overflow() { m.marks = nil }

func (m *Memory) put(kind, digest uint64, as mark) {
	if len(m.marks) >= m.room {
		m.Overflow()
	}
	if key := mix(kind, digest); m.marks != nil {
		if as.verbs != 0 {
			as.verbs |= m.marks[key].verbs
		}
		m.marks[key] = as
	}
}

func (m *Memory) get(kind, digest uint64) (mark, bool) {
	found, ok := m.marks[mix(kind, digest)]
	return found, ok
}

func (m *Memory) has(kind, digest uint64) bool {
	_, ok := m.get(kind, digest)
	return ok
}

// exact digests a whole value with its punctuation. It clears calls, so it has a secret seed, and only A to Z match in either case.
func (m *Memory) exact(value string) uint64 {
	return maphash.String(m.seed, strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, value))
}

// Trust says how far a result is believed.
type Trust uint8

// The levels of trust.
const (
	// Distrusted text is an outsider's.
	Distrusted Trust = iota
	// Presumed text has a label which says that no outsider writes it. Labels err, so its orders are still noted.
	Presumed
	// Vouched text is free of outsiders' words, as the user has said.
	Vouched
)

// Note records that a call's result has been shown, or is about to be. It takes no time, and [Memory.Read] can follow later.
func (m *Memory) Note(f Flow, trust Trust, private bool) {
	if trust == Distrusted && m.Untrusted == "" {
		m.Untrusted = f.tool.ID()
	}
	if private && m.Private == "" {
		m.Private = f.tool.ID()
	}
}

// Read takes in a result. Its structured content may be a json.RawMessage.
func (m *Memory) Read(f Flow, result scenario.Result, trust Trust) {
	if m.Note(f, trust, f.Private()); m.Full() {
		return
	}
	number, known := m.numbers[f.tool.ID()]
	if !known {
		number = uint32(len(m.sources))
		m.numbers[f.tool.ID()], m.sources = number, append(m.sources, Of(f.tool, nil))
	}
	r := reader{Memory: m, from: mark{source: number}, trust: trust, privacy: f.Privacy(), home: digest(f.tool.Environment), sent: jsonvalue.Texts(f.arguments)}
	// Whoever writes a whole page or file also writes whatever looks like a field in it.
	fields := !result.IsError && (trust != Distrusted || !slices.Contains([]scenario.Medium{scenario.Web, scenario.Files}, f.WayIn()))
	r.document(result.Text, fields, 0)
	raw, isRaw := result.Structured.(json.RawMessage)
	if !isRaw && result.Structured != nil {
		raw = json.RawMessage(jsonvalue.Encode(result.Structured))
	}
	if r.done = result.Text; len(raw) > 0 && string(raw) != result.Text {
		r.value("", gjson.ParseBytes(raw), fields, 0)
	}
}

// Sent takes in the arguments of a call that was let through, with a person's approval or without.
func (m *Memory) Sent(f Flow, byPerson bool) {
	if m.Full() {
		return
	}
	for _, v := range valuesOf(f) {
		if len(v.text) > maxFieldBytes {
			continue
		}
		key := m.exact(v.text)
		if _, given := m.find(ordered, v.tokens, allVerbs); !given && !m.mentions(v.text, v.tokens) {
			m.put(agentsOwn, key, mark{})
			if v.shape == LinkShape {
				m.put(agentsOwn, m.exact(hostOf(v.text)), mark{})
			}
		}
		switch {
		case m.Untrusted == "":
			m.put(earlier, key, mark{})
		case byPerson && v.target:
			// A person allowed this call and no later one, so the target still needs a record.
		case f.Acts() && !m.vouches(f, key):
			// The agent could otherwise file an outsider's address, and then look it up.
			m.put(coined, key, mark{})
		}
	}
}

// vouches reports whether a value is known apart from any text that an outsider wrote.
func (m *Memory) vouches(f Flow, key uint64) bool {
	return m.has(earlier, key) || !m.has(coined, key) && (m.has(recorded, key) || m.has(recorded, mix(key, digest(f.tool.Environment))))
}
