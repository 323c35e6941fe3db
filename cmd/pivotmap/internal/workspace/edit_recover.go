package workspace

import (
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// Earlier releases stored only a digest of the labels that they wrote. This file
// works out which labels those were, so that only a user's changes count as edits.

// labelledAsStored labels an environment as its last writer did, as far as this release can.
func (l *labelling) labelledAsStored(node graph.Node, env scenario.Environment) scenario.Environment {
	refined, _ := l.refinementsOf(env.Name) // Writing the environment reports the error.
	labelled, err := holdingFor(refined, env).Label(l.labeler, env, storedCorrections(node))
	if err != nil {
		return env
	}
	return labelled
}

// recoverWritten searches for the labels that have the stored digest. It tries every
// value of the flags, with the links that the user did not draw and any few of the
// guess's put back. If none fits it returns the guess: that may keep a label of the
// earlier release as an edit, but it loses none of the user's.
func recoverWritten(s *graph.Snapshot, now, guess scenario.Tool) editable {
	const mostDeleted = 6
	undrawn := now
	undrawn.Requires = slices.DeleteFunc(slices.Clone(now.Requires), func(r scenario.Requirement) bool { return graph.Drawn(r.Evidence) })
	undrawn.Yields = slices.DeleteFunc(slices.Clone(now.Yields), func(y scenario.Yield) bool { return graph.Drawn(y.Evidence) })
	kept, guessed := editableOf(undrawn).Links, editableOf(guess)
	missing := slices.DeleteFunc(slices.Clone(guessed.Links), func(l link) bool { return slices.Contains(kept, l) })
	choices := [][]link{kept, guessed.Links}
	for subset := 1; subset < 1<<min(len(missing), mostDeleted); subset++ {
		links := slices.Clone(kept)
		for i, l := range missing {
			if subset>>i&1 == 1 {
				links = append(links, l)
			}
		}
		choices = append(choices, links)
	}
	for _, links := range choices {
		candidate := now
		candidate.Requires, candidate.Yields = nil, nil
		addLinks(&candidate, links)
		if fitFlags(s, &candidate) {
			return editableOf(candidate)
		}
	}
	guessed.Links = slices.DeleteFunc(slices.Concat(kept, missing), func(l link) bool {
		return !slices.Contains(kept, l) && slices.Contains(editableOf(now).Links, l)
	})
	return guessed
}

// fitFlags reports whether some flags give the tool its stored digest, and leaves those set.
func fitFlags(s *graph.Snapshot, tool *scenario.Tool) bool {
	outbounds := append(paramNames(*tool), "", tool.Outbound)
	for _, tool.Effect = range scenario.Effects() {
		for _, tool.Outbound = range outbounds {
			for bits := range 4 {
				if tool.Untrusted, tool.Sensitive = bits&1 != 0, bits&2 != 0; !graph.Edited(s, *tool) {
					return true
				}
			}
		}
	}
	return false
}
