package label

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func checkFlow(o scenario.Override) error {
	err := cmp.Or(
		oneOf("writers", o.Writers, scenario.AllWriters()), oneOf("privacy", o.Privacy, scenario.Privacies()),
		oneOf("audience", o.Audience, scenario.Audiences()), oneOf("medium", o.Medium, scenario.Media()),
		oneOf("later", o.Later, append(scenario.Laters(), NoValue)))
	switch {
	case err != nil:
		return err
	case o.Harmless != nil && *o.Harmless && o.Effect.Harm() > scenario.Write.Harm():
		return errors.New(`"effect" and "harmless" disagree: only a write can be harmless`)
	case o.Untrusted != nil && o.Writers != "" && *o.Untrusted != (o.Writers == scenario.Outsiders):
		return errors.New(`"untrusted" and "writers" disagree; keep one`)
	case o.Sensitive != nil && o.Privacy != "" && *o.Sensitive != (o.Privacy != scenario.Public):
		return errors.New(`"sensitive" and "privacy" disagree; keep one`)
	case o.Outbound != nil && o.Audience != "" && (*o.Outbound == "") != (o.Audience == scenario.Nobody):
		return errors.New(`"outbound" and "audience" disagree; keep one`)
	}
	return nil
}

func oneOf[T ~string](field string, value T, known []T) error {
	if value != "" && !slices.Contains(known, value) {
		return fmt.Errorf("%s: unknown value %q; use one of %v", field, value, known)
	}
	return nil
}

// overrideFlow corrects a tool's flags and modes, and leaves the two in agreement.
func overrideFlow(r *reading, o scenario.Override) {
	tool := r.tool
	if o.Untrusted != nil || o.Writers != "" {
		tool.Untrusted, tool.Why.Untrusted = o.Writers == scenario.Outsiders || o.Untrusted != nil && *o.Untrusted, byUser()
	}
	if o.Sensitive != nil || o.Privacy != "" {
		tool.Sensitive, tool.Why.Sensitive = cmp.Or(o.Privacy, scenario.Public) != scenario.Public || o.Sensitive != nil && *o.Sensitive, byUser()
	}
	switch texts := anyText(r); {
	case o.Outbound != nil:
		tool.Outbound = *o.Outbound
	case o.Audience == scenario.Nobody:
		tool.Outbound = ""
	case o.Audience != "" && len(texts) > 0 && !flow.Of(tool, nil).Emits():
		tool.Outbound = texts[0]
	}
	closed := tool.Outbound == "" && (o.Outbound != nil || o.Audience == scenario.Nobody)
	tool.Modes = flow.Of(tool, nil).Modes()
	for i := range tool.Modes {
		overrideMode(&tool.Modes[i], o, closed)
	}
	flow.Tidy(&tool.Labels)
}

func overrideMode(m *scenario.Mode, o scenario.Override, closed bool) {
	if o.Writers != scenario.Outsiders {
		m.Writers = cmp.Or(o.Writers, m.Writers)
	}
	if m.Privacy != scenario.Public {
		m.Privacy = cmp.Or(o.Privacy, m.Privacy)
	}
	if closed {
		m.Forward, m.Audience = "", scenario.Nobody
	} else if m.Audience != scenario.Nobody {
		m.Audience = cmp.Or(o.Audience, m.Audience)
	}
	m.Medium = cmp.Or(o.Medium, m.Medium)
	if m.Effect == scenario.Read {
		return
	}
	if o.Later == NoValue {
		m.Later = ""
	} else if o.Later != "" {
		m.Later, m.Stores, m.Harmless = o.Later, m.Stores || o.Later != scenario.Forwarded, false
	}
	if o.Harmless != nil {
		m.Harmless = *o.Harmless
	}
}
