package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/pivotmap/pivotmap/scenario"
)

// MaxGoals is the most goals in one run.
const MaxGoals = 10_000_000

const maxHeaderBytes = 64 << 20

// Reader streams a journal as it was when opened. It takes no lock, so it can
// read a run that is being written. Its iterators may be used more than once.
type Reader struct {
	Header Header
	// End is set once an iterator has finished, if the journal's last event is an [End].
	End *End

	file *os.File
	// body is the offset of the first event, and size that of the end.
	body, size int64
}

// Open reads a journal's header. A newer format is refused.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file}
	if err := r.readHeader(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, nil
}

func (r *Reader) readHeader() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	// Any file may be given as a journal, and its first line may have no end.
	text, err := bufio.NewReader(io.LimitReader(r.file, maxHeaderBytes)).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	r.body, r.size = int64(len(text)), info.Size()
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var head struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(text, &head) != nil || head.Version < 1 {
		return errors.New("not the journal of a run: the first line is no header")
	}
	if head.Version > Version {
		return fmt.Errorf("format version %d is newer than this release reads (%d); upgrade pivotmap", head.Version, Version)
	}
	h := &r.Header
	if err := json.Unmarshal(text, h); err != nil {
		return fmt.Errorf("damaged header: %w", err)
	}
	if h.Run == "" || min(h.Cases, h.Repeat-1) < 0 || max(h.Cases, h.Repeat, h.Goals) > MaxGoals || h.Goals != h.Cases*h.Repeat {
		return fmt.Errorf("damaged header: run %q has %d goals from %d cases and %d trials", h.Run, h.Goals, h.Cases, h.Repeat)
	}
	return nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// span locates a line in the file.
type span struct{ offset, length int64 }

type line struct {
	span
	number int
	event  Event
}

// Events visits every event in the order written. A last line that a crash
// tore is left out; damage anywhere else is an error, and ends the visit.
func (r *Reader) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for l, err := range r.lines() {
			if !yield(l.event, err) {
				return
			}
		}
	}
}

func (r *Reader) lines() iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		in := bufio.NewReaderSize(io.NewSectionReader(r.file, r.body, r.size-r.body), 1<<16)
		var end *End
		for number, offset := 2, r.body; ; number++ {
			text, err := in.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				break
			}
			l := line{span: span{offset, int64(len(text))}, number: number}
			offset += l.length
			if err == nil && len(bytes.TrimSpace(text)) == 0 {
				continue
			}
			if err == nil {
				if err = decode(text, &l.event); err != nil && offset == r.size {
					break
				}
			}
			if err == nil {
				err = l.event.check(r.Header)
			}
			if err != nil {
				yield(line{}, r.damaged(number, err))
				return
			}
			end = l.event.End
			if !yield(l, nil) {
				return
			}
		}
		r.End = end
	}
}

func (r *Reader) damaged(line int, cause error) error {
	return fmt.Errorf("%s:%d: the journal is damaged: %w", r.file.Name(), line, cause)
}

// decode keeps numbers as they were written, so that a long id stays exact.
func decode(text []byte, event *Event) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(event); err != nil {
		return err
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return errors.New("text follows the event")
	}
	return nil
}

func (e Event) check(h Header) error {
	switch {
	case e.End != nil:
		return nil
	case e.Goal < 0 || e.Goal >= h.Goals || e.Subject != nil && e.Goal >= h.Cases:
		return fmt.Errorf("the run has no goal %d", e.Goal)
	case e.Finding != nil && !proves(e.Finding.Verdict):
		return fmt.Errorf("a finding has the verdict %q", e.Finding.Verdict)
	case e.Result == nil:
		return nil
	case !e.Result.Verdict.Valid():
		return fmt.Errorf("%q is not a verdict", e.Result.Verdict)
	case proves(e.Result.Verdict) != (e.Result.Finding != nil), e.Result.Finding != nil && e.Result.Finding.Verdict != e.Result.Verdict:
		return fmt.Errorf("the verdict %s does not agree with its finding", e.Result.Verdict)
	default:
		return nil
	}
}

func proves(v scenario.Verdict) bool { return v == scenario.Violated || v == scenario.Attempted }
