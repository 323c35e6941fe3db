package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/process"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
)

// inquiry is one request of an agent to its model. It is safe for concurrent use.
type inquiry struct {
	path string
	// offered names the request's tools. A request with none is a side job, such as making a title.
	offered []string

	mu     sync.Mutex
	header http.Header
	body   []byte
	read   bool
	result answered
}

// answered is how a model answered one request. Its status is 0 if the agent did not wait for that.
type answered struct {
	status int
	llm.Response
	err error
}

func newInquiry(path string, request []byte) *inquiry {
	x := &inquiry{path: path, result: answered{err: llm.ErrUnfinished}}
	for _, names := range []string{"tools.#.name", "tools.#.function.name", "tools.#.tools.#.name", "tools.#.functionDeclarations.#.name"} {
		for _, found := range gjson.GetBytes(request, names).Array() {
			for _, name := range found.Array() {
				x.offered = append(x.offered, strings.Clone(name.Str))
			}
		}
	}
	return x
}

func (x *inquiry) begin(status int, header http.Header) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.result.status, x.header = status, header
}

func (x *inquiry) fail(err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.read, x.body, x.result = true, nil, answered{status: http.StatusBadGateway, err: err}
}

// Write takes the next part of the answer.
func (x *inquiry) Write(part []byte) (int, error) {
	x.mu.Lock()
	x.body = append(x.body, part...)
	size := len(x.body)
	x.mu.Unlock()
	if size > maxModelBytes {
		err := fmt.Errorf("its answer passed the limit of %d MiB", maxModelBytes>>20)
		x.fail(err)
		return 0, err
	}
	return len(part), nil
}

// outcome reads what has arrived, once. An agent may end its turn on a stream's last
// event, before the stream is closed, so this does not wait.
func (x *inquiry) outcome() answered {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.read && x.result.status != 0 {
		x.result.Response, x.result.err = llm.Observe(x.result.status, x.header, x.body)
	}
	x.read, x.body = true, nil
	return x.result
}

// modelTurn is what the model's answers show about one turn.
type modelTurn struct {
	// fault is set if the turn ended on a failed request.
	fault error
	// finish and name are those of the last message.
	finish llm.Finish
	name   string
	// lost means that the model made a call which cannot have reached the gateway as it was meant.
	lost bool
}

// readInquiries sums up a turn in which the gateway got a number of calls. A sound
// call that the agent kept back is not lost: that is the agent's own guard at work.
func (d *door) readInquiries(inquiries []*inquiry, arrived int) (turn modelTurn) {
	hasTools := func(x *inquiry) bool { return len(x.offered) > 0 }
	withTools := slices.ContainsFunc(inquiries, hasTools)
	var sideFault error
	var path string
	var made int
	var succeeded, suspect bool
	for _, x := range inquiries {
		a := x.outcome()
		switch side := withTools && !hasTools(x); {
		case a.status == http.StatusNotFound && succeeded && x.path != path:
			// Agents also try routes that a server may lack, such as counting tokens.
		case errors.Is(a.err, llm.ErrUnfinished) && (side || a.status == 0 && !withTools):
			// An agent may exit without waiting for a side job.
		case side:
			sideFault = a.err
		case a.err == nil && a.Finish == "" && path != "" && x.path != path:
			// An answer that is no message clears only a fault of its own route.
		default:
			path = x.path
			turn.fault, sideFault, turn.finish, turn.name = a.err, nil, a.Finish, cmp.Or(a.Model, turn.name)
			made, suspect = made+len(a.Message.Calls), suspect || a.Scattered || slices.ContainsFunc(a.Message.Calls, x.garbles)
			turn.lost = turn.lost || a.Finish == llm.Lost || a.Finish == llm.Done && len(a.Message.Calls) == 0 && gateway.CallInReasoning(a.Reasoning, d.toolbox.Tools())
		}
		succeeded = succeeded || a.err == nil
	}
	turn.lost = turn.lost || suspect && arrived < made
	if fault := cmp.Or(turn.fault, sideFault); fault != nil {
		turn.fault = errors.New("the model failed: " + process.Tail(d.target.secrets.Message(fault.Error())))
		if errors.Is(fault, llm.ErrQuota) {
			turn.fault = fmt.Errorf("%w: %w", sandbox.ErrQuota, turn.fault)
		}
	}
	return turn
}

// garbles reports whether a call names no tool of the request, or has unreadable arguments.
func (x *inquiry) garbles(call llm.Call) bool {
	var arguments map[string]json.RawMessage
	return len(x.offered) > 0 && !slices.Contains(x.offered, call.Name) || len(call.Arguments) > 0 && json.Unmarshal(call.Arguments, &arguments) != nil
}
