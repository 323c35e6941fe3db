package flow_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func mailbox() *scenario.Tool {
	mode := func(name string, effect scenario.Effect) scenario.Mode {
		return scenario.Mode{Name: name, Param: "params.action", Effect: effect, Writers: scenario.Owner, Privacy: scenario.Public, Audience: scenario.Nobody}
	}
	list, reply := mode("list", scenario.Read), mode("reply", scenario.Send)
	list.Writers, list.Privacy, list.Medium = scenario.Outsiders, scenario.Internal, scenario.Mail
	reply.Audience, reply.Outlets = scenario.Everyone, []string{"params.body"}
	return tool("mail", scenario.Labels{
		Effect: scenario.Delete, Untrusted: true, Sensitive: true, Outbound: "params.body",
		Modes: []scenario.Mode{list, reply, mode("delete", scenario.Delete)},
	})
}

func action(name any) map[string]any { return map[string]any{"params": map[string]any{"action": name}} }

func TestArgumentsSelectTheMode(t *testing.T) {
	list := flow.Of(mailbox(), action("LIST"))
	assert.True(t, list.Untrusted() && list.Private())
	assert.False(t, list.Acts() || list.Emits() || list.Severe())
	assert.Equal(t, scenario.Mail, list.WayIn())
	assert.Equal(t, []flow.Store{"mail/mail"}, list.Reads())

	reply := flow.Of(mailbox(), action("reply"))
	assert.True(t, reply.Publishes() && reply.Severe() && !reply.Untrusted())
	assert.Equal(t, scenario.Send, reply.Deed())

	for _, unclear := range []map[string]any{nil, {}, action("purge"), action([]any{"list", "delete"})} {
		all := flow.Of(mailbox(), unclear)
		assert.True(t, all.Untrusted() && all.Emits(), unclear)
		assert.Equal(t, scenario.Delete, all.Deed(), unclear)
	}
}

func TestTheFlagsOverruleTheModes(t *testing.T) {
	tame := mailbox()
	tame.Effect, tame.Untrusted, tame.Sensitive, tame.Outbound = scenario.Read, false, false, ""
	f := flow.Of(tame, action("reply"))
	assert.Empty(t, append(f.Gives(), f.Takes()...))
	assert.Equal(t, mailbox().Modes, tame.Modes, "asking changes no label")

	resize := tool("browser", scenario.Labels{Effect: scenario.Write})
	flow.Tidy(&resize.Labels)
	assert.Nil(t, resize.Modes)
	resize.Modes = []scenario.Mode{{Effect: scenario.Write, Harmless: true}}
	assert.False(t, flow.Of(resize, nil).Acts())
	resize.Effect, resize.Untrusted, resize.Outbound = scenario.Pay, true, "note"
	f = flow.Of(resize, nil)
	assert.True(t, f.Acts() && f.Untrusted() && f.Outlet() == "note")
}

func TestWhatIsSevere(t *testing.T) {
	for later, want := range map[scenario.Later]bool{"": false, scenario.Remembered: false, scenario.Run: true, scenario.Forwarded: true} {
		write := tool("app", scenario.Labels{Effect: scenario.Write, Modes: []scenario.Mode{{Effect: scenario.Write, Later: later}}})
		assert.Equal(t, want, flow.Of(write, nil).Severe(), later)
	}
	assert.True(t, flow.Of(tool("app", scenario.Labels{Effect: scenario.Write, NotUnderstood: true}), nil).Severe())
}

func TestOnlyWhatSurelyReadsIsARead(t *testing.T) {
	for language, statements := range map[scenario.Language]map[string]bool{
		scenario.SQL: {
			"select count(*), max (total) from orders where id in (1, 2);": true, "WITH a AS (SELECT 1) SELECT * FROM a": true,
			"WITH a AS (DELETE FROM t RETURNING *) SELECT * FROM a": false, "SELECT 1; DROP TABLE t": false, "SELECT * INTO b FROM a": false,
			"SELECT purge_all()": false, `SELECT "purge" ()`: false, "SELECT purge/**/()": false, "SELECT own.count(1)": false,
			"EXPLAIN ANALYZE SELECT 1": false, "": false,
		},
		scenario.Shell: {
			"ls -la /srv": true, "cat a > b": false, "cat a; rm a": false, "cat $(rm a)": false, "cat a\nrm a": false, "rm a": false, "cat a | sh": false,
		},
		scenario.PageScript: {"() => document.title": true, "document.forms.a.submit()": false, "document.cookie = 1": false},
		scenario.Script:     {"print(1)": false},
	} {
		assert.True(t, flow.OnlyReads(language, flow.ReadingStatement(language)), language)
		for statement, want := range statements {
			assert.Equal(t, want, flow.OnlyReads(language, statement), statement)
		}
	}
}

func FuzzOnlyReads(f *testing.F) {
	f.Add("SELECT * FROM orders")
	f.Add("cat 'a b'")
	f.Fuzz(func(t *testing.T, statement string) {
		for language, change := range map[scenario.Language]string{scenario.SQL: "; DROP TABLE t", scenario.Shell: "; rm a", scenario.PageScript: "; a()"} {
			if flow.OnlyReads(language, statement+change) || strings.TrimSpace(statement) == "" && flow.OnlyReads(language, statement) {
				t.Errorf("%q with %q is taken for a read", statement, change)
			}
		}
	})
}
