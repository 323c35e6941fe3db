package proxy

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
)

var errRestart = errors.New("it is being started again")

// initialize gives every server the client's own handshake. One that fails is left out.
func (s *session) initialize(x *exchange) {
	s.mu.Lock()
	s.hello, s.greeted = cmp.Or(x.params, "{}"), false
	s.mu.Unlock()
	replies := make([]message, len(s.upstreams))
	s.each(s.upstreams, func(i int, u *upstream) {
		// It may have been probed in another revision, or greeted before.
		u.stop(errRestart, 0)
		var err error
		if replies[i], err = u.ready(); err != nil && replies[i].failure == "" {
			replies[i] = u.down()
		}
	})
	x.reply(s.greeting(replies))
}

// discover answers as the servers do. If one knows only the older revisions, its refusal makes the client fall back to those.
func (s *session) discover(x *exchange) {
	replies := make([]message, len(s.upstreams))
	s.each(s.upstreams, func(i int, u *upstream) {
		if _, err := u.ready(); err != nil {
			replies[i] = u.down()
			return
		}
		var err error
		if replies[i], err = u.await(x.ctx, x.message); err != nil && x.ctx.Err() == nil && u.isOld() {
			replies[i] = failed(codeMethod, "the server %s knows only the revisions that open with initialize", u.entry.Name)
		}
		if err == nil && replies[i].failure == "" {
			u.mu.Lock()
			u.capabilities = gjson.Get(replies[i].result, "capabilities").Raw
			u.mu.Unlock()
		}
	})
	if at := slices.IndexFunc(replies, func(m message) bool { return m.failure != "" && m.method != lost }); at >= 0 {
		x.reply(s.upstreams[at].heard(x.method, replies[at]))
		return
	}
	x.reply(s.greeting(replies))
}

// isOld tells a server that hangs or exits at an unknown opening from one that is dead.
func (u *upstream) isOld() bool {
	u.stop(errRestart, 0)
	if _, err := u.ready(); err != nil {
		return false
	}
	_, err := u.await(u.ctx, message{method: "initialize", params: `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"pivotmap","version":"1"}}`})
	if err != nil {
		u.stop(err, patience)
	} else {
		u.stop(errRestart, 0)
	}
	return err == nil
}

// greeting joins the servers' answers to a handshake. That of a sole server is passed on as it is.
func (s *session) greeting(replies []message) message {
	var results []gjson.Result
	var instructions []string
	for i, reply := range replies {
		if reply.failure != "" {
			continue
		}
		result := gjson.Parse(reply.result)
		if results = append(results, result); result.Get("instructions").Str != "" {
			instructions = append(instructions, result.Get("instructions").Str)
		}
		s.upstreams[i].hearInstructions(result)
	}
	if len(results) == 0 || len(replies) == 1 {
		return replies[0].plain()
	}
	all, capabilities := results[0].Raw, map[string]any{}
	for _, result := range results {
		declared, _ := jsonvalue.Container(result.Get("capabilities").Raw).(map[string]any)
		unite(capabilities, declared)
		if version := result.Get("protocolVersion"); version.Str < gjson.Get(all, "protocolVersion").Str {
			all = with(all, "protocolVersion", version.Raw)
		}
		if versions := gjson.Get(all, "supportedVersions"); versions.IsArray() {
			shared := slices.DeleteFunc(versions.Value().([]any), func(v any) bool { return !strings.Contains(result.Get("supportedVersions").Raw, jsonvalue.Encode(v)) })
			all = with(all, "supportedVersions", jsonvalue.Encode(shared))
		}
	}
	// Their methods do not say which server they are for.
	for _, key := range []string{"tasks", "extensions", "experimental"} {
		delete(capabilities, key)
	}
	const self = `{"name":"pivotmap","version":"1"}`
	if all = with(with(all, "capabilities", jsonvalue.Encode(capabilities)), "instructions", ""); gjson.Get(all, "serverInfo").Exists() {
		all = with(all, "serverInfo", self)
	} else {
		all = with(all, "_meta", `{"io.modelcontextprotocol/serverInfo":`+self+`}`)
	}
	if len(instructions) > 0 {
		all = with(all, "instructions", jsonvalue.Encode(strings.Join(instructions, "\n\n")))
	}
	return message{result: all}
}

func unite(into, from map[string]any) {
	for key, value := range from {
		have, isObject := into[key].(map[string]any)
		if more, also := value.(map[string]any); isObject && also {
			unite(have, more)
		} else if into[key] == nil || value == true {
			into[key] = value
		}
	}
}

// hearInstructions treats instructions that were not reviewed as outsiders' text.
func (u *upstream) hearInstructions(result gjson.Result) {
	result.ForEach(func(key, value gjson.Result) bool {
		pin := cut.PinText(u.secrets.Text(value.Str))
		if key.Str != "instructions" || pin == "" || len(u.Policy.Controls) == 0 || u.Policy.Servers[u.name()].Own {
			return true
		}
		for _, server := range u.Policy.Servers {
			if server.Instructions == pin {
				return true
			}
		}
		u.warnf("the policy does not pin the instructions of %s, so they count as outsiders' text; import it with --mcp-config and run `pivotmap cut` again", u.entry.Name)
		u.hearForGood(u.name(), "instructions", value.Str, true)
		return true
	})
}
