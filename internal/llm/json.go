package llm

import (
	"bytes"
	"encoding/json"
)

// object is a JSON object under construction.
type object = map[string]any

// encode takes only values that always encode: strings, numbers, decoded JSON and our own structs.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// systemRoom is space for a usual system prompt, so that adding one does not copy the tools again.
const systemRoom = 1024

// opened encodes the fixed fields of a request and opens the array that follows them.
func opened(fields object, tools []byte, array string) []byte {
	head := encode(fields)
	head = append(make([]byte, 0, len(head)+len(tools)+systemRoom), head[:len(head)-1]...)
	if tools != nil {
		head = append(appendItem(head, []byte(`"tools":`)), tools...)
	}
	return appendItem(head, []byte(`"`+array+`":[`))
}

// appendItem adds an encoded item to the array or object that is open at the end of data.
func appendItem(data, item []byte) []byte {
	if last := data[len(data)-1]; last != '[' && last != '{' {
		data = append(data, ',')
	}
	return append(data, item...)
}

// withHistory returns an encoder that closes head after the messages. A model's
// own messages go back as they came, and items encodes the others.
func withHistory(head []byte, items func(Message) []any) encoder {
	return func(history []Message) []byte {
		body := append(make([]byte, 0, len(head)+1024), head...)
		for _, m := range history {
			if m.native != nil {
				body = appendItem(body, m.native)
				continue
			}
			for _, item := range items(m) {
				body = appendItem(body, encode(item))
			}
		}
		return append(body, "]}"...)
	}
}

func isObject(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && json.Valid(data)
}

// orNoArguments reads a call whose provider left the arguments out because there are none.
func orNoArguments(data json.RawMessage) []byte {
	if len(data) == 0 {
		return []byte("{}")
	}
	return data
}
