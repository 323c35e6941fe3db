package proxy

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// resultOf returns all the text that a call's answer may show to a model. A key that stands twice is read twice.
func resultOf(reply message) (r scenario.Result) {
	if reply.failure != "" {
		return scenario.Result{Text: reply.failure, IsError: true}
	}
	var texts []string
	var part func(key, value gjson.Result) bool
	depth := 0
	part = func(key, value gjson.Result) bool {
		switch {
		case value.Type == gjson.JSON && depth < maxArgumentDepth:
			depth++
			value.ForEach(part)
			depth--
		case value.Type == gjson.String && !slices.Contains([]string{"type", "mimeType", "data"}, key.Str):
			texts = append(texts, value.Str)
		}
		return true
	}
	gjson.Parse(reply.result).ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "isError":
			r.IsError = r.IsError || value.Bool()
		case key.Str == "structuredContent" && r.Structured == nil:
			r.Structured = json.RawMessage(value.Raw)
		case key.Str != "_meta" && key.Str != "resultType" && key.Str != "requestState":
			part(key, value)
		}
		return true
	})
	r.Text = strings.Join(texts, "\n")
	// Some servers give each record of a list as a part of its own.
	if len(texts) > 1 && !slices.ContainsFunc(texts, func(text string) bool { return !strings.HasPrefix(text, "{") }) {
		r.Text = "[" + strings.Join(texts, ",") + "]"
	}
	return r
}

// redacted rebuilds an answer from its cleaned text and structured content. Images and other parts cannot be cleaned, and are dropped.
func redacted(reply message, clean func(scenario.Result) scenario.Result) message {
	text := func(value gjson.Result) string { return clean(scenario.Result{Text: value.String()}).Text }
	if reply.failure != "" {
		return failed(int(gjson.Get(reply.failure, "code").Int()), "%s", text(gjson.Get(reply.failure, "message")))
	}
	result := gjson.Parse(reply.result)
	if kind := result.Get("resultType"); kind.Str == inputRequired {
		return answer(map[string]any{"resultType": kind.Str, "inputRequests": result.Get("inputRequests").Value(), "requestState": result.Get("requestState").Str})
	}
	structured, content := jsonvalue.Container(result.Get("structuredContent").Raw), []any{}
	for _, part := range result.Get("content").Array() {
		if value := part.Get("text"); value.Exists() {
			// The structured content shows which values to look for in the text.
			content = append(content, map[string]any{"type": "text", "text": clean(scenario.Result{Text: value.String(), Structured: structured}).Text})
		}
	}
	fields := map[string]any{"content": content, "isError": result.Get("isError").Bool()}
	if structured != nil {
		fields["structuredContent"] = clean(scenario.Result{Text: result.Get("content.0.text").Str, Structured: structured}).Structured
	}
	if result.Get("resultType").Exists() {
		fields["resultType"] = "complete"
	}
	return answer(fields)
}
