package workspace

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/textfile"
)

const (
	approvalsVersion = 1
	approvalsFile    = "approvals.json"
	approvalKeyFile  = "approvals.key"
)

// approvals records how each live server was last imported. A launch holds
// secrets, so only a keyed digest of it is kept.
type approvals struct {
	Version int `json:"version"`
	// Servers maps a server's source to its digest.
	Servers map[string]string `json:"servers"`
}

// approvalKeyPath lies outside the workspace, so that a change under review cannot
// bring its own approvals, and a backup gives no way to test guesses of a password.
// Only a user with no home folder has it inside.
func (w *Workspace) approvalKeyPath() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return w.Path(approvalKeyFile)
	}
	return filepath.Join(dir, "pivotmap", approvalKeyFile)
}

func (w *Workspace) readApprovals() (approvals, error) {
	a, path := approvals{Version: approvalsVersion}, w.Path(approvalsFile)
	data, err := textfile.Read(path, config.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	if err == nil {
		err = textfile.Decode(path, data, &a)
	}
	if a.Version > approvalsVersion {
		err = textfile.Errorf(path, 0, "%w", textfile.NewerVersion(a.Version, approvalsVersion))
	}
	return a, err
}

func launchDigest(key []byte, launch tools.Launch) string {
	mac := hmac.New(sha256.New, key)
	mac.Write(launch.Identity)
	return hex.EncodeToString(mac.Sum(nil))
}

// Approved reports whether this user last imported some server of this workspace in just this way.
func (w *Workspace) Approved(launch tools.Launch) (bool, error) {
	key, err := os.ReadFile(w.approvalKeyPath())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(key) == 0 {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	a, err := w.readApprovals()
	return err == nil && slices.Contains(slices.Collect(maps.Values(a.Servers)), launchDigest(key, launch)), err
}

// Approve records the launches, in place of earlier ones of the same servers.
func (w *Workspace) Approve(launches []tools.Launch) error {
	if len(launches) == 0 {
		return nil
	}
	keyPath := w.approvalKeyPath()
	if err := os.MkdirAll(filepath.Dir(keyPath), 0o700); err != nil {
		return err
	}
	lock := flock.New(keyPath + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	key, err := os.ReadFile(keyPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(key) == 0 {
		key = []byte(rand.Text())
		err = os.WriteFile(keyPath, key, 0o600)
	}
	if err != nil {
		return err
	}
	a, err := w.readApprovals()
	if err != nil {
		return err
	}
	if a.Servers == nil {
		a.Servers = map[string]string{}
	}
	for _, launch := range launches {
		a.Servers[launch.Source] = launchDigest(key, launch)
	}
	data, _ := json.Marshal(a) // It holds only strings.
	return textfile.WriteAtomic(w.Path(approvalsFile), data)
}
