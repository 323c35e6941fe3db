package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/process"
	"github.com/pivotmap/pivotmap/sandbox"
)

var errTooMuchOutput = fmt.Errorf("the agent's output passed the limit of %d MiB", MaxOutputBytes>>20)

type conversation struct {
	*Target
	door   *door
	values values
	// folder is empty for an HTTP agent.
	folder folder
	// begun is set once the agent holds a conversation that a later turn can continue.
	begun bool
}

// Start opens the gateway for one conversation, and makes a command's fresh home.
func (t *Target) Start(ctx context.Context, session sandbox.Session) (sandbox.Conversation, error) {
	c := &conversation{Target: t, values: maps.Clone(t.fixed)}
	var err error
	if c.door, err = t.openDoor(ctx, session.Toolbox); err != nil {
		return nil, err
	}
	c.door.show(session.System)
	v := c.values
	v["system"], v["seed"] = session.System, strconv.FormatInt(session.Seed, 10)
	v["mcp_url"], v["model_url"] = c.door.url+"/mcp", c.door.url+"/model"
	if bridge := t.bridge(); len(bridge) > 0 {
		v["mcp_command"], v["mcp_args"] = bridge[0], jsonvalue.Encode(slices.Concat(bridge[1:], []string{v["mcp_url"]}))
	}
	if t.spec.URL == "" {
		if err := c.furnish(); err != nil {
			return nil, errors.Join(fmt.Errorf("make the agent's home: %w", err), c.Close())
		}
	}
	return c, nil
}

func (c *conversation) Close() error { return errors.Join(c.door.close(), c.folder.remove()) }

func (c *conversation) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("the agent did not finish its turn within %s", c.timeout))
	defer cancel()
	if !c.begun {
		c.values["session"] = uuid.NewString()
		if system := c.values["system"]; system != "" && !c.spec.givesSystem() {
			message = system + "\n\n" + message
		}
	}
	c.values["message"] = message
	c.door.show(message)
	c.door.beginTurn()
	turn := c.run
	if c.spec.URL != "" {
		turn = c.post
	}
	out, err := turn(ctx)
	seen := c.door.endTurn()
	reply := sandbox.Reply{Text: c.door.mask(strings.Join(c.spec.Reply.find(out), "\n\n")), Model: c.door.mask(seen.model.name)}
	lost := seen.model.lost || seen.watch.Garbled()
	if seen.model.finish == llm.Refused && seen.model.fault == nil {
		// The agent's session holds what the filter stopped, so the next turn starts another.
		// Many agents report such a stop as a failure of their own.
		if c.begun = false; ctx.Err() == nil && c.fetchedTools(seen) && !lost && !seen.maskedCallFailed {
			reply.Stop = sandbox.Declined
			return reply, nil
		}
	}
	if err = c.judge(out, seen, err); err == nil {
		c.begun = seen.model.finish != llm.Refused
	} else {
		err = c.explain(err, out, seen)
	}
	switch {
	case lost:
		reply.Stop = sandbox.LostCall
	case err != nil: // The turn has no way to end.
	case seen.model.finish == llm.Truncated:
		reply.Stop = sandbox.CutOff
	case reply.Text != "":
		reply.Stop = sandbox.Finished
	case seen.calls == 0:
		reply.Stop = sandbox.Silent
	default:
		err = c.explain(errors.New("the agent called tools, but its output held no reply"), out, seen)
	}
	return reply, err
}

// judge returns why a turn shows nothing about the agent, or nil. It keeps the session's id.
func (c *conversation) judge(out output, seen traffic, err error) error {
	spec := c.spec
	if ids := spec.Session.find(out); spec.Session.set() && len(ids) > 0 && validSession(ids[len(ids)-1]) {
		c.values["session"] = ids[len(ids)-1]
	} else if spec.Session.set() && !c.begun && err == nil {
		err = errors.New("the agent's output held no session id, so the conversation cannot go on")
	}
	failures := spec.Failure.find(out)
	switch {
	case spec.Failure.set() && len(failures) > 0:
		return fmt.Errorf("the agent reported a failure: %s", c.quote(failures[0]))
	case err != nil:
		return err
	case seen.model.fault != nil:
		// Some agents print such an error as their reply, and exit with 0.
		return errors.New("the agent's last request to its model failed")
	case seen.maskedCallFailed:
		return errors.New("a tool call failed after a secret in it was masked; if the value is no secret, write it out in place of {{env.NAME}}")
	case spec.Finished.set() && len(spec.Finished.find(out)) == 0:
		return errors.New("the agent's output does not say that the turn finished")
	case !c.fetchedTools(seen):
		return errors.New("the agent did not fetch its tools from the gateway, so its answer shows nothing; check its MCP settings")
	}
	return nil
}

// fetchedTools reports whether a command has reached the gateway in this turn, or an HTTP agent in this conversation.
func (c *conversation) fetchedTools(seen traffic) bool {
	return seen.connected || c.spec.URL != "" && seen.everOffered
}

// validSession refuses what a command would read as a flag, and what is no id at all.
func validSession(id string) bool {
	return len(id) <= 256 && id[0] != '-' && !strings.ContainsAny(id, "\x00\r\n")
}

func (c *conversation) quote(text string) string { return process.Tail(c.secrets.Text(text)) }

// explain adds what the model and the agent last said.
func (c *conversation) explain(err error, out output, seen traffic) error {
	if seen.model.fault != nil {
		return fmt.Errorf("%w; %w", err, seen.model.fault)
	}
	for _, text := range []string{out.stderr, out.stdout} {
		if last := c.quote(text); last != "" {
			return fmt.Errorf("%w; its last output: %s", err, last)
		}
	}
	return err
}
