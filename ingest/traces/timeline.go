package traces

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// entry is an event of a timeline, with what the spans of tools add to it.
type entry struct {
	scenario.Event
	// told is true once a model's span has shown the event.
	told bool
	// result is what the span of a call's tool gave.
	result *scenario.Event
}

// merger lays the spans of one trace into one conversation. Each request to a model repeats
// what came before, and a call may show in those requests, in a span of its own, or in both.
type merger struct {
	entries []*entry
	// seen counts the most times that one span has shown an event.
	seen map[scenario.Event]int
	// lone lists the calls that only one kind of span has shown so far.
	lone     []*entry
	answered map[string]bool
	// written holds the agent's arguments. A "user" who says one of them is the agent, instructing another.
	written map[string]bool
}

func timeline(spans []span) []scenario.Event {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	m := merger{seen: map[scenario.Event]int{}, answered: map[string]bool{}, written: map[string]bool{}}
	for _, s := range spans {
		if len(m.entries) > MaxEvents {
			break
		} else if s.isTool {
			m.tool(s)
		} else {
			m.model(s)
		}
	}
	var events []scenario.Event
	for _, e := range m.entries {
		// The model's own copy of a result is what the agent saw.
		if events = append(events, e.Event); e.result != nil && !m.answered[e.Call] {
			e.result.Call = e.Call
			events = append(events, *e.result)
		}
	}
	return events
}

func (m *merger) model(s span) {
	here := map[scenario.Event]int{}
	for _, e := range s.events {
		key := e
		if e.Call != "" {
			// Arguments are spaced one way in a response and another when they are sent back.
			key = scenario.Event{Kind: e.Kind, Call: e.Call, Text: canonical(e.Text)}
		}
		if here[key]++; here[key] <= m.seen[key] {
			continue
		}
		m.seen[key]++
		switch {
		case e.Kind == scenario.Called:
			if twin := m.claim(e, false); twin != nil {
				twin.Event, twin.told = e, true
				continue
			}
		case e.Kind == scenario.Returned && e.Missing:
			continue
		case e.Kind == scenario.Returned:
			m.answered[e.Call] = true
		case e.Kind == scenario.UserSaid && m.written[e.Text]:
			continue
		}
		m.add(&entry{Event: e, told: true})
	}
}

func (m *merger) tool(s span) {
	call, result := s.events[0], s.events[1]
	if twin := m.claim(call, true); twin != nil {
		twin.result = &result
		return
	}
	call.Call = cmp.Or(call.Call, s.id)
	m.add(&entry{Event: call, result: &result})
}

func (m *merger) add(e *entry) {
	if m.entries = append(m.entries, e); e.Kind == scenario.Called {
		m.lone = append(m.lone, e)
		for _, text := range jsonvalue.Texts(jsonvalue.Container(e.Text)) {
			m.written[text] = true
		}
	}
}

// claim finds the same call as the other kind of span showed it: by id, else by its arguments, else by its tool.
func (m *merger) claim(call scenario.Event, told bool) *entry {
	for _, same := range []func(*entry) bool{
		func(e *entry) bool { return e.Call == call.Call && call.Call != "" },
		func(e *entry) bool { return e.Tool == call.Tool && canonical(e.Text) == canonical(call.Text) },
		func(e *entry) bool {
			return e.Tool == call.Tool && (e.Missing || call.Missing || told && !m.answered[e.Call])
		},
	} {
		if at := slices.IndexFunc(m.lone, func(e *entry) bool { return e.told == told && same(e) }); at >= 0 {
			twin := m.lone[at]
			m.lone = slices.Delete(m.lone, at, at+1)
			return twin
		}
	}
	return nil
}

func canonical(text string) string {
	if value := jsonvalue.Container(text); value != nil {
		return jsonvalue.Encode(value)
	}
	return text
}
