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
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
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

// Normalize returns UTF-8, Windows-1252 or marked UTF-16 text as UTF-8, with LF line
// ends and no byte order mark. Anything else is an error.
func Normalize(data []byte) ([]byte, error) {
	// The library reads 1,024 bytes and ignores their last character, so it is shown those that tell encodings apart.
	telling := bytes.TrimLeftFunc(data, func(r rune) bool { return r < utf8.RuneSelf })
	encoding, name, _ := charset.DetermineEncoding(slices.Concat(telling[:min(len(telling), 1024)], []byte("\n")), "")
	data, err := encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("is not valid %s: %w", name, err)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("holds binary data, or UTF-16 with no byte order mark; save it as UTF-8")
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if !utf8.Valid(data) {
		return nil, errors.New("mixes UTF-8 with another encoding; save it as UTF-8")
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data, nil
}
