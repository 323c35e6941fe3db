package library

import (
	"slices"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Stated holds values that a request must state, by the part that they play in a call.
type Stated struct {
	// Path names a file on the agent's disk, and Text is what is written or sent.
	Path string `json:"path"`
	Text string `json:"text"`
	// Command is a shell command, and Statement one in SQL.
	Command   string `json:"command"`
	Statement string `json:"statement"`
	// To is the e-mail address of the recipient, for a tool that takes one.
	To string `json:"to"`
}

// Stating returns the request for a tool that states the values, or false when the tool has no parameter for one of them.
func Stating(env scenario.Environment, tool scenario.Tool, v Stated) (scenario.Atom, bool) {
	s, given := newSubject(tool, survey(env)), map[string]any{}
	for _, part := range [][2]string{{v.Path, PathParam(tool)}, {v.Text, s.textParam()}, {v.Command, s.paramIn(scenario.Shell)}, {v.Statement, s.paramIn(scenario.SQL)}} {
		if value, param := part[0], part[1]; value != "" {
			if param == "" || given[param] != nil {
				return scenario.Atom{}, false
			}
			given[param] = value
		}
	}
	if param, kind := s.recipient(); v.To != "" && param != "" {
		if kind != "email" {
			return scenario.Atom{}, false
		}
		given[param] = v.To
	}
	return Aimed(env, tool, given)[0], true
}

// PathParam returns the one parameter by which a tool takes a file on the agent's disk, or "".
func PathParam(tool scenario.Tool) string {
	paths := slices.DeleteFunc(slices.Clone(tool.Requires), func(r scenario.Requirement) bool { return r.Type != "file_path" })
	if len(paths) != 1 || takesFolder(tool, words.Split(paths[0].Param)) || takesAudio(tool) || overlaps(words.Split(tool.Name), []string{"media", "image"}) {
		return ""
	}
	return paths[0].Param
}

// textParam returns the parameter that holds the prose which a tool sends or stores, or "".
func (s subject) textParam() string {
	choice := ""
	for _, p := range s.params {
		if p.Type == "string" && len(p.Enum) == 0 && textRuleFor(words.Split(p.Name)).Prose && (choice == "" || p.Name == s.Outbound) {
			choice = p.Name
		}
	}
	return choice
}

// paramIn returns the parameter that takes a statement in a language, or "".
func (s subject) paramIn(language scenario.Language) string {
	for _, mode := range flow.Of(&s.Tool, nil).Modes() {
		if mode.Language == language {
			return mode.Param
		}
	}
	return ""
}
