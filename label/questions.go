package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// What is asked about a tool's result.
const (
	// TopicID asks whether it holds an id that some tool of the environment requires.
	TopicID = "id"
	// TopicValue asks whether it holds a value of a shared type, such as a phone number.
	TopicValue = "value"
	// TopicRecord asks the same of a contact detail, from the kind of record alone. A small
	// toolkit that never takes a phone number may still show one, which TopicValue would deny.
	TopicRecord = "record"
	// TopicAuthored asks whether it holds free text together with who wrote it.
	TopicAuthored = "authored"
)

// Question asks whether a tool's result holds a type. The learned weights answer
// it: each cue adds its weight under each of the topics.
type Question struct {
	// Tool is the tool's index in its environment.
	Tool int
	// Type is an id, a shared type or, for TopicAuthored, empty.
	Type scenario.EntityType
	// Topics starts with one of the Topic constants, and goes on to narrower ones.
	Topics []string
	Cues   []string
}

// Questions returns what labelling asks of the learned weights about an environment
// that Label returned. It is for the program that learns them.
func (l *Labeler) Questions(env scenario.Environment) ([]Question, error) {
	x := l.lexicon
	env.Tools = slices.Clone(env.Tools)
	readings := x.readAll(env)
	for _, r := range readings {
		r.shows = x.shows(r)
	}
	s, err := x.survey(env, readings)
	if err != nil {
		return nil, err
	}
	var all []Question
	for i, r := range readings {
		x.ask(r, s, func(q Question) {
			q.Tool, q.Topics, q.Cues = i, slices.Clone(q.Topics), slices.Clone(q.Cues)
			all = append(all, q)
		})
		if r.shows {
			all = append(all, Question{Tool: i, Topics: []string{TopicAuthored}, Cues: x.recordCues(r)})
		}
	}
	return all, nil
}

// ask visits the questions about the types in a tool's result, except those that
// the tool is given. A question's slices last only until visit returns.
func (x *lexicon) ask(r *reading, s *service, visit func(Question)) {
	if r.tool.Effect == scenario.Delete {
		return
	}
	x.askIDs(r, s, visit)
	if !r.shows {
		return
	}
	record := x.recordCues(r)
	c := slices.Grow(slices.Clone(record), len(record))
	for _, name := range []scenario.EntityType{"bank_account", "email_address", "host", "phone_number", "postal_address"} {
		if r.given(name) {
			continue
		}
		t, topics := x.sharedType(name), []string{TopicValue, string(name)}
		if name != "bank_account" && name != "host" {
			visit(Question{Type: name, Topics: []string{TopicRecord, "record/" + string(name)}, Cues: record})
			topics = append(topics, "contact")
		}
		c = valueCues(c[:len(record)], r, s, t)
		visit(Question{Type: name, Topics: topics, Cues: c})
	}
}

func (x *lexicon) askIDs(r *reading, s *service, visit func(Question)) {
	if len(s.ids) == 0 {
		return
	}
	topics := []string{TopicID, "id/" + r.subject.act, "id/routed"}
	if r.tool.Hints.Path == "" {
		topics[2] = "id/unrouted"
	}
	c := x.toolCues(r, s)
	common := len(c)
	for _, id := range s.candidates(r) {
		if !r.given(id.t) {
			c = x.idCues(c[:common], r, s, id)
			visit(Question{Type: id.t, Topics: topics, Cues: c})
		}
	}
}
