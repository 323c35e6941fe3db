package proxy

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
	"github.com/pivotmap/pivotmap/scenario"
)

// list is a kind of thing that servers list, besides tools.
type list struct {
	method, capability, key, field string
	table                          func(*routes) *map[string]route
}

var (
	prompts   = list{"prompts/list", "prompts", "prompts", "name", func(r *routes) *map[string]route { return &r.prompts }}
	resources = list{"resources/list", "resources", "resources", "uri", func(r *routes) *map[string]route { return &r.resources }}
	templates = list{"resources/templates/list", "resources", "resourceTemplates", "uriTemplate", func(r *routes) *map[string]route { return &r.templates }}
)

// relay answers any request that is not about tools or the handshake.
func (s *session) relay(x *exchange) {
	at := slices.IndexFunc([]list{prompts, resources, templates}, func(l list) bool { return l.method == x.method })
	switch {
	case s.smuggles(x):
		x.reply(failed(codeParams, "the policy does not let this request through"))
	case len(s.upstreams) == 1:
		s.upstreams[0].relayTo(x, x.message, x.reply)
	case at >= 0:
		x.reply(s.gather(x, []list{prompts, resources, templates}[at], true))
	case x.method == "ping":
		x.reply(message{result: "{}"})
	case x.method == "logging/setLevel":
		s.each(s.able("logging"), func(_ int, u *upstream) { _, _ = u.await(x.ctx, x.message) }) // A server that is down logs nothing.
		x.reply(message{result: "{}"})
	case x.method == "subscriptions/listen":
		s.listen(x)
	case x.method == "prompts/get":
		s.relayByName(x, prompts, x.param("name").Str, func(name string) string { return with(x.params, "name", name) })
	case x.method == "completion/complete" && x.param("ref.type").Str == "ref/prompt":
		s.relayByName(x, prompts, x.param("ref.name").Str, func(name string) string { return with(x.params, "ref", with(x.param("ref").Raw, "name", name)) })
	case x.method == "completion/complete", strings.HasPrefix(x.method, "resources/"):
		s.relayByName(x, resources, cmp.Or(x.param("uri").Str, x.param("ref.uri").Str), func(string) string { return x.params })
	default:
		x.reply(failed(codeMethod, "the method %.80q is not known", x.method))
	}
}

// smuggles reports whether a request would get round the policy: a task's result is not redacted,
// and a web address that no server listed can carry data out like a call that fetches it.
func (s *session) smuggles(x *exchange) bool {
	if s.Observe || len(s.Policy.Controls) == 0 {
		return false
	}
	if strings.HasPrefix(x.method, "tasks/") {
		return slices.ContainsFunc(s.Policy.Controls, func(c scenario.Control) bool { return c.Kind == scenario.Redact })
	}
	uri := x.param("uri").Str
	if scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(uri)), ":"); !slices.Contains([]string{"http", "https", "ftp", "ws", "wss"}, scheme) {
		return false
	}
	read := false
	if err := s.consult(func(g *enforce.Guard) { read = g.Summary().Untrusted != "" }); err == nil && !read {
		return false
	}
	s.gather(x, resources, false)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.resources[uri].to == nil
}

func (s *session) able(capability string) []*upstream {
	return slices.DeleteFunc(slices.Clone(s.upstreams), func(u *upstream) bool { return !u.has(capability) })
}

func (u *upstream) relayTo(x *exchange, m message, done func(message)) {
	if _, err := u.ready(); err != nil {
		done(u.down().plain())
		return
	}
	u.request(x.ctx, x, m, u.headerFor(m, nil), func(reply message) {
		if meta := gjson.Get(reply.result, metaSubscription); meta.Exists() {
			reply.result = with(reply.result, "_meta", with(gjson.Get(reply.result, "_meta").Raw, "io.modelcontextprotocol/subscriptionId", x.id))
		}
		done(u.heard(x.method, reply))
	})
}

// heard notes an answer on its way to the client. What a model is shown counts as outsiders' text. Menus count only by the orders in them.
func (u *upstream) heard(method string, reply message) message {
	own, code := u.Policy.Servers[u.name()].Own, gjson.Get(reply.failure, "code").Int()
	switch {
	case reply.method == lost, reply.result == "{}":
	case reply.failure != "":
		// A client probes for methods before its model has asked for anything.
		u.hear(u.name(), "error", reply.failure, !own && code != codeMethod && slices.Contains([]string{"resources/read", "prompts/get"}, method), false)
	case method == "prompts/get":
		u.hear(u.name(), "prompt", reply.result, !own, false)
	case method == resources.method:
		u.hear(u.name(), "list of resources", reply.result, !own && gjson.Get(reply.result, "resources.0").Exists(), false)
	case slices.Contains([]string{prompts.method, templates.method, "completion/complete", "subscriptions/listen", "resources/subscribe", "resources/unsubscribe", "logging/setLevel", "ping"}, method):
		u.hear(u.name(), method, reply.result, false, false)
	default:
		u.hear(u.name(), strings.TrimSuffix(method, "s/read"), reply.result, true, true)
	}
	return reply.plain()
}

// plain returns an answer without the mark of one that the proxy made up.
func (m message) plain() message {
	m.method = ""
	return m
}

// gather joins the servers' lists, and notes which server has each item. Shown says that the client will get the result.
func (s *session) gather(x *exchange, l list, shown bool) message {
	some := s.able(l.capability)
	pages, items := make([]message, len(some)), make([][]gjson.Result, len(some))
	s.each(some, func(i int, u *upstream) { items[i], pages[i], _ = u.pages(x.ctx, x.message, l.method, l.key) })
	counts, table := map[string]int{}, map[string]route{}
	for _, item := range slices.Concat(items...) {
		counts[item.Get(l.field).Str]++
	}
	var all []string
	for i, u := range some {
		from := len(all)
		for _, item := range items[i] {
			own, entry := item.Get(l.field).Str, item.Raw
			name := own
			if l.method == prompts.method && counts[own] > 1 {
				name = prefixed(u, own)
				entry = with(entry, l.field, jsonvalue.Encode(name))
			}
			if table[name].to == nil {
				table[name], all = route{to: u, name: own}, append(all, entry)
			}
		}
		if shown {
			u.heard(l.method, joined(pages[i:i+1], l.key, all[from:]))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	*l.table(&s.routes) = table
	return joined(pages, l.key, all)
}

// owner returns the server of a prompt or a resource. An address that none lists goes by the longest template that it starts like.
func (s *session) owner(l list, name string) route {
	s.mu.Lock()
	defer s.mu.Unlock()
	best, longest := (*l.table(&s.routes))[name], 0
	for template, r := range s.templates {
		start, _, _ := strings.Cut(template, "{")
		if l.method == resources.method && (best.to == nil || longest > 0) && len(start) > longest && strings.HasPrefix(name, start) {
			best, longest = r, len(start)
		}
	}
	return best
}

func (s *session) relayByName(x *exchange, l list, name string, renamed func(quoted string) string) {
	r := s.owner(l, name)
	if some := s.able(l.capability); r.to == nil && len(some) == 1 {
		r = route{to: some[0], name: name}
	}
	if r.to == nil {
		if s.gather(x, l, false); l.method == resources.method {
			s.gather(x, templates, false)
		}
		r = s.owner(l, name)
	}
	if r.to == nil {
		x.reply(failed(codeParams, "no server lists %.200q", name))
		return
	}
	r.to.relayTo(x, message{method: x.method, params: renamed(jsonvalue.Encode(r.name))}, x.reply)
}

// listen subscribes to every server, and ends when they all have.
func (s *session) listen(x *exchange) {
	meta := `{"_meta":{"io.modelcontextprotocol/subscriptionId":` + x.id + `}}`
	x.send(message{method: "notifications/subscriptions/acknowledged", params: with(meta, "notifications", x.param("notifications").Raw)}.encode())
	var left atomic.Int64
	left.Store(int64(len(s.upstreams)))
	s.each(s.upstreams, func(_ int, u *upstream) {
		m, wanted := x.message, x.param("notifications")
		if uris := wanted.Get("resourceSubscriptions"); uris.Exists() {
			own := []string{}
			for _, uri := range uris.Array() {
				if to := s.owner(resources, uri.Str).to; to == u || to == nil && u.has("resources.subscribe") {
					own = append(own, uri.Str)
				}
			}
			m.params = with(m.params, "notifications", with(wanted.Raw, "resourceSubscriptions", jsonvalue.Encode(own)))
		}
		u.relayTo(x, m, func(message) {
			if left.Add(-1) == 0 {
				x.reply(message{result: with(meta, "resultType", `"complete"`)})
			}
		})
	})
}
