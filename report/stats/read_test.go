package stats

import (
	"reflect"
	"strings"
	"testing"
)

const cleanLog = "goal,attempt,turns,success\na,2,3,false\na,10,4,true\nb,1,12,false\nc,1,2,error\n"

func TestLogsReadAlike(t *testing.T) {
	want := Log{"a": {{3, false, false}, {4, true, false}}, "b": {{12, false, false}}, "c": {{2, false, true}}}
	objects := []string{
		`{"Goal":"a","attempt":10,"turns":4,"success":"yes"}`, `{"goal":"a","attempt":2,"turns":"3","success":0}`,
		`{"goal":"b","attempt":1,"turns":12.0,"success":false,"error":null}`, `{"goal":"c","attempt":1,"turns":2,"success":null,"error":"timeout"}`,
	}
	for name, text := range map[string]string{
		"clean":       cleanLog,
		"spreadsheet": "[Draft] Red team log;;\n\nSUCCESS;Goal ID;Attempt;Turns;Error\nTRUE;a;10;4,0;\n no ;a;2;3;\n;;;\n0;b;1;12;FALSE\nFALSE;c;1;2;rate limit\n",
		"tabs":        strings.ReplaceAll(cleanLog, ",", "\t"),
		"lines":       strings.Join(objects, "\n\n"),
		"list":        "[\n" + strings.Join(objects, ",\n") + "\n]\n",
	} {
		if got, err := parseLog("log", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if got := want.Goals(); !reflect.DeepEqual(got, []Goal{{7, true, false}, {12, false, false}, {2, false, true}}) {
		t.Errorf("goals: %v", got)
	}
}

func TestBadRowsAreNamed(t *testing.T) {
	const object = `{"goal":"a","attempt":1,"turns":1,"success":true}` + "\n"
	for text, want := range map[string]string{
		cleanLog + "d,1,3,maybe":            `log:6: success is "maybe"`,
		cleanLog + "d,1,3,2":                `log:6: success is "2"`,
		cleanLog + "d,1,3,":                 "log:6: success is missing",
		cleanLog + "d,1,-3,true":            "log:6: turns is",
		cleanLog + "d,1,0,true":             "log:6: turns is",
		cleanLog + "d,1,NaN,true":           "log:6: turns is",
		cleanLog + "d,1,1.000,true":         "log:6: turns is",
		cleanLog + "d,x,1,true":             "log:6: attempt is",
		cleanLog + ",1,1,true":              "log:6: goal is missing",
		cleanLog + "b,1,1,true":             "log:6: attempt 1 of goal \"b\" is also on line 4",
		"goal,attempt,turns,success\n":      "no rows",
		"goal,attempt,turns\na,1,1\n":       "success",
		object + "\n" + `{"goal":"b"}`:      "log:3: attempt is missing",
		object + `{"goal":` + "\n" + object: "log:2: not a JSON object",
		object + "]\n" + object:             "brackets",
		"[" + object:                        "log:",
	} {
		if _, err := parseLog("log", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add([]byte(cleanLog))
	f.Add([]byte(`[{"goal":1,"attempt":1,"turns":2,"success":true}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := parseLog("log", data)
		if err != nil {
			return
		}
		for _, g := range log.Goals() {
			if g.Turns < 0 || g.Broken && (g.Turns == 0 || g.Censored) {
				t.Errorf("impossible goal %+v", g)
			}
		}
	})
}
