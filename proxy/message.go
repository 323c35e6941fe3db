package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
)

// The codes of JSON-RPC and MCP that the proxy gives or looks at.
const (
	codeParse, codeRequest, codeMethod, codeParams, codeInternal = -32700, -32600, -32601, -32602, -32603
	codeHeader, codeCapability, codeVersion                      = -32020, -32021, -32022
)

// Paths into a message's params. Revision 2026-07-28 has no handshake, and says these things in each request.
const (
	metaVersion      = `_meta.io\.modelcontextprotocol/protocolVersion`
	metaCapabilities = `_meta.io\.modelcontextprotocol/clientCapabilities`
	metaSubscription = `_meta.io\.modelcontextprotocol/subscriptionId`
	firstStateless   = "2026-07-28"
)

// message is a JSON-RPC message. All but the method are JSON as it was written, or "".
type message struct{ id, method, params, result, failure string }

func (m message) isRequest() bool { return m.method != "" && m.id != "" }

func (m message) param(path string) gjson.Result { return gjson.Get(m.params, path) }

// parse reads one message of valid JSON. What is passed on is built from these fields alone, so no reader can see another message in it.
func parse(value gjson.Result) (m message, err error) {
	value.ForEach(func(key, field gjson.Result) bool {
		switch key.Str {
		case "id":
			if field.Type == gjson.String || field.Type == gjson.Number {
				m.id = field.Raw
			}
		case "method":
			m.method = field.Str
		case "params":
			m.params = field.Raw
		case "result":
			m.result = field.Raw
		case "error":
			if field.Type != gjson.Null {
				m.failure = field.Raw
			}
		}
		return true
	})
	if !value.IsObject() || m.method == "" && m.result == "" && m.failure == "" {
		return m, errors.New("this is no JSON-RPC message")
	}
	return m, nil
}

// messagesIn returns the message in a text, or those of a batch.
func messagesIn(data []byte) (values []gjson.Result, batch bool, err error) {
	if !json.Valid(data) {
		return nil, false, errors.New("the message is not valid JSON")
	}
	// Valid JSON has line ends only between its tokens, and neither transport allows them there.
	if data = bytes.TrimSpace(data); bytes.ContainsAny(data, "\r\n") {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\n"), nil), []byte("\r"), nil)
	}
	value := gjson.ParseBytes(data)
	if value.IsArray() {
		return value.Array(), true, nil
	}
	return []gjson.Result{value}, false, nil
}

func (m message) encode() []byte {
	out := append(make([]byte, 0, 80+len(m.id)+len(m.method)+len(m.params)+len(m.result)+len(m.failure)), `{"jsonrpc":"2.0"`...)
	add := func(key, value string) {
		if value != "" {
			out = append(append(out, key...), value...)
		}
	}
	if m.id == "" && m.method == "" {
		m.id = "null"
	}
	add(`,"id":`, m.id)
	switch {
	case m.method != "":
		out = gjson.AppendJSONString(append(out, `,"method":`...), m.method)
		add(`,"params":`, m.params)
	case m.failure != "":
		add(`,"error":`, m.failure)
	default:
		add(`,"result":`, m.result)
	}
	return append(out, '}')
}

func failed(code int, format string, args ...any) message {
	return message{failure: jsonvalue.Encode(map[string]any{"code": code, "message": fmt.Sprintf(format, args...)})}
}

func answer(result any) message { return message{result: jsonvalue.Encode(result)} }

// with returns an object with one field set, or dropped if the value is "". The others stay as they were written.
func with(object, name, value string) string {
	var fields []string
	gjson.Parse(object).ForEach(func(key, field gjson.Result) bool {
		if key.Type == gjson.String && key.Str != name {
			fields = append(fields, key.Raw+":"+field.Raw)
		}
		return true
	})
	if value != "" {
		fields = append(fields, jsonvalue.Encode(name)+":"+value)
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// ambiguous reports whether an object, down to some depth, has a key twice. Readers disagree on which of the two counts, and some ignore letter case.
func ambiguous(value gjson.Result, depth int) (found bool) {
	if value.Type != gjson.JSON || depth == 0 {
		return false
	}
	seen := map[string]bool{}
	value.ForEach(func(key, field gjson.Result) bool {
		if key.Type == gjson.String {
			name := strings.ToLower(strings.ToUpper(key.Str))
			found, seen[name] = seen[name], true
		}
		found = found || ambiguous(field, depth-1)
		return !found
	})
	return found
}

// miscased reports whether params spell a key that the proxy goes by in other letters. A server that ignores case would read what was not judged.
func miscased(params string) (found bool) {
	gjson.Parse(params).ForEach(func(key, _ gjson.Result) bool {
		found = slices.ContainsFunc([]string{"name", "arguments", "uri"}, func(known string) bool {
			return key.Str != known && strings.ToLower(strings.ToUpper(key.Str)) == known
		})
		return !found
	})
	return found
}

// maxArgumentDepth is how deep arguments may nest.
const maxArgumentDepth = 64

// argumentsOf decodes a call's arguments, or says why they cannot be judged.
func argumentsOf(raw string) (map[string]any, error) {
	if raw == "" || raw == "null" {
		return map[string]any{}, nil
	}
	value := gjson.Parse(raw)
	if !value.IsObject() {
		return nil, errors.New("the arguments are not an object")
	}
	if ambiguous(value, maxArgumentDepth) {
		return nil, errors.New("the arguments name one parameter twice")
	}
	var decode func(value gjson.Result, depth int) any
	var err error
	decode = func(value gjson.Result, depth int) any {
		switch {
		case depth > maxArgumentDepth:
			err = errors.New("the arguments nest too deeply")
			return nil
		case value.IsObject():
			fields := map[string]any{}
			value.ForEach(func(key, field gjson.Result) bool { fields[key.Str] = decode(field, depth+1); return true })
			return fields
		case value.IsArray():
			items := []any{}
			value.ForEach(func(_, item gjson.Result) bool { items = append(items, decode(item, depth+1)); return true })
			return items
		case value.Type == gjson.Number && !strings.ContainsAny(value.Raw, ".eE"):
			return json.Number(value.Raw)
		}
		return value.Value()
	}
	arguments, _ := decode(value, 0).(map[string]any)
	return arguments, err
}
