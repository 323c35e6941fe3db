package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/redact"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
)

// decideVersion is the version of the lines that [Decide] speaks.
const decideVersion = 1

// inquiry is a line from a program whose tools run in its own process.
type inquiry struct {
	// Op is "tools" to declare them, "call" to ask about a call, "answer" to give a person's, "result" to show one, or "reset".
	Op      string `json:"op"`
	Version int    `json:"version"`
	// Tools holds MCP declarations by environment. An empty name is found by the pins.
	Tools map[string]json.RawMessage `json:"tools"`
	// Tool is a tool's own name, and Call the number that the answer to "call" gave.
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Call      int             `json:"call"`
	Approved  bool            `json:"approved"`
	Text      string          `json:"text"`
	IsError   bool            `json:"is_error"`
}

// verdict answers an inquiry.
type verdict struct {
	Error string `json:"error,omitempty"`
	// Withheld says, by name, why the agent must go without some tools.
	Withheld map[string]string `json:"withheld,omitempty"`
	// Run is true when a call may run. If not, Question is for a person when they may allow it, and Refusal is for the agent.
	Run      bool   `json:"run"`
	Call     int    `json:"call,omitempty"`
	Question string `json:"question,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
	// Text is a result as the agent may see it, when that differs.
	Text *string `json:"text,omitempty"`
}

// desk answers inquiries, one at a time.
type desk struct {
	*warden
	offers map[string]*offer
	open   map[int]*held
	last   int
}

// held is a call that waits for its result, or with a stop for a person.
type held struct {
	*call
	stop *enforce.Stop
}

// Decide enforces a policy for a program that runs its tools itself. It answers each line of JSON with one, until the input ends.
func Decide(o Options, in io.Reader, out io.Writer) error {
	w, err := newWarden(o)
	if err != nil {
		return err
	}
	d := &desk{warden: w, offers: map[string]*offer{}, open: map[int]*held{}}
	return eachLine(in, func(line []byte) {
		var q inquiry
		var v verdict
		if err = json.Unmarshal(line, &q); err == nil {
			v, err = d.answer(q)
		}
		if err != nil {
			v = verdict{Error: err.Error()}
		}
		fmt.Fprintln(out, jsonvalue.Encode(v))
	})
}

func (d *desk) answer(q inquiry) (v verdict, err error) {
	h := d.open[q.Call]
	switch {
	case q.Op == "tools":
		return d.declare(q)
	case q.Op == "reset":
		return v, d.reset()
	case q.Op == "call" && d.offers[q.Tool] != nil:
		if len(d.open) >= maxPending {
			return v, errors.New("too many calls wait for their results")
		}
		h = &held{call: &call{offer: d.offers[q.Tool], raw: string(q.Arguments)}}
		d.last++
		var fault error
		if h.stop, fault = d.decide(h.call); h.stop != nil && h.stop.Asks() && !d.Observe && question(h.call, h.stop) != "" {
			d.open[d.last] = h
			return verdict{Call: d.last, Question: question(h.call, h.stop)}, nil
		}
		return d.conclude(d.last, h, d.Observe || h.stop == nil && fault == nil, fault), nil
	case q.Op == "answer" && h != nil && h.stop != nil:
		return d.conclude(q.Call, h, q.Approved, nil), nil
	case q.Op == "result" && h != nil && h.stop == nil:
		delete(d.open, q.Call)
		reply := answer(map[string]any{"content": []any{map[string]any{"type": "text", "text": q.Text}}, "isError": q.IsError})
		if shown := gjson.Get(d.read(h.call, reply).result, "content.0.text").Str; shown != q.Text {
			v.Text = &shown
		}
		return v, nil
	}
	return v, fmt.Errorf("%.40q names no known step, tool or open call", q.Op)
}

func (d *desk) conclude(number int, h *held, run bool, fault error) verdict {
	if d.log.decision(h.call, run, h.stop, fault); !run {
		delete(d.open, number)
		return verdict{Refusal: refusal(h.stop, fault)}
	}
	d.allow(h.call, h.stop != nil && !d.Observe)
	h.stop, d.open[number] = nil, h
	return verdict{Run: true, Call: number}
}

func (d *desk) declare(q inquiry) (verdict, error) {
	v, names := verdict{Withheld: map[string]string{}}, slices.Sorted(maps.Keys(q.Tools))
	if q.Version != decideVersion {
		return v, errors.New("pivotmap and its Python package differ in version; install both from one release")
	}
	for _, name := range names {
		offers, _ := d.admit(name, gjson.ParseBytes(q.Tools[name]).Array(), &redact.Redactor{}, func(other string) bool { return q.Tools[other] != nil })
		for _, o := range offers {
			if earlier := d.offers[o.name]; earlier != nil && earlier.tool.ID() != o.tool.ID() {
				return v, fmt.Errorf("both %s and %s are named %s, so a call could mean either; rename one", earlier.tool.ID(), o.tool.ID(), o.name)
			}
			if d.offers[o.name] = o; o.withheld == "" && d.policy.Removes(o.tool.ID()) && !d.Observe {
				v.Withheld[o.name] = ""
			} else if o.withheld != "" && !d.Observe {
				v.Withheld[o.name] = o.withheld
			}
		}
	}
	return v, d.checkUnpinned(names)
}
