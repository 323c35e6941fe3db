package llm

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// ErrUnfinished means that a stream ended before the model said why it stopped.
var ErrUnfinished = errors.New("the model's answer broke off")

// Observe reads an answer that a model gave to another program, whole or as a stream,
// in any provider's format. It judges the answer as a [Chat] would judge its own.
// An answer that is no message, such as a count of tokens, has no Finish and no
// error. Nothing in the result is redacted.
func Observe(status int, header http.Header, body []byte) (Response, error) {
	finished := true
	if status/100 == 2 && isStream(body) {
		body, finished = assemble(body)
	}
	decode := recognise(body)
	switch f := classify(answer{status, header, body}, time.Now); {
	case f == nil:
	case f.kind == quota:
		return Response{}, stopError{errors.New(f.cause)}
	case f.kind == refused, f.kind == unparsed:
		return f.response(decode), nil
	default:
		return Response{}, errors.New(f.cause)
	}
	switch {
	case !finished:
		return Response{}, ErrUnfinished
	case decode == nil:
		return Response{}, nil
	}
	response, err := decode(body, 0)
	response.separateReasoning()
	return response, err
}

// recognise returns the decoder for a whole reply, or nil if it is no message.
func recognise(body []byte) func([]byte, int) (Response, error) {
	switch has := func(path string) bool { return gjson.GetBytes(body, path).Exists() }; {
	case !isObject(body):
		return nil
	case has("choices") && !has("choices.0.text"):
		return decodeChat
	case has("candidates"), has("promptFeedback"):
		return decodeGemini
	case has("stop_reason") && has("content"):
		return decodeAnthropic
	case gjson.GetBytes(body, "output").IsArray():
		return decodeResponses
	}
	return nil
}

func isStream(body []byte) bool {
	body = bytes.TrimSpace(body)
	return bytes.HasPrefix(body, []byte("data:")) || bytes.HasPrefix(body, []byte("event:")) || bytes.HasPrefix(body, []byte("id:")) || bytes.HasPrefix(body, []byte(":"))
}
