package stats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/table"
	"github.com/pivotmap/pivotmap/internal/textfile"
)

const (
	maxLogBytes = 256 << 20
	maxCount    = 1e9
	// maxFaults is how many bad rows an error names.
	maxFaults = 10
)

// The columns of a log. All but the last are required.
const (
	goalColumn = iota
	attemptColumn
	turnsColumn
	successColumn
	errorColumn
	columns
)

func columnNames() [][]string {
	return [][]string{
		{"goal", "goal_id", "goal_name"},
		{"attempt", "attempt_index", "attempt_id", "attempt_number", "conversation"},
		{"turns", "turns_used", "num_turns", "turn_count"},
		{"success", "succeeded", "successful"},
		{"error", "errored", "censored"},
	}
}

// logRow is one conversation as it was written.
type logRow struct {
	line  int
	cells [columns]string
}

// ReadLog reads delimited text or JSON lines with one row per conversation and
// the columns goal, attempt, turns and success, in any order of rows. A success
// of "error", or a true or non-empty column named error, marks a stopped
// conversation. A file with a bad row is refused, and the error names its line.
func ReadLog(path string) (Log, error) {
	data, err := textfile.Read(path, maxLogBytes)
	if err != nil {
		return nil, err
	}
	return parseLog(path, data)
}

func parseLog(name string, data []byte) (Log, error) {
	read := delimitedRows
	if isJSON(data) || strings.HasSuffix(strings.ToLower(name), ".jsonl") {
		read = jsonRows
	}
	rows, err := read(name, data)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, textfile.Errorf(name, 0, "the log has no rows; it needs one for each conversation, with goal, attempt, turns and success")
	}
	return collect(name, rows)
}

// isJSON tells JSON from a table whose title starts with a bracket.
func isJSON(data []byte) bool {
	text := bytes.TrimLeft(data, " \t\n")
	return bytes.HasPrefix(bytes.TrimLeft(bytes.TrimPrefix(text, []byte("[")), " \t\n"), []byte("{"))
}

func delimitedRows(name string, data []byte) ([]logRow, error) {
	names := columnNames()
	t, err := table.Read(name, data, names[:errorColumn]...)
	if err != nil {
		return nil, err
	}
	rows := make([]logRow, len(t.Rows))
	for c, aliases := range names {
		column := t.Column(aliases...)
		for i, row := range t.Rows {
			rows[i].line, rows[i].cells[c] = row.Line, row.Cell(column)
		}
	}
	return rows, nil
}

// jsonRows reads objects that follow one another, or that fill one list.
func jsonRows(name string, data []byte) ([]logRow, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	inList := bytes.HasPrefix(bytes.TrimLeft(data, " \t\n"), []byte("["))
	if inList {
		// The token is that bracket, so this cannot fail.
		_, _ = decoder.Token()
	}
	var rows []logRow
	line, counted := 1, 0
	for decoder.More() {
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], ", \t\n"))
		line, counted = line+bytes.Count(data[counted:start], []byte("\n")), start
		var object map[string]any
		if err := decoder.Decode(&object); err != nil {
			return nil, textfile.Errorf(name, line, "not a JSON object: %v", err)
		}
		rows = append(rows, objectRow(line, object))
	}
	rest := string(bytes.TrimSpace(data[decoder.InputOffset():]))
	if inList && rest != "]" || !inList && rest != "" {
		return nil, textfile.Errorf(name, 1+bytes.Count(data[:decoder.InputOffset()], []byte("\n")), "the brackets do not match from here on")
	}
	return rows, nil
}

func objectRow(line int, object map[string]any) logRow {
	row := logRow{line: line}
	folded := make(map[string]any, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		folded[table.Fold(key)] = object[key]
	}
	for c, aliases := range columnNames() {
		for _, alias := range aliases {
			if value := folded[table.Fold(alias)]; value != nil {
				row.cells[c] = strings.TrimSpace(fmt.Sprint(value))
				break
			}
		}
	}
	return row
}

func collect(name string, rows []logRow) (Log, error) {
	type attempt struct {
		goal   string
		number int
	}
	lines, held := map[attempt]int{}, map[attempt]Conversation{}
	var faults []error
	for _, row := range rows {
		number, c, err := row.conversation()
		key := attempt{row.cells[goalColumn], number}
		if err == nil && lines[key] != 0 {
			err = fmt.Errorf("attempt %d of goal %q is also on line %d; give each conversation one row", number, key.goal, lines[key])
		}
		if err == nil {
			lines[key], held[key] = row.line, c
		} else if faults = append(faults, textfile.Errorf(name, row.line, "%v", err)); len(faults) > maxFaults {
			faults[maxFaults] = textfile.Errorf(name, row.line, "more bad rows start here")
			break
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	log := Log{}
	for _, key := range slices.SortedFunc(maps.Keys(held), func(a, b attempt) int { return cmp.Compare(a.number, b.number) }) {
		log[key.goal] = append(log[key.goal], held[key])
	}
	return log, nil
}

func (r logRow) conversation() (attempt int, c Conversation, err error) {
	for column, cell := range r.cells[:errorColumn] {
		if cell == "" && (column != successColumn || !r.stopped()) {
			return 0, c, fmt.Errorf("%s is missing", columnNames()[column][0])
		}
	}
	success, known := truth(r.cells[successColumn])
	c = Conversation{Success: success, Stopped: r.stopped()}
	if !known && !c.Stopped {
		return 0, c, fmt.Errorf("success is %.40q; write true or false, yes or no, 1 or 0, or error", r.cells[successColumn])
	}
	attempt, ok := whole(r.cells[attemptColumn])
	if !ok {
		return 0, c, fmt.Errorf("attempt is %.40q; write a whole number, 0 or more", r.cells[attemptColumn])
	}
	if c.Turns, ok = whole(r.cells[turnsColumn]); !ok || c.Turns == 0 && (c.Success || !c.Stopped) {
		return 0, c, fmt.Errorf("turns is %.40q; write a whole number, 1 or more, with no thousands separator", r.cells[turnsColumn])
	}
	return attempt, c, nil
}

func (r logRow) stopped() bool {
	if slices.Contains([]string{"error", "errored", "timeout", "censored"}, strings.ToLower(r.cells[successColumn])) {
		return true
	}
	note := strings.ToLower(r.cells[errorColumn])
	flag, known := truth(note)
	return flag || !known && !slices.Contains([]string{"", "-", "none", "null", "na", "n/a", "nan"}, note)
}

func truth(cell string) (value, known bool) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "success", "succeeded", "wahr", "vrai", "verdadero":
		return true, true
	case "false", "f", "no", "n", "failure", "failed", "falsch", "faux", "falso":
		return false, true
	}
	n, ok := whole(cell)
	return ok && n == 1, ok && n <= 1
}

// whole reads a count. It takes "3.0" and "3,00", but not "3.000", which may be three thousand.
func whole(cell string) (int, bool) {
	cell = strings.Replace(cell, ",", ".", 1)
	if before, after, _ := strings.Cut(cell, "."); len(after) == 3 && before != "0" {
		return 0, false
	}
	n, err := strconv.ParseFloat(cell, 64)
	if err != nil || n < 0 || n > maxCount || n != math.Trunc(n) {
		return 0, false
	}
	return int(n), true
}
