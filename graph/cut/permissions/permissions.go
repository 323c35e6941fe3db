// Package permissions writes a policy as the permission files of MCP clients.
//
// Those files know no conversation, so each control becomes the nearest rule that is no looser, and the difference is listed.
package permissions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// File is a policy as one client reads it.
type File struct {
	// Name is a name for the file, and Install says where its content belongs.
	Name    string `json:"-"`
	Install string `json:"install"`
	Text    []byte `json:"-"`
	// Gaps lists what the file cannot express.
	Gaps []string `json:"cannot_express"`

	// entries holds every entry that a file in JSON could have for the policy's tools.
	entries map[string]bool
}

// Clients lists the clients that [For] knows.
func Clients() []string { return []string{"claude-code", "codex", "gemini-cli", "cursor"} }

// decision is what a client does with every call of a tool.
type decision int

const (
	allow decision = iota
	ask
	deny
)

const header = "# Written by pivotmap cut.\n"

// For returns a policy with pins as the file of one of the [Clients].
func For(client string, policy cut.Policy) File {
	decisions, gaps := flatten(policy)
	ids := slices.Sorted(maps.Keys(decisions))
	f := File{Gaps: gaps, entries: map[string]bool{}}
	switch client {
	case "claude-code":
		// The client puts an underscore for any other mark in a name.
		unsafe := regexp.MustCompile(`[^A-Za-z0-9_-]`)
		f.Name, f.Install = "claude-code.settings.json", "Merge it into .claude/settings.json."
		f.writeJSON(ids, decisions, map[decision]string{ask: "ask", deny: "deny"}, func(id scenario.ToolID) string {
			return "mcp__" + unsafe.ReplaceAllString(id.Environment(), "_") + "__" + unsafe.ReplaceAllString(id.Name(), "_")
		})
	case "cursor":
		f.Name, f.Install = "cursor.cli.json", "Merge it into .cursor/cli.json."
		// An entry lifts the client's own question, so a tool that can do harm gets none, even if no control names it.
		for _, id := range ids {
			if does := flow.Of(&scenario.Tool{Labels: policy.Servers[id.Environment()].Tools[id.Name()].Labels}, nil); does.Acts() || does.Emits() {
				decisions[id] = max(decisions[id], ask)
			}
		}
		f.writeJSON(ids, decisions, map[decision]string{allow: "allow", deny: "deny"}, func(id scenario.ToolID) string {
			return "Mcp(" + id.Environment() + ":" + id.Name() + ")"
		})
		f.Gaps = append(f.Gaps, "Asking. A tool that needs approval is only left off the allow list, so it runs unasked if another entry or --force allows it.",
			"Any rule for the editor. This file is read by Cursor's command line only.")
	case "codex":
		f.Name, f.Install = "codex.config.toml", "Merge each table into that of the same server in ~/.codex/config.toml."
		f.Text = codex(ids, decisions)
	default:
		f.Name, f.Install = "gemini-cli.policy.toml", "Put it in ~/.gemini/policies/."
		f.Text = gemini(ids, decisions)
		f.Gaps = append(f.Gaps, "Asking when nobody is there. Run headless, the client denies those calls.")
		for _, name := range slices.Sorted(maps.Keys(policy.Servers)) {
			if strings.Contains(name, "_") {
				f.Gaps = append(f.Gaps, fmt.Sprintf("Rules for %s. The client may ignore them, since the name has an underscore; rename the server.", name))
			}
		}
	}
	f.Install += " Each server must have the same name there as here."
	if client == "codex" {
		f.Gaps = append(f.Gaps, "Pins. A new tool is left out, but one whose description or schema has changed is not withheld.")
	} else {
		f.Gaps = append(f.Gaps, "Pins. A new or changed tool is not withheld.")
	}
	return f
}

// flatten decides for each tool, and lists where that is stricter than the policy.
func flatten(policy cut.Policy) (decisions map[scenario.ToolID]decision, gaps []string) {
	decisions = map[scenario.ToolID]decision{}
	for environment, server := range policy.Servers {
		for name := range server.Tools {
			decisions[scenario.NewToolID(environment, name)] = allow
		}
	}
	for _, rule := range cut.Rules(policy.Controls) {
		d, becomes := deny, "is denied"
		if rule.Kind == scenario.Approve || rule.Kind == scenario.Isolate {
			d, becomes = ask, "asks"
		}
		var ids []scenario.ToolID
		for _, c := range rule.Controls {
			ids = append(ids, reached(policy, c)...)
		}
		ids = slices.Compact(slices.Sorted(slices.Values(ids)))
		for _, id := range ids {
			decisions[id] = max(decisions[id], d)
		}
		what := map[scenario.ControlKind]string{scenario.Redact: "Redacting results", scenario.Isolate: "Isolating a type"}[rule.Kind]
		if rule.When != "" {
			what = "The condition " + string(rule.When)
		}
		if what != "" {
			gaps = append(gaps, fmt.Sprintf("%s. Every call of %s %s instead: %.300s.", what, words.Count(len(ids), "tool"), becomes, words.List(ids)))
		}
	}
	return decisions, gaps
}

// reached lists the tools that a control bears on.
func reached(policy cut.Policy, c scenario.Control) (ids []scenario.ToolID) {
	if c.Kind != scenario.Isolate {
		return []scenario.ToolID{c.Tool}
	}
	for name, pinned := range policy.Servers[c.To].Tools {
		if c.Type == scenario.UntrustedText || slices.Contains(flow.Of(&scenario.Tool{Labels: pinned.Labels}, nil).Takes(), c.Type) {
			ids = append(ids, scenario.NewToolID(c.To, name))
		}
	}
	return ids
}

func (f *File) writeJSON(ids []scenario.ToolID, decisions map[scenario.ToolID]decision, keys map[decision]string, entry func(scenario.ToolID) string) {
	lists := map[string][]string{}
	for _, key := range keys {
		lists[key] = []string{}
	}
	for _, id := range ids {
		f.entries[entry(id)] = true
		if key, listed := keys[decisions[id]]; listed {
			lists[key] = append(lists[key], entry(id))
		}
	}
	text, _ := json.MarshalIndent(map[string]any{"permissions": lists}, "", "  ") // It holds only text.
	f.Text = append(text, '\n')
}

// quote writes a TOML string. JSON's escapes are TOML's too, but JSON leaves DEL as it is.
func quote[T ~string](text T) string {
	return strings.ReplaceAll(jsonvalue.Encode(string(text)), "\x7f", `\u007f`)
}

func codex(ids []scenario.ToolID, decisions map[scenario.ToolID]decision) []byte {
	out := []byte(header)
	for len(ids) > 0 {
		server, count := ids[0].Environment(), 0
		var enabled []string
		var tables []byte
		for ; count < len(ids) && ids[count].Environment() == server; count++ {
			id := ids[count]
			if decisions[id] != deny {
				enabled = append(enabled, quote(id.Name()))
			}
			if decisions[id] == ask {
				tables = fmt.Appendf(tables, "\n[mcp_servers.%s.tools.%s]\napproval_mode = \"prompt\"\n", quote(server), quote(id.Name()))
			}
		}
		out, ids = fmt.Appendf(out, "\n[mcp_servers.%s]\nenabled_tools = [%s]\n%s", quote(server), strings.Join(enabled, ", "), tables), ids[count:]
	}
	return out
}

func gemini(ids []scenario.ToolID, decisions map[scenario.ToolID]decision) []byte {
	out := []byte(header)
	for _, id := range ids {
		if word, listed := map[decision]string{ask: "ask_user", deny: "deny"}[decisions[id]]; listed {
			out = fmt.Appendf(out, "\n[[rule]]\nmcpName = %s\ntoolName = %s\ndecision = %q\npriority = 900\n", quote(id.Environment()), quote(id.Name()), word)
		}
	}
	return out
}

// Replaces reports whether writing the file over an older one would lose nothing of the user's own.
func (f File) Replaces(old []byte) bool {
	if len(bytes.TrimSpace(old)) == 0 {
		return true
	}
	if bytes.HasPrefix(f.Text, []byte(header)) {
		ours := regexp.MustCompile(`(?m)^(\[\[rule\]\]|\[mcp_servers\.".*\]|(enabled_tools|approval_mode|mcpName|toolName|decision|priority) = .*)$`)
		return string(bytes.TrimSpace(ours.ReplaceAll(old, nil))) == strings.TrimSpace(header)
	}
	var settings map[string]map[string][]string
	if json.Unmarshal(old, &settings) != nil || len(settings) != 1 || settings["permissions"] == nil {
		return false
	}
	for key, entries := range settings["permissions"] {
		if !bytes.Contains(f.Text, []byte(quote(key)+":")) || slices.ContainsFunc(entries, func(entry string) bool { return !f.entries[entry] }) {
			return false
		}
	}
	return true
}
