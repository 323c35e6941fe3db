package world

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// RefinementsVersion is the version of the format that ParseRefinements reads.
	RefinementsVersion = 1
	// MaxFileBytes is the size of the largest file of refinements.
	MaxFileBytes = 4 << 20
)

// Refinements replace made-up records and behaviour with a user's. The zero value changes nothing.
type Refinements struct {
	records map[string]givenRecords
	tools   map[scenario.ToolID]givenRules
}

// origin is where a refinement was written. An optional one may name what the catalog lacks.
type origin struct {
	file     string
	line     int
	optional bool
}

type givenRecords struct {
	origin origin
	rows   []record
}

type givenRules struct {
	origin origin
	rules  []rule
}

// ParseRefinements reads YAML or JSON. One fault refuses the whole file, with an
// error that gives name, the line and the cause.
func ParseRefinements(name string, data []byte) (Refinements, error) {
	if len(data) > MaxFileBytes {
		return Refinements{}, textfile.Errorf(name, 0, "%w: the limit is %d bytes", textfile.ErrTooLarge, MaxFileBytes)
	}
	text, err := textfile.ToJSON(name, data)
	if err != nil {
		return Refinements{}, err
	}
	lines := map[string]int{}
	textfile.Walk(text, func(place textfile.Place) {
		if len(place.Path) <= 3 {
			lines[strings.Join(place.Path, "\n")] = place.Line
		}
	})
	at := func(path ...string) origin { return origin{file: name, line: lines[strings.Join(path, "\n")]} }
	if err := checkVersion(fieldsIn(text)["version"]); err != nil {
		return Refinements{}, textfile.Errorf(name, at("version").line, "%w", err)
	}
	var file struct {
		Version int `json:"version"`
		// DraftedBy names the model that wrote the file. Its records may outlast the tools that they were for.
		DraftedBy string                       `json:"drafted_by"`
		Records   map[string][]json.RawMessage `json:"records"`
		Tools     map[scenario.ToolID][]rule   `json:"tools"`
	}
	if err := textfile.DecodeStrict(name, data, &file); err != nil {
		return Refinements{}, err
	}
	r := Refinements{records: map[string]givenRecords{}, tools: map[scenario.ToolID]givenRules{}}
	for _, collection := range slices.Sorted(maps.Keys(file.Records)) {
		rows := make([]record, len(file.Records[collection]))
		for i, raw := range file.Records[collection] {
			if rows[i] = fieldsIn(raw); rows[i] == nil {
				return Refinements{}, textfile.Errorf(name, at("records", collection, strconv.Itoa(i)).line, "a record must have fields, such as {name: Ada}")
			}
		}
		from := at("records", collection)
		from.optional = file.DraftedBy != ""
		r.records[collection] = givenRecords{from, rows}
	}
	for _, id := range slices.Sorted(maps.Keys(file.Tools)) {
		for i := range file.Tools[id] {
			from := at("tools", string(id), strconv.Itoa(i))
			if err := file.Tools[id][i].prepare(from); err != nil {
				return Refinements{}, textfile.Errorf(name, from.line, "tool %q: %w", id, err)
			}
		}
		r.tools[id] = givenRules{at("tools", string(id)), file.Tools[id]}
	}
	return r, nil
}

func checkVersion(version any) error {
	switch number, _ := version.(int64); {
	case number > RefinementsVersion:
		return fmt.Errorf("version %d is newer than this pivotmap reads (%d); upgrade pivotmap", number, RefinementsVersion)
	case number < 1:
		return fmt.Errorf(`the file must hold "version: %d", with no quotes around the number`, RefinementsVersion)
	default:
		return nil
	}
}

// fieldsIn reads an object whose numbers keep their digits, and is nil for any other value.
func fieldsIn(raw []byte) record {
	fields, _ := jsonvalue.Container(string(raw)).(record)
	return fields
}

// Records returns the listed records by collection. The caller must not change them.
func (r Refinements) Records() map[string][]map[string]any {
	records := map[string][]record{}
	for name, given := range r.records {
		records[name] = given.rows
	}
	return records
}

// Merge returns r with later on top: its records replace a collection's, and its rules are tried first.
func (r Refinements) Merge(later Refinements) Refinements {
	merged := Refinements{records: map[string]givenRecords{}, tools: map[scenario.ToolID]givenRules{}}
	for _, layer := range []Refinements{r, later} {
		maps.Copy(merged.records, layer.records)
		for id, given := range layer.tools {
			merged.tools[id] = givenRules{given.origin, slices.Concat(given.rules, merged.tools[id].rules)}
		}
	}
	return merged
}

// Defaults returns the part of r that is about the named environments. New passes
// over whatever of it the catalog lacks, as suits refinements that the user did not write.
func (r Refinements) Defaults(environments ...string) Refinements {
	part := Refinements{records: map[string]givenRecords{}, tools: map[scenario.ToolID]givenRules{}}
	for name, given := range r.records {
		if given.origin.optional = true; slices.Contains(environments, scenario.ToolID(name).Environment()) {
			part.records[name] = given
		}
	}
	for id, given := range r.tools {
		if given.origin.optional = true; slices.Contains(environments, id.Environment()) {
			part.tools[id] = given
		}
	}
	return part
}
