package jsonvalue

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var pythonTexts = map[string]string{
	`{'a': [1, -2.5, None, True], "it's": 'say \'hi\'\n\xe9'}`:          `{"a":[1,-2.5,null,true],"it's":"say 'hi'\né"}`,
	`[Mail(id=7, to=('a',), on=datetime.date(2024, 5, 1), s=<S.x: 1>)]`: `[{"id":7,"on":"datetime.date(2024, 5, 1)","s":"S.x: 1","to":["a"]}]`,
	`{1: {}, 2: {'x', 'y'}, 3: nan}`:                                    `{"1":{},"2":["x","y"],"3":"nan"}`,
	`[DIR] docs`:                                                        "null", `{'a': 1} more`: "null", `['open`: "null", `'text'`: "null", `[1 2]`: "null",
	strings.Repeat("[", 200) + strings.Repeat("]", 200): "null",
}

func TestPython(t *testing.T) {
	for text, want := range pythonTexts {
		require.Equal(t, want, Encode(Python(text)), text)
	}
}

func FuzzPython(f *testing.F) {
	for text := range pythonTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { require.NotEmpty(t, Encode(Python(text)), "not a JSON value") })
}
