package minilm

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/gomlx/go-huggingface/hub"
)

// Model names the repository on the Hugging Face hub. Its licence is Apache-2.0.
const Model = "Xenova/all-MiniLM-L6-v2"

// Download puts the model, about 90 MB, into a folder for [Open]. A file appears
// there only when it is whole and has the checksum that this release expects.
// HF_ENDPOINT names a mirror of the hub.
func Download(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// The hub's client takes no context, so it is left behind when ours ends.
	done := make(chan error, 1)
	go func() { done <- fetch(scratch, dir) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("download %s: %w", Model, err)
	}
	return nil
}

func fetch(scratch, dir string) error {
	repo := hub.New(Model).WithCacheDir(scratch).WithProgressBar(false)
	repo.Verbosity = 0
	for _, file := range []struct{ name, checksum string }{
		{tokenizerFile, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"},
		{"onnx/" + modelFile, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"},
	} {
		link, err := repo.DownloadFile(file.name)
		if err != nil {
			return err
		}
		blob, err := filepath.EvalSymlinks(link)
		if err != nil {
			return err
		}
		if sum, err := checksum(blob); err != nil {
			return err
		} else if sum != file.checksum {
			return fmt.Errorf("%s is not the file that this release was tested with: its SHA-256 is %s", file.name, sum)
		}
		if err := os.Rename(blob, filepath.Join(dir, path.Base(file.name))); err != nil {
			return err
		}
	}
	return nil
}
