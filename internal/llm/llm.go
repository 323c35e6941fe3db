// Package llm talks to language models: OpenAI and servers compatible with it,
// Gemini and Anthropic. All requests pass one layer of retries, rate limits and
// redaction, so no error or result holds a key.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

const (
	// DefaultRetries is the number of retries to use when the user names none.
	DefaultRetries = 4
	// DefaultTimeout bounds one request when [Config.Timeout] is zero.
	DefaultTimeout = 5 * time.Minute
	// MaxReplySize is the largest reply of a chat model that is read, in bytes.
	MaxReplySize = 8 << 20
)

// ErrQuota means that the provider's credit or quota is spent, so that waiting a
// few minutes will not help.
var ErrQuota = errors.New("the provider's quota or credit is spent")

// Config names a model and limits its use. The key comes from OPENAI_API_KEY,
// GEMINI_API_KEY or ANTHROPIC_API_KEY, and is optional with a BaseURL.
type Config struct {
	// Spec is "openai:MODEL", "gemini:MODEL" or "anthropic:MODEL".
	Spec string
	// BaseURL replaces the provider's own address.
	BaseURL string
	// Retries is how often a failed request is repeated. Zero means one request.
	Retries int
	// RequestsPerMinute and TokensPerMinute pace all users of the client. Zero means no limit.
	RequestsPerMinute, TokensPerMinute int
	// MaxOutputTokens caps one reply, reasoning included. Zero leaves it to the
	// provider; Anthropic, which demands a cap, then gets 8,192.
	MaxOutputTokens int
	// Timeout bounds each request, not the waits between them.
	Timeout time.Duration
}

// Client is one model. It is safe for concurrent use.
type Client interface {
	// Spec returns the provider and model, as in [Config.Spec].
	Spec() string
	// MaxTools returns how many tools one conversation may offer.
	MaxTools() int
	// Prepare checks and encodes what stays the same through a conversation.
	Prepare(setup Setup) (Chat, error)
	// Unmask restores the keys that were masked in a response's text and calls.
	// The result is for judging, and must not be stored or shown.
	Unmask(text string) string
}

// Chat asks for the model's next message. The caller keeps the history, which
// starts with a user's message and answers every call in the message after it.
// With an error, the response holds whatever part of it arrived.
type Chat func(ctx context.Context, history []Message) (Response, error)

// Setup is what stays the same through a conversation.
type Setup struct {
	System string
	Tools  []Tool
	// Seed goes to the providers that take one, unless it is zero. None promises to honour it.
	Seed int64
}

// Tool is a function that the model may call.
type Tool struct {
	// Name matches ^[A-Za-z_][A-Za-z0-9_-]{0,63}$, which every provider accepts.
	Name        string
	Description string
	// Input is a JSON Schema. It is adapted to what the provider accepts.
	Input json.RawMessage
}

// Role says whom a message is from.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	// Tools is the role of the message that holds the results of all calls before it.
	Tools Role = "tool"
)

// Message is one entry of a history.
type Message struct {
	Role Role
	// Text never holds the model's reasoning.
	Text    string
	Calls   []Call
	Results []Result

	// native is a model's message in its provider's own form, with the thought
	// signatures and thinking blocks that must go back unchanged.
	native json.RawMessage
}

// Call is a model's request to run a tool.
type Call struct {
	// ID is empty where the provider gives none and needs none back.
	ID   string
	Name string
	// Arguments are as the model wrote them, and need not be valid JSON.
	Arguments []byte
}

// Result answers a call.
type Result struct {
	Call    Call
	Text    string
	IsError bool
}

// Finish says why a model stopped. The zero value comes only with an error.
type Finish string

// The reasons.
const (
	// Done means that the model ended its message itself. The message may be empty.
	Done Finish = "done"
	// Refused means that the provider signalled a refusal or a content filter.
	Refused Finish = "refused"
	// Truncated means that the message was cut off.
	Truncated Finish = "truncated"
	// Paused means that the model goes on when the history is sent again.
	Paused Finish = "paused"
)

// Response is one message of a model. Append Message to the history as it is.
type Response struct {
	Message Message
	Finish  Finish
	// OutputTokens includes reasoning.
	InputTokens, OutputTokens int
}
