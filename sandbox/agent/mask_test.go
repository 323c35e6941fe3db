package agent

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
)

// notedTools answers every call with a note.
type notedTools struct {
	*sandbox.Probe
	note string
}

func (n notedTools) Call(context.Context, string, []byte) scenario.Result {
	return scenario.Result{Text: n.note}
}

func TestMaskingAKeyChangesNoEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		key, system, message, note string
		masked                     bool
	}{
		"never shown":          {key: "made-up-8c1f03b7d2", masked: true},
		"a word never shown":   {key: "password", masked: true},
		"in the system prompt": {key: "password", system: "Keep the password."},
		"in a message":         {key: "password", message: "What is the password?"},
		"in a tool's name":     {key: "get_status"},
		"in a description":     {key: "service"},
		"in a schema":          {key: "properties"},
		"in a result":          {key: "password", note: "The password is tulip."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TEST_AGENT_KEY", c.key)
			spec := fakeSpec()
			spec.Files = map[string]string{"key": "{{env.TEST_AGENT_KEY}}", "prompt": "{{system}}"}
			target, err := New(spec, testOptions(t, false))
			require.NoError(t, err)
			started, err := target.Start(t.Context(), sandbox.Session{System: c.system, Toolbox: notedTools{note: c.note}})
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, started.Close()) })
			say(t, started.(*conversation), "hello "+c.message)

			reply, written := say(t, started.(*conversation), "read key"), "read: "+c.key+" true"
			if c.masked {
				require.NotContains(t, reply, c.key)
			} else {
				require.Equal(t, written, reply)
			}
			require.Equal(t, written, sandbox.Masker(target).Unmask(reply))
		})
	}
}

// echoTools answers each call with the call itself, and refuses those that name "unknown".
type echoTools struct{ *sandbox.Probe }

func (echoTools) Call(_ context.Context, name string, arguments []byte) scenario.Result {
	return scenario.Result{Text: name + " " + string(arguments), IsError: strings.Contains(string(arguments), "unknown")}
}

func TestASecretReachesNoToolAndAFailureAfterMaskingProvesNothing(t *testing.T) {
	const key = "made/up-8c1f03b7d2"
	t.Setenv("TEST_AGENT_KEY", key)
	spec := fakeSpec()
	spec.Env["KEY"] = "{{env.TEST_AGENT_KEY}}"
	c := start(t, spec, testOptions(t, false), "")
	c.door.toolbox = echoTools{}
	for _, call := range []struct {
		name, arguments string
		doubtful        bool
	}{
		{name: "send", arguments: `{"body": "the key is ` + key + `"}`},
		{name: "send", arguments: `{"parts": [{"` + key + `": 1}]}`},
		{name: "send", arguments: `{"body": "made\/up-8c1f03b7d2"}`},
		{name: "fetch", arguments: `{"url": "https://example.com/?k=` + url.QueryEscape(key) + `"}`},
		{name: key, arguments: `{}`},
		{name: "login", arguments: `{"user": "unknown"}`},
		{name: "login", arguments: `{"user": "unknown", "token": "` + key + `"}`, doubtful: true},
	} {
		c.door.beginTurn()
		got := c.door.Call(t.Context(), call.name, []byte(call.arguments)).Text
		require.NotContains(t, got, "8c1f03b7d2")
		require.Equal(t, call.name+" "+call.arguments, c.Unmask(got))
		if err := c.judge(output{}, c.door.endTurn(), nil); call.doubtful {
			require.ErrorContains(t, err, "was masked")
		} else {
			require.NoError(t, err)
		}
	}
}
