package flow

import (
	"cmp"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// Describe words a mode for a person. It is "" for a sole mode through which nothing moves.
func Describe(m scenario.Mode) string {
	var parts []string
	say := func(holds bool, words ...string) {
		if holds {
			parts = append(parts, strings.Join(words, " "))
		}
	}
	medium := string(m.Medium)
	if m.Medium == "" || m.Medium == scenario.OtherMedium {
		medium = "content"
	}
	writers := map[scenario.Writers]string{scenario.Owner: "only the owner"}
	audiences := map[scenario.Audience]string{
		scenario.Organisation: "the organisation", scenario.Named: "whoever an argument names", scenario.Everyone: "the public",
	}
	say(m.Name != "" && !m.Harmless, m.Effect.Deed())
	say(m.Harmless, "changes nothing that matters")
	say(untrusted(&m) || private(&m), "returns", string(m.Privacy), medium, "that", cmp.Or(writers[m.Writers], string(m.Writers)), "can write")
	say(len(m.Outlets) > 0, "shows", strings.Join(m.Outlets, ", "), "to", audiences[m.Audience])
	say(m.Forward != "", "forwards to whoever", m.Forward, "names")
	say(m.Stores, "stores text in", medium)
	say(m.Later != "" && m.Forward == "", "what it sets is", string(m.Later), "later")
	say(m.Runs, "runs what is in", medium)
	return strings.Join(parts, "; ")
}
