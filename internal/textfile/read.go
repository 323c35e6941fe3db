// Package textfile is the one place where users' files are read. It accepts the
// encodings and line ends that editors write, decodes JSON and YAML alike, and
// refuses input past its limits before spending time or memory on it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrTooLarge is the cause when a file is larger than its reader's limit.
var ErrTooLarge = errors.New("file is too large")

// Error is a fault in a user's file. It prints as "file:line: cause".
type Error struct {
	File string
	// Line counts from 1. It is 0 when the fault has no place.
	Line  int
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an [Error] for a line of a file, or for the whole file at line 0.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Cause: fmt.Errorf(format, args...)}
}

// Read returns a regular file of at most limit bytes, passed through [Normalize].
// Every error is an [Error].
func Read(path string, limit int64) ([]byte, error) {
	data, err := readRegular(path, limit)
	if err == nil {
		data, err = Normalize(data)
	}
	if err != nil {
		return nil, &Error{File: path, Cause: WithoutPath(err)}
	}
	return data, nil
}

// WithoutPath returns the cause of a file system's error, for a message that already names the file.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func readRegular(path string, limit int64) ([]byte, error) {
	// Stat comes first because opening a named pipe blocks.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file; save its content to a file first")
	case info.Size() > limit:
		return nil, tooLarge(limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(file, max(limit, limit+1))); err != nil {
		return nil, err
	}
	if int64(buffer.Len()) > limit {
		return nil, tooLarge(limit)
	}
	return buffer.Bytes(), nil
}

func tooLarge(limit int64) error {
	if limit > 0 && limit%(1<<20) == 0 {
		return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
	}
	return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
}

// Normalize returns text as UTF-8 with LF line ends and no byte order mark. It
// decodes UTF-16, with or without a mark, and reads bytes that are not UTF-8 as
// Windows-1252. Binary data is an error. The result may share memory with data.
func Normalize(data []byte) ([]byte, error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 != 0 {
			return nil, errors.New("UTF-16 text ends in the middle of a character; the file may be truncated")
		}
		decoded, err := unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data)
		if err != nil {
			return nil, fmt.Errorf("decode UTF-16: %w", err)
		}
		data = decoded
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("holds binary data, not text; save it as UTF-8")
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if !utf8.Valid(data) {
		data = fromWindows1252(data)
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data, nil
}

// utf16Order recognises unmarked UTF-16 by the zero half of its ASCII characters.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.BigEndian, true
	}
	head := data[:min(len(data), 4096)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	enough := len(head) / 8
	if zeros[1] > enough && zeros[1] > 8*zeros[0] {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, zeros[0] > enough && zeros[0] > 8*zeros[1]
}

// fromWindows1252 converts only the stray bytes, so one pasted character does
// not garble a file that is otherwise UTF-8.
func fromWindows1252(data []byte) []byte {
	out := make([]byte, 0, len(data)+len(data)/8)
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		out = utf8.AppendRune(out, r)
		data = data[size:]
	}
	return out
}
