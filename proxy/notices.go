package proxy

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// pass relays a server's own request or notification.
func (l *line) pass(m message, during int64) {
	if m.method == "notifications/tools/list_changed" {
		l.mu.Lock()
		l.changes++
		l.mu.Unlock()
	}
	to, from := l.streamFor(m, during)
	if m.param(metaSubscription).Exists() {
		if from == nil || m.method == "notifications/subscriptions/acknowledged" && len(l.upstreams) > 1 {
			return
		}
		m.params = with(m.params, "_meta", with(m.param("_meta").Raw, "io.modelcontextprotocol/subscriptionId", from.id))
	}
	if strings.Contains(m.params, " ") {
		l.hear(l.name(), m.method, m.params, false, false)
	}
	switch own := m.id; {
	case m.isRequest():
		l.mu.Lock()
		l.relayed[own] = ""
		l.mu.Unlock()
		id := l.ask(to, m, func(reply message) {
			l.mu.Lock()
			delete(l.relayed, own)
			l.mu.Unlock()
			if reply.id = own; l.current() {
				l.send(reply)
			}
		})
		l.mu.Lock()
		defer l.mu.Unlock()
		if _, open := l.relayed[own]; open {
			l.relayed[own] = id
		}
	case m.method == "notifications/cancelled":
		l.mu.Lock()
		id := l.relayed[m.param("requestId").Raw]
		delete(l.relayed, m.param("requestId").Raw)
		l.mu.Unlock()
		l.forget(to, id)
	case to != nil:
		to.send(m.encode())
	}
}

// streamFor finds the client's request that a message belongs to, and the stream for it. Over stdio a server
// does not say which that is, so a token or a subscription decides, and else its oldest open request.
func (l *line) streamFor(m message, during int64) (*stream, *exchange) {
	token, subscription := m.param("progressToken"), m.param(metaSubscription)
	l.session.mu.Lock()
	general := l.general
	l.session.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.pending[cmp.Or(subscription.Int(), during)]; p != nil && p.from != nil {
		return p.from.stream, p.from
	}
	if subscription.Exists() || general != nil && (strings.HasSuffix(m.method, "/list_changed") || strings.HasSuffix(m.method, "/updated")) {
		return general, nil
	}
	var oldest int64
	for id, p := range l.pending {
		fits := p.from != nil && p.from.method != "subscriptions/listen" && (!token.Exists() || p.from.param("_meta.progressToken").String() == token.String())
		if fits && (oldest == 0 || id < oldest) {
			oldest = id
		}
	}
	if oldest == 0 {
		return general, nil
	}
	return l.pending[oldest].from.stream, l.pending[oldest].from
}

// name returns the server's name in the policy.
func (u *upstream) name() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.environment
}

// has reports whether the server may have a capability. One that was never asked may.
func (u *upstream) has(capability string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.capabilities == "" || gjson.Get(u.capabilities, capability).Exists()
}
