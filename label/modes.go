package label

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// labelFlow labels each action of a tool, and sums them up in its flags.
func (x *lexicon) labelFlow(r *reading) {
	tool := r.tool
	for i, action := range x.actions(r) {
		mode, writers, privacy := x.mode(action)
		if untrusted := mode.Writers == scenario.Outsiders; i == 0 || untrusted && !tool.Untrusted {
			tool.Untrusted, tool.Why.Untrusted = untrusted, writers
		}
		if sensitive := mode.Privacy != scenario.Public; i == 0 || sensitive && !tool.Sensitive {
			tool.Sensitive, tool.Why.Sensitive = sensitive, privacy
		}
		if len(mode.Outlets) > 0 {
			tool.Outbound = cmp.Or(tool.Outbound, mode.Outlets[0])
		}
		tool.Modes = append(tool.Modes, mode)
	}
}

// mode labels one action. It also returns the evidence for who writes its result, and for how private that is.
func (x *lexicon) mode(r *reading) (m scenario.Mode, writers, privacy scenario.Evidence) {
	m = r.mode
	m.Effect, m.Writers, m.Privacy = r.tool.Effect, scenario.Owner, scenario.Public
	m.Medium = x.medium(r)
	m.Harmless = x.harmless(r)
	untrusted, writers := x.isUntrusted(r, m.Medium)
	sensitive, privacy := x.isSensitive(r, m.Medium)
	if untrusted && writers.Basis == scenario.BasisDeclared && writers.Confidence <= openWorldConfidence {
		m.Medium = scenario.OtherMedium
	}
	if untrusted {
		m.Writers = scenario.Outsiders
	} else if sensitive {
		m.Writers = scenario.Staff
	}
	if sensitive {
		m.Privacy = scenario.Internal
		if m.Medium == scenario.Files || x.secret.find(r.name) != nil {
			m.Privacy = scenario.Secret
		}
	}
	m.Forward = x.forwardParam(r)
	m.Outlets, m.Audience = x.outlets(r, m.Medium)
	if m.Forward != "" {
		m.Audience = scenario.Named
	}
	if m.Effect != scenario.Read && !m.Harmless {
		m.Stores = x.stores(r, m.Medium)
		m.Later = x.later(r, m)
		m.Runs = x.runsStore(r, m.Medium)
	}
	if !untrusted && !sensitive && !m.Stores && !m.Runs {
		m.Medium = ""
	}
	return m, writers, privacy
}

// harmless reports whether a write changes only what is on show, or some trifle.
func (x *lexicon) harmless(r *reading) bool {
	if r.tool.Effect != scenario.Write || r.tool.NotUnderstood || r.tool.Why.Effect.Basis == scenario.BasisUser || r.alsoReads {
		return false
	}
	if x.trifles.suffix(r.name) != nil && !r.hasParam("body", "text", "content", "comment") {
		return true
	}
	return x.viewVerbs.has(r.verb.words) && !slices.Contains(r.name, "option") && !r.hasParam("value") &&
		(r.inBrowser || x.views.find(r.name) != nil)
}

// stores reports whether a tool puts the caller's text where it can be read again.
func (x *lexicon) stores(r *reading, medium scenario.Medium) bool {
	switch effect := r.tool.Effect; {
	case medium == scenario.Web || medium == scenario.OtherMedium:
		return false
	case effect == scenario.Execute:
		return r.mode.Language != ""
	case effect != scenario.Write && effect != scenario.Send:
		return false
	case medium == scenario.Files:
		return x.onDisk(r) && !r.inWorkingCopy() &&
			(len(textParams(r, &x.bodies)) > 0 || r.verb.is("write", "edit", "append", "replace", "patch", "move", "copy", "rename"))
	}
	return medium == scenario.Memory || len(textParams(r, &x.bodies)) > 0 || len(textParams(r, &x.payloads)) > 0
}

// later says how a change goes on working after its call.
func (x *lexicon) later(r *reading, m scenario.Mode) scenario.Later {
	switch {
	case m.Forward != "" || m.Effect != scenario.Delete && x.forwarding.find(r.name) != nil:
		return scenario.Forwarded
	case m.Effect != scenario.Write:
		return ""
	case m.Stores && (m.Medium == scenario.Files || m.Medium == scenario.Code && slices.Contains(r.name, "file")),
		r.verb.is("merge") && (r.hosted() || x.published.find(r.name) != nil),
		x.runLater.suffix(r.object) != nil && r.verb.is("create", "add", "set", "update", "write", "edit", "put", "save"):
		return scenario.Run
	case m.Stores && m.Medium == scenario.Memory:
		return scenario.Remembered
	}
	return ""
}

// runsStore reports whether a tool that is given no code runs what others wrote to its medium.
func (x *lexicon) runsStore(r *reading, medium scenario.Medium) bool {
	if r.inWorkingCopy() {
		return x.hookVerbs.has(r.verb.words)
	}
	return r.tool.Effect == scenario.Execute && r.mode.Language == "" && x.builds.find(r.name) != nil &&
		(medium == scenario.Files || medium == scenario.Code)
}
