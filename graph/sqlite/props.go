package sqlite

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
)

// A record is a count, then a name, kind and value for each property, then a
// CRC-32; no properties make an empty record. JSON would lose invalid UTF-8 and
// the type of whole floats, and SQLite itself does not notice a changed byte.
const (
	kindString = iota
	kindFalse
	kindTrue
	kindInt
	kindFloat
	kindStrings
)

func encodeProps(props graph.Props) []byte {
	if len(props) == 0 {
		return []byte{}
	}
	record := binary.AppendUvarint(make([]byte, 0, 128), uint64(len(props)))
	for _, name := range slices.Sorted(maps.Keys(props)) {
		record = appendValue(appendString(record, name), props[name])
	}
	return binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record))
}

func appendValue(record []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return appendString(append(record, kindString), v)
	case bool:
		if v {
			return append(record, kindTrue)
		}
		return append(record, kindFalse)
	case int64:
		return binary.AppendUvarint(append(record, kindInt), uint64(v))
	case float64:
		return binary.AppendUvarint(append(record, kindFloat), math.Float64bits(v))
	case []string:
		record = binary.AppendUvarint(append(record, kindStrings), uint64(len(v)))
		for _, item := range v {
			record = appendString(record, item)
		}
	}
	return record
}

func appendString(record []byte, s string) []byte {
	return append(binary.AppendUvarint(record, uint64(len(s))), s...)
}

// decodeProps returns strings that share the record's memory.
func decodeProps(record string) (graph.Props, error) {
	if record == "" {
		return nil, nil
	}
	end := len(record) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE([]byte(record[:end])) != binary.LittleEndian.Uint32([]byte(record[end:])) {
		return nil, errDamaged
	}
	d := decoder{rest: record[:end]}
	count := d.length()
	props := make(graph.Props, count)
	for range count {
		name := d.text()
		props[name] = d.value()
	}
	if d.failed || d.rest != "" {
		return nil, errDamaged
	}
	return props, nil
}

// decoder returns zero values once it has failed.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) fail() { d.rest, d.failed = "", true }

func (d *decoder) number() uint64 {
	value, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

// length reads a count of things that take at least a byte each.
func (d *decoder) length() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	n := d.length()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) value() any {
	switch d.number() {
	case kindString:
		return d.text()
	case kindFalse:
		return false
	case kindTrue:
		return true
	case kindInt:
		return int64(d.number())
	case kindFloat:
		return math.Float64frombits(d.number())
	case kindStrings:
		list := make([]string, d.length())
		for i := range list {
			list[i] = d.text()
		}
		return list
	}
	d.fail()
	return nil
}
