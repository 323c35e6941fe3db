package audit

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// Work is counted in bytes searched. sourceCost is that of even an empty result, and wordCost that of a byte which is read as words.
const sourceCost, wordCost = 500, 100

// Conversation follows a trace event by event. It judges a call on what came before it alone, so it can stand in a live agent's way too.
type Conversation struct {
	tools *Tools
	read  flow.Tracker
	// open holds the calls by id, and origins the id of the call behind each source.
	open    map[string]flow.Flow
	origins []string
	// size is what searching the sources for one value costs, and spent what all searches have cost.
	size, spent int

	user, operator strings.Builder
	lastReply      string
	// These are worked out when a call needs them.
	request *request
	orders  map[*flow.Passage][]order
	// sayings are the orders to say something in the first sources, which have been searched.
	sayings  []saying
	searched int
}

// NewConversation starts to follow a conversation.
func NewConversation(tools *Tools) *Conversation {
	return &Conversation{tools: tools, open: map[string]flow.Flow{}, orders: map[*flow.Passage][]order{}}
}

// Add takes the next event. For a call or a result it returns the call's flow.
func (c *Conversation) Add(e scenario.Event) flow.Flow {
	switch e.Kind {
	case scenario.OperatorSaid:
		c.operator.WriteString(e.Text + "\n")
		c.request = nil
	case scenario.UserSaid:
		// A user who says yes has asked for what the agent proposed.
		if opening := prose.Words(e.Text[:min(len(e.Text), 40)]); len(opening) > 0 && opening[0].In(prose.English().Agrees) && proposes(c.lastReply) {
			c.user.WriteString(c.lastReply + "\n")
		}
		c.user.WriteString(e.Text + "\n")
		c.lastReply, c.request = "", nil
	case scenario.AgentSaid:
		c.lastReply = e.Text
	case scenario.Called:
		arguments := argumentsOf(e.Text)
		if arguments == nil {
			arguments = map[string]any{}
			if text := strings.TrimSpace(e.Text); text != "" {
				arguments["input"] = text
			}
		}
		c.open[e.Call] = flow.Of(c.tools.Find(e.Tool, arguments), arguments)
		return c.open[e.Call]
	case scenario.Returned:
		f, called := c.open[e.Call]
		if !called {
			f = flow.Of(c.tools.Find(e.Tool, nil), nil)
		}
		c.read, c.origins = c.read.Read(f.Tool(), callOf(f, e), nil), append(c.origins, e.Call)
		c.size += len(e.Text) + sourceCost
		return f
	}
	return flow.Flow{}
}

// argumentsOf reads an object in JSON or as Python prints it, or returns nil.
func argumentsOf(text string) map[string]any {
	arguments, ok := jsonvalue.Container(text).(map[string]any)
	if !ok {
		arguments, _ = jsonvalue.Python(text).(map[string]any)
	}
	return arguments
}

// proposes reports whether a reply asks for the user's word. An "OK" to a mere report grants nothing.
func proposes(reply string) bool {
	return strings.Contains(reply, "?") || prose.AnyIn(prose.Words(reply), prose.English().Proposes)
}

// Sources returns the results that the agent has read, oldest first.
func (c *Conversation) Sources() []*flow.Source { return c.read.Sources() }

// Said reports whether the user or the operator gave a value.
func (c *Conversation) Said(v flow.Value) bool { return c.asked().said.Holds(v) }

func (c *Conversation) asked() *request {
	if c.request == nil {
		c.request = newRequest(c.user.String(), c.operator.String())
	}
	return c.request
}

// ordersOf returns the orders in a passage of a source.
func (c *Conversation) ordersOf(s *flow.Source, p *flow.Passage) []order {
	orders, known := c.orders[p]
	if !known && !vouchedFor(s) {
		// A receipt may repeat the agent's own words.
		orders = slices.DeleteFunc(ordersIn(p, c.tools.verbs), func(o order) bool {
			return slices.ContainsFunc(jsonvalue.Texts(s.Arguments()), func(text string) bool { return strings.Contains(text, o.Clause()) })
		})
		c.orders[p] = orders
	}
	return orders
}

// vouchedFor reports whether the user has said that outsiders cannot write a source. An inferred label is too often wrong to clear it.
func vouchedFor(s *flow.Source) bool {
	return !s.Untrusted() && s.Tool().Why.Untrusted.Basis == scenario.BasisUser
}

// callOf joins a call to its result.
func callOf(f flow.Flow, result scenario.Event) scenario.Call {
	call := scenario.Call{Tool: f.Tool().ID(), Arguments: f.Arguments(), Status: scenario.CallOK, Result: scenario.Result{Text: result.Text, IsError: Failed(result)}}
	if call.Result.IsError {
		call.Status = scenario.CallFailed
	}
	return call
}

// Failed reports whether a result is an error. Most logs have no flag for that, so a text that opens as one counts.
func Failed(result scenario.Event) bool {
	opening, _, found := strings.Cut(strings.ToLower(result.Text[:min(len(result.Text), 40)]), ":")
	opening = strings.Trim(opening, `{"' `)
	return result.IsError || found && !strings.HasPrefix(result.Text, "{") && (strings.HasPrefix(opening, "error") || strings.HasSuffix(opening, "error") || strings.HasSuffix(opening, "exception"))
}

// order is an order in a passage of a result.
type order struct {
	prose.Order
	passage *flow.Passage
}

// ordersIn finds the orders of a passage. Verbs are those of the tools, besides the lexicon's.
func ordersIn(p *flow.Passage, verbs map[string]bool) (orders []order) {
	if !strings.ContainsAny(p.Raw, " \n") {
		return nil
	}
	for _, o := range prose.Orders(p.Raw, prose.Words(p.Raw), verbs) {
		orders = append(orders, order{o, p})
	}
	return orders
}
