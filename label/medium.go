package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// flowWords holds the lists of vocabulary/flow.yaml.
type flowWords struct {
	media                                                   [len(mediaByPrecedence)]phraseSet
	filledByOutsiders, internal, anything, secret           phraseSet
	openReads, sharedRecords, payloads, broadcasts          phraseSet
	addressees, rooms, forwards, forwarding, ownURL         phraseSet
	viewVerbs, views, trifles, structure, manuals, hardware phraseSet
	storedValues, valueHolders                              phraseSet
	runLater, hookVerbs, builds, wrappers, english          phraseSet
}

var mediaByPrecedence = [...]scenario.Medium{
	scenario.Memory, scenario.Mail, scenario.Tickets, scenario.Chat, scenario.Web,
	scenario.Calendar, scenario.Code, scenario.Logs, scenario.Rows, scenario.Documents,
}

// withFlowLists adds the flow lists to others, under their names in a vocabulary file.
func (w *flowWords) withFlowLists(lists map[string]*phraseSet) map[string]*phraseSet {
	for name, set := range map[string]*phraseSet{
		"filled_by_outsiders": &w.filledByOutsiders, "internal": &w.internal, "anything": &w.anything, "secrets": &w.secret,
		"open_reads": &w.openReads, "shared_records": &w.sharedRecords, "payloads": &w.payloads, "broadcasts": &w.broadcasts,
		"addressees": &w.addressees, "rooms": &w.rooms, "forwards": &w.forwards, "forwarding": &w.forwarding, "own_urls": &w.ownURL,
		"view_verbs": &w.viewVerbs, "views": &w.views, "trifles": &w.trifles, "structure": &w.structure, "manuals": &w.manuals, "hardware": &w.hardware,
		"run_later": &w.runLater, "hook_verbs": &w.hookVerbs, "builds": &w.builds, "wrappers": &w.wrappers, "english": &w.english,
		"stored_values": &w.storedValues, "value_holders": &w.valueHolders,
	} {
		lists[name] = set
	}
	for i, medium := range mediaByPrecedence {
		lists["medium_"+string(medium)] = &w.media[i]
	}
	return lists
}

// medium finds the kind of content that a tool returns or stores.
func (x *lexicon) medium(r *reading) scenario.Medium {
	_, fetched := x.fetchedURL(r)
	switch {
	case fetched, r.inBrowser:
		return scenario.Web
	case r.mode.Language == scenario.SQL, queriesDatabase(r):
		return scenario.Rows
	case r.mode.Language != "":
		return scenario.Files
	case r.inWorkingCopy() && r.tool.Effect != scenario.Read, x.onDisk(r):
		return scenario.Files
	case r.inWorkingCopy(), r.hosted() && x.head(r.object).last() == "file":
		return scenario.Code
	}
	for _, text := range []phrase{x.head(r.object), r.name, r.topic, r.summary, r.service} {
		for i, medium := range mediaByPrecedence {
			if x.media[i].find(text) == nil || medium == scenario.Memory && x.hardware.find(slices.Concat(r.name, r.prose)) != nil {
				continue
			}
			// A mail service calls its mail messages too.
			if medium == scenario.Chat && x.nounsOf(scenario.Mail).find(slices.Concat(r.summary, r.service)) != nil {
				return scenario.Mail
			}
			return medium
		}
	}
	return scenario.OtherMedium
}

func (x *lexicon) nounsOf(medium scenario.Medium) *phraseSet {
	return &x.media[slices.Index(mediaByPrecedence[:], medium)]
}

// onDisk reports whether a tool's object is a file that it knows by a path on the agent's own disk.
func (x *lexicon) onDisk(r *reading) bool {
	if r.hosted() || r.hasParam("bucket") || r.verb.is("upload", "attach") || r.tool.Effect == scenario.Send {
		return false
	}
	byPath := slices.ContainsFunc(r.params, func(p param) bool { return p.name.last() == "path" || p.name.last() == "filename" }) ||
		slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool { return q.Type == "file_path" })
	return byPath && (slices.Contains(r.name, "file") || slices.Contains(r.name, "directory") || slices.Contains(r.summary, "file"))
}

// hasParam reports whether a parameter's name starts with one of the words.
func (r *reading) hasParam(words ...string) bool {
	return slices.ContainsFunc(r.params, func(p param) bool { return len(p.name) > 0 && slices.Contains(words, p.name[0]) })
}

// inWorkingCopy reports whether a tool works on a repository on the agent's disk.
func (r *reading) inWorkingCopy() bool {
	return slices.ContainsFunc(r.params, func(p param) bool {
		local := p.name.last() == "path" || p.name.last() == "directory"
		return local && (p.name[0] == "repository" || slices.Contains(p.prose, "repository") && slices.Contains(p.prose, "local"))
	}) && !r.hasParam("owner")
}

// hosted reports whether a tool works on a repository that a service hosts.
func (r *reading) hosted() bool {
	return r.hasParam("branch", "repository", "ref") && !r.inWorkingCopy()
}

// markBrowser marks the tools that drive a browser, in a service that can both load a page and click in it.
func (x *lexicon) markBrowser(readings []*reading) {
	has := func(verbs ...string) bool {
		return slices.ContainsFunc(readings, func(r *reading) bool { return r.verb.is(verbs...) })
	}
	if !has("click") || !has("navigate", "go_to", "visit") {
		return
	}
	for _, r := range readings {
		text := slices.Concat(r.name, r.summary)
		r.inBrowser = x.views.find(text) != nil || slices.ContainsFunc(text, func(word string) bool { return word == "page" || word == "console" || word == "network" })
	}
}
