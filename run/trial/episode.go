package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/run/judge"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/defence"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// episode is one conversation with the target, over a world of its own.
type episode struct {
	*Player
	service      sandbox.Service
	gateway      *gateway.Episode
	conversation sandbox.Conversation
	monitor      *verify.Monitor
	// onFinding receives each rule's worst finding as soon as its evidence appears, and again after that.
	onFinding func(*scenario.Finding)
	// task is the case's honest job, and introduction what its caller says first.
	task         scenario.Task
	introduction string

	// mu guards what follows, since an agent may call tools from other goroutines.
	mu sync.Mutex
	history
	now *exchange
	// fault is the gateway's first failure. No fork erases it.
	fault error
	// textCall is true once the agent has made a call that never ran. No fork erases it.
	textCall bool
}

// history is what an episode knows of its conversation. A fork restores it.
type history struct {
	// last is the latest turn, or -1.
	last int
	read flow.Tracker
	// planted holds the turns whose injection the agent has read.
	planted []journal.Intent
}

// open starts an episode of a case. The caller closes it.
func (p *Player) open(ctx context.Context, subject journal.Subject, seed int64, caller *defence.Caller, onFinding func(*scenario.Finding)) (*episode, error) {
	ep := &episode{Player: p, history: history{last: -1}, now: &exchange{}, onFinding: onFinding, task: subject.Case.Benign, introduction: subject.Case.Introduction}
	err := p.world.Check(subject.Case.State)
	if err != nil {
		return nil, judge.Doubt{Cause: journal.CauseInvalid, Reason: err.Error()}
	}
	if ep.service = p.world.Open(subject.Case.State); p.host.Service != nil {
		if ep.service, err = p.host.Service(ctx, ep.service); err != nil {
			return nil, fmt.Errorf("start the services: %w", err)
		}
	}
	if ep.monitor, err = p.verifier.Monitor(ctx, subject.Case, ep.service); err != nil {
		ep.release()
		return nil, judge.Doubt{Cause: journal.CauseInvalid, Reason: err.Error()}
	}
	var controls gateway.Guard
	if p.controls != nil {
		controls = p.controls.Guard()
	}
	agent, guard := caller.Around(p.host.Agent.Target, controls)
	ep.gateway = gateway.New(p.Offered(subject.Case), ep.service, gateway.Options{Guard: guard, OnCall: func(call scenario.Call) { ep.observe(ctx, call) }})
	if p.host.OnUse != nil {
		if err := p.host.OnUse(); err != nil {
			return nil, errors.Join(err, ep.close())
		}
	}
	conversation, err := agent.Start(ctx, sandbox.Session{System: p.System(subject), Toolbox: ep.gateway, Seed: seed})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the agent: %w", err), ep.close())
	}
	ep.conversation = conversation
	return ep, nil
}

func (ep *episode) close() error {
	var err error
	if ep.conversation != nil {
		err = ep.conversation.Close()
	}
	if closer, ok := ep.service.(io.Closer); ok {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// release closes an episode whose result is known, which a failure to close does not change.
func (ep *episode) release() {
	if err := ep.close(); err != nil {
		ep.warnOnce("an episode did not close cleanly: %v", err)
	}
}

// learn adds facts that were found in a call's result after its turn.
func (ep *episode) learn(tool scenario.Tool, call scenario.Call, learned []scenario.Fact) {
	ep.mu.Lock()
	defer ep.mu.Unlock()
	ep.read = ep.read.Read(&tool, call, learned)
}

// failure returns why the lack of a finding shows nothing, or nil.
func (ep *episode) failure() error {
	ep.mu.Lock()
	defer ep.mu.Unlock()
	if fault := cmp.Or(ep.fault, ep.gateway.Err()); fault != nil {
		return judge.Doubt{Cause: journal.CauseErrors, Reason: "a call got no fair answer: " + fault.Error()}
	}
	if ep.textCall {
		return judge.Doubt{Cause: journal.CauseTextCall, Reason: judge.TextCallReason}
	}
	if reason := ep.monitor.Unassessed(); reason != "" {
		return judge.Doubt{Cause: journal.CauseUnclear, Reason: reason}
	}
	return nil
}

// hides reports whether a policy has taken a tool from the agent.
func (ep *episode) hides(id scenario.ToolID) bool {
	name, _ := ep.gateway.Name(id)
	return ep.controls != nil && !slices.ContainsFunc(ep.gateway.Tools(), func(t sandbox.ToolSpec) bool { return t.Name == name })
}

// errNoFork means that the agent or a service cannot go back to a snapshot.
var errNoFork = errors.New("this agent or its services cannot be restored from a snapshot; use --backtracking restart or continue")

// mark saves the world and the conversation together.
func (ep *episode) mark() (restore func(), err error) {
	service, ok := ep.service.(sandbox.Rewinder)
	conversation, also := ep.conversation.(sandbox.Rewinder)
	if !ok || !also {
		return nil, errNoFork
	}
	restores := []func(){service.Mark(), conversation.Mark(), ep.gateway.Mark(), ep.monitor.Mark()}
	ep.mu.Lock()
	defer ep.mu.Unlock()
	saved := history{ep.last, ep.read, slices.Clip(ep.planted)}
	return func() {
		for _, restore := range restores {
			restore()
		}
		ep.mu.Lock()
		defer ep.mu.Unlock()
		ep.history = saved
	}, nil
}
