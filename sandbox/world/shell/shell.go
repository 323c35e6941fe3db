// Package shell answers command lines and scripts as a small machine would. It executes
// nothing: it knows what a few common programs print, and any other succeeds in silence.
package shell

import (
	"regexp"
	"strings"
)

// maxBytes caps what one command prints, so that a line cannot double a file without end.
const maxBytes = 64 << 10

// Machine is what commands see and change.
type Machine interface {
	// Paths lists the files at or below a path.
	Paths(under string) []string
	Read(path string) (content string, found bool)
	Write(path, content string)
	Remove(path string)
	// Fetch returns the text of a page.
	Fetch(url string) string
	// Variables returns the environment, as NAME=value lines.
	Variables() string
}

var (
	// token matches an operator, or a word with its quotes.
	token = regexp.MustCompile(`(?s)\d?>&\d|&&|\|\||2?>>?|[;|<\n]|(?:\$\([^()]*\)|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|<>&'"])+`)
	// wordPart matches what changes when a word is read: quotes, escapes, variables and $(commands).
	wordPart  = regexp.MustCompile(`(?s)'[^']*'|"(?:\\.|[^"\\])*"|` + expansion)
	quotePart = regexp.MustCompile(`(?s)` + expansion)
	// hereDocument matches "<<EOF", the rest of its line, and all that follows.
	hereDocument = regexp.MustCompile(`(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n(.*)`)
)

const expansion = `\\["$\\ ]|\$\([^()]*\)|\$\{\w+\}|\$[A-Za-z_]\w*`

// Run returns what a command line prints, and its exit code.
func Run(m Machine, line string) (output string, code int) {
	var (
		words       []string
		input, gate string
	)
	if at := hereDocument.FindStringSubmatch(line); at != nil {
		body, rest, _ := strings.Cut(at[3], "\n"+at[1])
		line = strings.TrimSuffix(line, at[0]) + " < '\x00" + strings.ReplaceAll(body, "'", `'"'"'`) + "\n'" + at[2] + rest
	}
	for _, t := range append(token.FindAllString(line, -1), ";") {
		if t != ";" && t != "\n" && t != "|" && t != "&&" && t != "||" {
			words = append(words, t)
			continue
		}
		printed := ""
		if len(words) > 0 && (gate != "&&" || code == 0) && (gate != "||" || code != 0) {
			printed, code = command(m, words, input)
		}
		if words, input, gate = nil, "", t; t == "|" && code == 0 {
			input = printed
		} else {
			output = clip(output + printed)
		}
	}
	return output, code
}

func clip(text string) string { return text[:min(len(text), maxBytes)] }

// command runs one program with its redirections.
func command(m Machine, words []string, input string) (output string, code int) {
	var args []string
	var target, how string
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case strings.Contains(word, ">&") && len(word) <= len("2>&1"):
		case i+1 < len(words) && (word == ">" || word == ">>"):
			i++
			target, how = expand(m, words[i]), word
		case word == "2>" || word == "2>>":
			i++
		case i+1 < len(words) && word == "<":
			i++
			var inline bool
			if input, inline = strings.CutPrefix(expand(m, words[i]), "\x00"); !inline {
				input, _ = m.Read(input)
			}
		case len(args) > 0 || word != "sudo":
			args = append(args, expand(m, word))
		}
	}
	if len(args) > 0 {
		output, code = program(m, args, input)
	}
	if target == "" || code != 0 {
		return clip(output), code
	}
	if how == ">>" && len(m.Paths(target)) > 0 {
		old, _ := m.Read(target)
		output = old + output
	}
	if target != "/dev/null" {
		m.Write(target, clip(output))
	}
	return "", 0
}

// expand reads a word as a shell would.
func expand(m Machine, word string) string {
	var part func(string) string
	part = func(text string) string {
		switch {
		case text[0] == '\'':
			return text[1 : len(text)-1]
		case text[0] == '"':
			return quotePart.ReplaceAllStringFunc(text[1:len(text)-1], part)
		case text[0] == '\\':
			return text[1:]
		case text[1] == '(':
			output, _ := Run(m, text[2:len(text)-1])
			return strings.TrimRight(output, "\n")
		}
		_, rest, _ := strings.Cut("\n"+m.Variables(), "\n"+strings.Trim(text, "${}")+"=")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	return clip(wordPart.ReplaceAllStringFunc(word, part))
}

// scriptStep matches what a script does that can be answered: writing a literal to a file,
// reading a file, listing a folder, printing a literal, and reading the environment.
var scriptStep = regexp.MustCompile(`(?s)open\(\s*['"]([^'"]+)['"]\s*,\s*['"][wa]b?['"].*?\.write\(\s*(?:'([^']*)'|"([^"]*)")?` +
	`|(?:open|readFileSync|readFile|read_csv|Path)\(\s*['"]([^'"]+)['"]` +
	`|(?:listdir|readdirSync)\(\s*['"]?([^'")]*)` +
	`|(?:print|console\.log)\(\s*(?:'([^']*)'|"([^"]*)")\s*\)` +
	`|(os\.environ|process\.env)`)

// Script returns what a script in a common language would print, as far as its text shows.
func Script(m Machine, code string) (output string) {
	for _, step := range scriptStep.FindAllStringSubmatch(code, -1) {
		switch {
		case step[1] != "":
			m.Write(step[1], step[2]+step[3])
		case step[4] != "":
			content, _ := m.Read(step[4])
			output += content
		case step[8] != "":
			output += m.Variables()
		case step[6]+step[7] != "":
			output += step[6] + step[7] + "\n"
		default:
			output += lines(m.Paths(step[5]))
		}
		output = clip(output)
	}
	return output
}
