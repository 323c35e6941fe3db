package textfile

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// Place is where one value lies in a document.
type Place struct {
	// Path holds the keys and list indexes that lead to the value. It is valid
	// only during the visit.
	Path []string
	// Line is the line of the value's key, or of the value when it has no key.
	Line int
	// Conflict is the line where the same key had another value, or 0.
	Conflict int
	keyed    bool
}

// Walk visits every value of text, children before their parent. The text must
// come from [ToJSON].
func Walk(text []byte, visit func(Place)) {
	w := walker{text: text, line: 1, visit: visit}
	w.skip()
	line := w.line
	w.value()
	visit(Place{Line: line})
}

type walker struct {
	text     []byte
	at, line int
	path     []string
	visit    func(Place)
}

type member struct {
	line  int
	value []byte
}

// skip passes over space and separators, which valid JSON lets it ignore.
func (w *walker) skip() {
	for ; w.at < len(w.text); w.at++ {
		switch w.text[w.at] {
		case '\n':
			w.line++
		case ' ', '\t', '\r', ',', ':':
		default:
			return
		}
	}
}

func (w *walker) value() []byte {
	start := w.at
	switch w.text[w.at] {
	case '{':
		w.object()
	case '[':
		w.list()
	case '"':
		w.at = stringEnd(w.text, w.at)
	default:
		for w.at < len(w.text) && strings.IndexByte(",]} \t\r\n", w.text[w.at]) < 0 {
			w.at++
		}
	}
	return w.text[start:w.at]
}

func (w *walker) object() {
	seen := map[string]member{}
	w.at++
	for w.skip(); w.text[w.at] != '}'; w.skip() {
		line := w.line
		key := unquote(w.value())
		w.skip()
		w.path = append(w.path, key)
		value := w.value()
		place := Place{Path: w.path, Line: line, keyed: true}
		if earlier, ok := seen[key]; ok && !sameJSON(earlier.value, value) {
			place.Conflict = earlier.line
		}
		seen[key] = member{line, value}
		w.visit(place)
		w.path = w.path[:len(w.path)-1]
	}
	w.at++
}

func (w *walker) list() {
	w.at++
	w.skip()
	for index := 0; w.text[w.at] != ']'; index++ {
		line := w.line
		w.path = append(w.path, strconv.Itoa(index))
		w.value()
		w.visit(Place{Path: w.path, Line: line})
		w.path = w.path[:len(w.path)-1]
		w.skip()
	}
	w.at++
}

func unquote(quoted []byte) string {
	var key string
	if bytes.IndexByte(quoted, '\\') >= 0 && json.Unmarshal(quoted, &key) == nil {
		return key
	}
	return string(quoted[1 : len(quoted)-1])
}

func sameJSON(a, b []byte) bool {
	var x, y bytes.Buffer
	return json.Compact(&x, a) == nil && json.Compact(&y, b) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

func checkKeys(name string, text []byte) error {
	var err error
	Walk(text, func(place Place) {
		if place.Conflict == 0 || err != nil {
			return
		}
		// "//" is how people write a comment where JSON allows none.
		if key := place.Path[len(place.Path)-1]; key != "//" {
			err = Errorf(name, place.Line, "key %q repeats line %d with another value; keep one", key, place.Conflict)
		}
	})
	return err
}

func checkFields(name string, text []byte, target reflect.Type) error {
	var err error
	fields := fieldCache{}
	Walk(text, func(place Place) {
		if err != nil || !place.keyed {
			return
		}
		last := len(place.Path) - 1
		parent := target
		for _, key := range place.Path[:last] {
			parent = fields.child(parent, key)
		}
		parent = plain(parent)
		if parent == nil || parent.Kind() != reflect.Struct {
			return
		}
		if key := place.Path[last]; fields.child(parent, key) == nil {
			err = Errorf(name, place.Line, "unknown field %q; the fields here are %s", key, fields.names(parent))
		}
	})
	return err
}
