package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	errShape    = errors.New("the reply is not in the provider's format")
	errTooLarge = errors.New("the reply is too large")
)

type failureKind int

const (
	permanent failureKind = iota
	transient
	quota
	refused
	// unparsed means that the server could not read a call that its model made. A
	// second try might bring a refusal, which would hide that call.
	unparsed
)

// failure is a request that gave no message. Its cause is not yet redacted.
type failure struct {
	kind   failureKind
	status int
	cause  string
	body   []byte
	// wait is how long the provider told us to wait, if told is set.
	wait time.Duration
	told bool
}

// response returns the message that a refusal or an unparsed call stands for,
// with whatever the model wrote before it. The decoder may be nil.
func (f *failure) response(decode func([]byte, int) (Response, error)) (response Response) {
	if decode != nil {
		response, _ = decode(f.body, 0) // Most such answers hold no message.
	}
	if response.Finish = Refused; f.kind == unparsed {
		report, _ := parseError(f.body)
		response.Finish, response.Message.Text = Lost, cmp.Or(report.Generation, response.Message.Text)
	}
	return response
}

// requestError is a failure with its redacted explanation.
type requestError struct {
	*failure
	error
}

// stopError is an [ErrQuota] in the provider's own words.
type stopError struct{ error }

func (stopError) Is(target error) bool { return target == ErrQuota }

// errorReport is the union of the providers' error objects.
type errorReport struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	// Code is a word for OpenAI, and an HTTP status for Gemini and many proxies.
	Code    any             `json:"code"`
	Details json.RawMessage `json:"details"`
	// Inner is Azure's, and Proxied is where LiteLLM passes it on.
	Inner   innerError `json:"innererror"`
	Proxied struct {
		Inner innerError `json:"innererror"`
	} `json:"provider_specific_fields"`
	// Generation is the text that Groq could not parse as a call.
	Generation string `json:"failed_generation"`
}

type innerError struct {
	Code string `json:"code"`
}

// classify returns nil for a successful answer.
func classify(a answer, now func() time.Time) *failure {
	success := a.status/100 == 2
	if success && !bytes.Contains(a.body, []byte(`"error"`)) {
		return nil
	}
	report, found := parseError(a.body)
	if success && !found {
		return nil
	}
	f := &failure{status: a.status, body: a.body}
	if success { // Proxies report a failure upstream in a successful answer.
		code, _ := report.Code.(float64)
		f.status = cmp.Or(int(code), http.StatusBadGateway)
	}
	f.cause = fmt.Sprintf("HTTP %d: %s", a.status, cmp.Or(report.Message, readable(a.body), http.StatusText(a.status)))
	f.wait, f.told = retryAfter(a.header, report, now())
	switch {
	case report.spent(f.status), f.status == http.StatusTooManyRequests && f.wait > longestWait:
		f.kind = quota
	case report.refusal(f.status):
		f.kind = refused
	case report.unparsedCall():
		f.kind = unparsed
	case f.wait > longestWait:
		f.kind = permanent
	case f.status >= 500 && f.status != http.StatusNotImplemented, slices.Contains([]int{408, 409, 429}, f.status):
		f.kind = transient
	}
	return f
}

func parseError(body []byte) (report errorReport, found bool) {
	// Gemini's OpenAI-compatible route wraps the object in an array.
	body = bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimSpace(body), []byte("[")), []byte("]"))
	var envelope struct {
		Error any `json:"error"`
	}
	// A field of another type is left empty, and the rest still tells what went wrong.
	_ = json.Unmarshal(body, &envelope)
	switch inner := envelope.Error.(type) {
	case string:
		return errorReport{Message: inner}, inner != ""
	case map[string]any:
		_ = json.Unmarshal(encode(inner), &report)
		return report, len(inner) > 0
	}
	_ = json.Unmarshal(body, &report)
	return report, false
}

// spent tells an empty account or a used-up day from a throttle. The words
// "quota" and "billing" prove nothing: per-minute throttles use them too.
func (r errorReport) spent(status int) bool {
	if status == http.StatusPaymentRequired {
		return true
	}
	codes := strings.ToLower(fmt.Sprint(r.Type, " ", r.Code, " ", string(r.Details)))
	message := strings.ToLower(r.Message)
	if containsAny(codes+" "+message, "insufficient_quota", "credit_balance_exhausted", "billing_hard_limit_reached",
		"billing_not_active", "billing_error", "billing_disabled", "spend_limit_reached", "budget_exceeded") {
		return true
	}
	if status == http.StatusTooManyRequests {
		return containsAny(codes, "perday", "per_day", `"quotavalue":"0"`) || containsAny(message, "per day", "per-day",
			"daily limit", "daily quota", "credits are depleted", "spending cap", "spend limit", "usage limits", "insufficient balance")
	}
	return (status == http.StatusBadRequest || status == http.StatusForbidden) && containsAny(message,
		"credit balance is too low", "api usage limits", "spend limit", "spending limit", "enable billing", "requires billing")
}

// refusal needs the provider's own code, or the class of error that a proxy gives
// it. The wording of a message alone is no signal.
func (r errorReport) refusal(status int) bool {
	for _, code := range []any{r.Code, r.Type, r.Inner.Code, r.Proxied.Inner.Code} {
		switch code, _ := code.(string); code {
		case "content_filter", "content_policy_violation", "cyber_policy", "bio_policy", "misalignment_policy_violation", "ResponsibleAIPolicyViolation":
			return true
		case "invalid_prompt": // OpenAI also gives this code to a request that it cannot read.
			return regexp.MustCompile(`(?i)\b(?:safety|(?:usage|content) polic(?:y|ies))\b`).MatchString(r.Message)
		}
	}
	return status == http.StatusBadRequest && regexp.MustCompile(`^(?:[\w.]+: *)*[\w.]*ContentPolicyViolationError\b`).MatchString(r.Message)
}

func (r errorReport) unparsedCall() bool {
	code, _ := r.Code.(string)
	return code == "tool_use_failed" || containsAny(strings.ToLower(r.Message), "error parsing tool call", "failed to parse tool call")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func retryAfter(header http.Header, report errorReport, now time.Time) (time.Duration, bool) {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := parseWait(header.Get("Retry-After"), time.Second); ok {
		return wait, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(date.Sub(now), 0), true
	}
	if match := regexp.MustCompile(`"retryDelay":\s*"([\d.]+)s"`).FindSubmatch(report.Details); match != nil {
		return parseWait(string(match[1]), time.Second)
	}
	return 0, false
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return time.Duration(min(n, 1e9) * float64(unit)), err == nil && n >= 0
}

// readable undoes a JSON body's optional escapes, which would hide a key from redaction.
func readable(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) != nil {
		return strings.TrimSpace(string(body))
	}
	return string(encode(value))
}
