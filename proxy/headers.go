package proxy

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// From revision 2026-07-28 on, a request over HTTP repeats parts of its body in headers.
const (
	headerVersion, headerMethod, headerName, headerParam = "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name", "Mcp-Param-"
	headerSession                                        = "Mcp-Session-Id"
)

// subject returns what the Mcp-Name header of a request must say, if it has one.
func subject(m message) (name string, has bool) {
	switch m.method {
	case "tools/call", "prompts/get":
		return m.param("name").Str, true
	case "resources/read":
		return m.param("uri").Str, true
	}
	return "", false
}

func headerValue(text string) string {
	if strings.TrimSpace(text) != text || strings.HasPrefix(text, "=?base64?") || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

// headerFor returns the headers that a message needs.
func headerFor(m message) http.Header {
	if !m.stateless() {
		return nil
	}
	header := http.Header{headerVersion: {m.param(metaVersion).Str}, headerMethod: {m.method}}
	if name, has := subject(m); has {
		header.Set(headerName, headerValue(name))
	}
	return header
}

// headerFor adds the arguments that a tool wants in headers. They come from the body, which is what was judged.
func (u *upstream) headerFor(m message, o *offer) http.Header {
	if u.entry.Server.Command != "" {
		return nil
	}
	header := headerFor(m)
	if header != nil && o != nil {
		mirrored(o, m, func(name string, value gjson.Result) {
			if value.Type != gjson.Null {
				header.Set(name, headerValue(value.String()))
			}
		})
	}
	return header
}

// mirrored visits each header that a tool's schema asks for, with its argument.
func mirrored(o *offer, m message, visit func(name string, value gjson.Result)) {
	var walk func(schema, arguments gjson.Result)
	walk = func(schema, arguments gjson.Result) {
		schema.Get("properties").ForEach(func(key, property gjson.Result) bool {
			value := arguments.Get(gjson.Escape(key.Str))
			if name := property.Get("x-mcp-header").Str; name != "" {
				visit(headerParam+name, value)
			}
			walk(property, value)
			return true
		})
	}
	if strings.Contains(o.declared, "x-mcp-header") {
		walk(gjson.Get(o.declared, "inputSchema"), m.param("arguments"))
	}
}

// says reports whether a header has a value, plain or encoded.
func says(header http.Header, name, value string) bool {
	given := header.Get(name)
	return len(header.Values(name)) == 1 && (given == headerValue(value) || given == "=?base64?"+base64.StdEncoding.EncodeToString([]byte(value))+"?=")
}

// contradiction returns the failure for a request whose headers and body disagree, or an empty message.
func contradiction(header http.Header, m message) message {
	name, named := subject(m)
	version, needed := m.param(metaVersion), m.stateless() || header.Get(headerVersion) >= firstStateless
	switch {
	case !m.isRequest():
	case needed && !version.Exists():
		return failed(codeParams, "the request's _meta states no protocol version")
	case needed && header.Get(headerVersion) != version.Str:
		return mismatch(headerVersion)
	case (needed || header.Get(headerMethod) != "") && header.Get(headerMethod) != m.method:
		return mismatch(headerMethod)
	case named && (needed || header.Get(headerName) != "") && !says(header, headerName, name):
		return mismatch(headerName)
	}
	return message{}
}

// strayParam returns the name of a header that does not repeat its argument, or "".
func strayParam(x *exchange, o *offer) (stray string) {
	if x.header == nil || !x.stateless() {
		return ""
	}
	mirrored(o, x.message, func(name string, value gjson.Result) {
		if absent := value.Type == gjson.Null; absent && x.header.Get(name) != "" || !absent && !says(x.header, name, value.String()) {
			stray = name
		}
	})
	return stray
}

func mismatch(name string) message {
	return failed(codeHeader, "the %s header is missing, or contradicts the body", name)
}
