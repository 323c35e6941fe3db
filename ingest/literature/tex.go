package literature

import (
	_ "embed"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

//go:embed tex.txt
var texTable string

// texCommands maps a command to its text. A combining mark is an accent on the
// next letter, and "-" drops the command with its first argument.
var texCommands = sync.OnceValue(func() map[string]string {
	commands := map[string]string{}
	for line := range strings.Lines(texTable) {
		if strings.HasPrefix(line, "# ") {
			continue
		}
		for _, entry := range strings.Fields(line) {
			at := strings.LastIndexByte(entry, '=')
			commands[entry[:at]] = entry[at+1:]
		}
	}
	return commands
})

// texReader turns TeX into text. Abstracts mix TeX with plain prose, so what
// does not look like TeX stays: "$5", "{user}", "C:\Users".
type texReader struct {
	rest string
	out  []byte
	// bibTeX says that all braces are markup.
	bibTeX bool
	math   bool
	// shown says for each open brace whether it was kept as text.
	shown []bool
	// argument is set when a brace here would open a command's argument.
	argument bool
	accent   string
}

func fromTeX(text string, bibTeX bool) string {
	t := texReader{rest: strings.NewReplacer("```", "```", "``", `"`, "''", `"`).Replace(text), bibTeX: bibTeX}
	for t.rest != "" {
		t.step()
	}
	return norm.NFC.String(string(t.out))
}

func (t *texReader) step() {
	c, argument := t.rest[0], t.argument
	t.rest, t.argument = t.rest[1:], false
	switch {
	case c == '\\':
		t.command()
	case c == '$' && (t.math || opensMath(t.rest)):
		t.math, t.rest = !t.math, strings.TrimPrefix(t.rest, "$")
	case c == '{':
		show := !t.bibTeX && !t.math && !argument && !strings.HasPrefix(t.rest, `\`) && (len(t.shown) == 0 || t.shown[len(t.shown)-1])
		if t.shown = append(t.shown, show); show {
			t.out = append(t.out, c)
		}
	case c == '}' && len(t.shown) > 0:
		if t.shown[len(t.shown)-1] {
			t.out = append(t.out, c)
		}
		t.shown = t.shown[:len(t.shown)-1]
	case c == '~' && t.afterWord() && !t.inPath():
		t.out = append(t.out, ' ')
	default:
		t.out = append(t.out, c)
		if isLetter(c) {
			t.out, t.accent = append(t.out, t.accent...), ""
		}
	}
}

// opensMath tells a formula from a price: it closes soon, and not before a digit.
func opensMath(rest string) bool {
	rest = strings.TrimPrefix(rest, "$")
	end := strings.IndexByte(rest[:min(len(rest), 400)], '$')
	if end <= 0 {
		return false
	}
	formula, after := rest[:end], rest[end+1:]
	if strings.ContainsAny(formula, `\^`) && strings.Count(formula, " ") < 4 || !strings.Contains(formula, " ") && !isDigit(formula[0]) {
		return true
	}
	return formula[end-1] != ' ' && (after == "" || !isDigit(after[0]))
}

func (t *texReader) command() {
	n := 0
	for n < len(t.rest) && isLetter(t.rest[n]) {
		n++
	}
	if n == 0 {
		t.symbol()
		return
	}
	name := t.rest[:n]
	t.rest = t.rest[n:]
	text, known := texCommands()[name]
	t.argument = strings.HasPrefix(t.rest, "{")
	switch {
	case text == "-":
		t.dropArgument()
	case isAccent(text):
		t.accent, t.rest = text, strings.TrimPrefix(t.rest, " ")
	case name == "frac":
		if top, bottom, ok := strings.Cut(t.rest[:min(len(t.rest), 100)], "}{"); ok && t.argument {
			t.out = append(t.out, fromTeX(top[1:], true)+"/"...)
			t.rest = t.rest[min(len(t.rest), 100)-len(bottom)-1:]
		}
	case known:
		t.out, t.accent = append(t.out, text+t.accent...), ""
	case t.argument && !strings.HasPrefix(t.rest, "{}"):
	case t.inPath():
		t.out = append(t.out, `\`+name...)
	default:
		// An author's own macro is usually the name of their system.
		t.out = append(t.out, name...)
	}
}

// symbol reads a command whose name is one sign.
func (t *texReader) symbol() {
	if t.rest == "" {
		return
	}
	sign := t.rest[:1]
	switch text := texCommands()[sign]; {
	case isAccent(text):
		t.accent, t.argument = text, true
	case strings.Contains("\\,;: \n", sign):
		t.out = append(t.out, ' ')
	case strings.Contains("()[]", sign):
		t.math = sign == "(" || sign == "["
	case !strings.Contains("-/!@", sign):
		t.out = append(t.out, sign...)
	}
	t.rest = t.rest[1:]
}

func (t *texReader) dropArgument() {
	if !t.argument {
		return
	}
	if end := closingBrace(t.rest[:min(len(t.rest), 1000)]); end >= 0 {
		t.rest = t.rest[end+1:]
	}
}

func (t *texReader) afterWord() bool { return len(t.out) > 0 && isLetter(t.out[len(t.out)-1]) }

// inPath reports whether the word being written starts like "C:\" or a link.
func (t *texReader) inPath() bool {
	word := string(t.out[max(0, len(t.out)-100):])
	word = word[strings.LastIndexAny(word, " \n")+1:]
	return len(word) >= 2 && word[1] == ':' || strings.Contains(word, "://")
}

// closingBrace returns the index of the brace that closes the one at the start, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func isAccent(text string) bool { return text >= "\u0300" && text <= "\u036f" }
func isLetter(c byte) bool      { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool       { return c >= '0' && c <= '9' }
