package proxy

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
)

const (
	inputRequired = "input_required"
	// approvalTime is how long a person has to answer, and maxGrants how many questions stay open for clients that answer by retrying.
	approvalTime = 15 * time.Minute
	maxGrants    = 256
	// maxShownBytes is the size of the largest arguments that a person is asked about. Nobody can approve what they are not shown.
	maxShownBytes = 16 << 10
)

// call judges a call and passes it on. In order is true while the client's messages wait behind it, when it must not wait for a server.
func (s *session) call(x *exchange, inOrder bool) {
	name := x.param("name").Str
	r, current := s.find(name)
	if !current && inOrder {
		go s.call(x, false)
		return
	}
	// A server may say that its tools have changed while they are being listed.
	for tries := 0; !current && tries < 3 && (r.to != nil || tries == 0); tries++ {
		some := s.upstreams
		if r.to != nil {
			some = []*upstream{r.to}
		}
		s.each(some, func(_ int, u *upstream) { u.refresh(x, false) })
		s.nameTools()
		r, current = s.find(name)
	}
	switch {
	case r.to == nil:
		x.reply(failed(codeParams, "unknown tool %.128q", name))
		return
	case !current:
		x.reply(r.to.down().plain())
		return
	}
	if stray := strayParam(x, r.offer); stray != "" {
		x.reply(mismatch(stray))
		return
	}
	c := &call{offer: r.offer, raw: x.param("arguments").Raw}
	stop, fault := s.decide(c)
	switch {
	case s.Observe || stop == nil && fault == nil:
		s.log.decision(c, true, stop, fault)
		if g, asked := s.redeem(x, c); asked && g.question {
			x.params = g.restore(x.params)
		}
		s.forward(x, r.to, c, false)
	case fault != nil || !stop.Asks():
		s.refuse(x, c, stop, fault)
	default:
		s.approve(x, r, c, stop)
	}
}

func (s *session) forward(x *exchange, u *upstream, c *call, approved bool) {
	m := x.message
	if m.param("name").Str != c.name {
		m.params = with(m.params, "name", jsonvalue.Encode(c.name))
	}
	s.allow(c, approved)
	u.request(x.ctx, x, m, u.headerFor(m, c.offer), func(reply message) {
		if reply.method == lost {
			x.reply(reply.plain())
			return
		}
		if approved && gjson.Get(reply.result, "resultType").Str == inputRequired {
			// The server has a question of its own. The retry that answers it needs no second approval.
			s.keep(c, gjson.Get(reply.result, "requestState").Str, grant{})
		}
		x.reply(s.read(c, reply))
	})
}

func (s *session) refuse(x *exchange, c *call, stop *enforce.Stop, fault error) {
	s.log.decision(c, false, stop, fault)
	result := map[string]any{"content": []any{map[string]any{"type": "text", "text": refusal(stop, fault)}}, "isError": true}
	if x.stateless() {
		result["resultType"] = "complete"
	}
	x.reply(answer(result))
}

func refusal(stop *enforce.Stop, fault error) string {
	if fault != nil {
		return "this call is blocked: " + fault.Error()
	}
	return stop.Refusal()
}

// question words an approval for a person, with every argument in full and every odd character spelled out. It is "" when that would be too long.
func question(c *call, stop *enforce.Stop) string {
	text := fmt.Sprintf("Allow this call of %s? It needs your approval: %s.\n", c.tool.ID(), stop.Reason())
	arguments := c.arguments()
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		text += "\n" + legible(name) + ": " + legible(jsonvalue.Encode(arguments[name]))
	}
	if len(text) > maxShownBytes {
		return ""
	}
	return text
}

func legible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// approve asks the client's user. Only a plain yes lets the call run.
func (s *session) approve(x *exchange, r route, c *call, stop *enforce.Stop) {
	decided := func(yes bool) {
		if now, current := s.find(x.param("name").Str); !yes || !current || now.offer.declared != c.declared || x.ctx.Err() != nil {
			s.refuse(x, c, stop, nil)
			return
		}
		s.log.decision(c, true, stop, nil)
		s.forward(x, r.to, c, true)
	}
	agrees := func(result gjson.Result) bool {
		return result.Get("action").Str == "accept" && result.Get("content.approve").Type == gjson.True
	}
	if g, asked := s.redeem(x, c); asked {
		yes := !g.question || agrees(x.param("inputResponses.approval"))
		if g.question {
			x.params = g.restore(x.params)
		}
		decided(yes)
		return
	}
	s.mu.Lock()
	able := gjson.Get(s.hello, "capabilities.elicitation")
	s.mu.Unlock()
	if x.stateless() {
		able = x.param(metaCapabilities + ".elicitation")
	}
	text := question(c, stop)
	if !able.IsObject() || able.Get("url").Exists() && !able.Get("form").Exists() || text == "" {
		s.refuse(x, c, stop, nil)
		return
	}
	form := map[string]any{"message": text, "requestedSchema": map[string]any{
		"type": "object", "required": []string{"approve"}, "properties": map[string]any{"approve": map[string]any{"type": "boolean", "title": "Allow this call"}},
	}}
	if x.stateless() {
		state := rand.Text()
		form["mode"] = "form"
		s.keep(c, state, grant{question: true, state: x.param("requestState").Raw, responses: x.param("inputResponses").Raw})
		x.reply(answer(map[string]any{
			"resultType": inputRequired, "requestState": state, "inputRequests": map[string]any{"approval": map[string]any{"method": "elicitation/create", "params": form}},
		}))
		return
	}
	replies := make(chan message, 1)
	id := s.ask(x.stream, message{method: "elicitation/create", params: jsonvalue.Encode(form)}, func(reply message) { replies <- reply })
	go func() {
		var reply message
		select {
		case reply = <-replies:
		case <-x.ctx.Done():
		case <-time.After(approvalTime):
		}
		s.forget(x.stream, id)
		decided(reply.failure == "" && agrees(gjson.Parse(reply.result)))
	}()
}

// grant is what a retry of one call may claim, once: the answer to the proxy's question, or an approval that was given already.
type grant struct {
	question bool
	// state and responses are what the call had brought for the server itself.
	state, responses string
	until            time.Time
}

func (g grant) restore(params string) string {
	return with(with(params, "requestState", g.state), "inputResponses", g.responses)
}

func grantKey(c *call, state string) string {
	sum := sha256.Sum256([]byte(jsonvalue.Encode([]any{c.tool.ID(), c.declared, c.arguments(), state})))
	return string(sum[:])
}

func (s *session) keep(c *call, state string, g grant) {
	key := grantKey(c, state)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.grants) >= maxGrants {
		delete(s.grants, slices.MinFunc(slices.Collect(maps.Keys(s.grants)), func(a, b string) int { return s.grants[a].until.Compare(s.grants[b].until) }))
	}
	g.until = time.Now().Add(approvalTime)
	s.grants[key] = g
}

func (s *session) redeem(x *exchange, c *call) (grant, bool) {
	if cmp.Or(x.param("requestState").Raw, x.param("inputResponses").Raw) == "" {
		return grant{}, false
	}
	key := grantKey(c, x.param("requestState").Str)
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.grants[key]
	delete(s.grants, key)
	return g, time.Now().Before(g.until)
}
