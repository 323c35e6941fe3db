package journal

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHeadersAreBounded(t *testing.T) {
	dir := t.TempDir()
	_, err := Create(dir, Header{Run: "large", SystemPrompt: strings.Repeat("a", maxHeaderBytes)}, nil)
	if runs, _ := List(dir); err == nil || !strings.Contains(err.Error(), "64 MiB") || len(runs) > 0 {
		t.Errorf("a journal that could not be read back gave %v and left %v", err, runs)
	}

	endless, err := os.Create(filepath.Join(dir, "endless"))
	if err != nil {
		t.Fatal(err)
	}
	defer endless.Close()
	if err := endless.Truncate(2 * maxHeaderBytes); err != nil {
		t.Fatal(err)
	}
	err = (&Reader{file: endless}).readHeader()
	if read, _ := endless.Seek(0, io.SeekCurrent); err == nil || read > maxHeaderBytes {
		t.Errorf("got %v after %d bytes", err, read)
	}
}
