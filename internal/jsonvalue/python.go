package jsonvalue

import (
	"encoding/json"
	"strconv"
	"strings"
)

// maxPythonDepth is how deep a Python value may nest.
const maxPythonDepth = 100

// Python decodes text that is how Python prints a dict, a list or an object, and is nil otherwise. An object
// with named arguments becomes a JSON object. What JSON has no form for, such as a date or an enum, stays text.
func Python(text string) any {
	p := python{rest: text}
	value := p.value(maxPythonDepth)
	if p.failed || strings.TrimSpace(p.rest) != "" {
		return nil
	}
	switch value.(type) {
	case map[string]any, []any:
		return value
	}
	return nil
}

type python struct {
	rest   string
	failed bool
}

func (p *python) take(mark string) bool {
	var found bool
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), mark)
	return found
}

func (p *python) name() string {
	p.take("")
	end := strings.IndexFunc(p.rest, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("_.+-", r)
	})
	if end < 0 {
		end = len(p.rest)
	}
	name := p.rest[:end]
	p.rest = p.rest[end:]
	return name
}

func (p *python) value(depth int) any {
	p.take("")
	start := p.rest
	switch {
	case depth == 0 || p.rest == "":
	case p.take("'"), p.take(`"`):
		return p.quoted(start[0])
	case p.take("["):
		return p.items("]", depth)
	case p.take("("):
		return p.items(")", depth)
	case p.take("{"):
		return p.items("}", depth)
	case p.take("<"):
		if inside, rest, found := strings.Cut(p.rest, ">"); found {
			p.rest = rest
			return inside
		}
	default:
		return p.named(depth)
	}
	p.failed = true
	return nil
}

// named reads a constant, a number or a call.
func (p *python) named(depth int) any {
	start := p.rest
	name := p.name()
	switch {
	case name == "None":
		return nil
	case name == "True", name == "False":
		return name == "True"
	case name != "" && strings.HasPrefix(p.rest, "("):
		p.take("(")
		if fields, ok := p.items(")", depth).(map[string]any); ok && !strings.HasPrefix(name, "datetime.") {
			return fields
		}
		return start[:len(start)-len(p.rest)]
	}
	_, err := strconv.ParseFloat(name, 64)
	if p.failed = p.failed || err != nil; !json.Valid([]byte(name)) {
		return name
	}
	return narrow(json.Number(name))
}

// items reads up to a closing mark. They make an object when any has a key, and the others then have their place as theirs.
func (p *python) items(end string, depth int) any {
	list, fields := []any{}, map[string]any{}
	for !p.failed && !p.take(end) {
		before := p.rest
		if name := p.name(); name != "" && p.take("=") {
			fields[name] = p.value(depth - 1)
		} else {
			p.rest = before
			if item := p.value(depth - 1); end == "}" && p.take(":") {
				fields[Text(item)] = p.value(depth - 1)
			} else {
				list = append(list, item)
			}
		}
		p.failed = p.failed || !p.take(",") && !strings.HasPrefix(p.rest, end)
	}
	if len(fields) == 0 && (end != "}" || len(list) > 0) {
		return list
	}
	for i, item := range list {
		fields[strconv.Itoa(i)] = item
	}
	return fields
}

func (p *python) quoted(quote byte) string {
	var text strings.Builder
	for {
		at := strings.IndexAny(p.rest, `\`+string(quote))
		if at < 0 {
			p.failed = true
			return ""
		}
		text.WriteString(p.rest[:at])
		if p.rest = p.rest[at:]; p.rest[0] == quote {
			p.rest = p.rest[1:]
			return text.String()
		}
		r, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			r, rest = '\\', p.rest[1:]
		}
		text.WriteRune(r)
		p.rest = rest
	}
}
