// Package mcpclient connects to an MCP server from its entry in a user's config
// file, and keeps that entry's secrets out of what it returns.
package mcpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
)

// MaxConfigBytes is the size of the largest config file.
const MaxConfigBytes = 16 << 20

// Server says how to reach one server: by Command or by URL. Its strings may
// hold ${NAME}, ${NAME:-default} and ${env:NAME}, which [Connect] expands.
type Server struct {
	// Type is stdio, http or sse. A URL with no type is tried as http, then as sse.
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// EnvFile names a file of NAME=value lines, which Env overrides.
	EnvFile string            `json:"envFile,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Dir is ${workspaceFolder}, and where relative paths start. Empty means the
	// current folder.
	Dir string `json:"-"`
}

// Entry is one named server of a config file.
type Entry struct {
	Name     string
	Server   Server
	Disabled bool
	// Err says why the entry cannot be used. The other entries still can.
	Err error
}

// ReadConfig returns the entries of an mcpServers file, or of VS Code's mcp.json
// or settings.json, sorted by name.
func ReadConfig(path string) ([]Entry, error) {
	data, err := textfile.Read(path, MaxConfigBytes)
	if err != nil {
		return nil, err
	}
	type serverMap = map[string]json.RawMessage
	var config struct {
		MCPServers serverMap `json:"mcpServers"`
		Servers    serverMap `json:"servers"`
		Settings   struct {
			Servers serverMap `json:"servers"`
		} `json:"mcp"`
	}
	if err := textfile.Decode(path, data, &config); err != nil {
		return nil, err
	}
	var entries []Entry
	seen := map[string]bool{}
	for _, servers := range []serverMap{config.MCPServers, config.Servers, config.Settings.Servers} {
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			if seen[name] {
				return nil, textfile.Errorf(path, 0, "server %q is listed in two sections; keep one", name)
			}
			seen[name] = true
			entries = append(entries, decodeEntry(name, servers[name], projectFolder(path)))
		}
	}
	if len(entries) == 0 {
		return nil, textfile.Errorf(path, 0, `no servers are listed under "mcpServers" or "servers"`)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// projectFolder is the config's folder, or the one above an editor's settings folder.
func projectFolder(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	dir := filepath.Dir(path)
	if slices.Contains([]string{".vscode", ".cursor", ".gemini", ".roo"}, filepath.Base(dir)) {
		return filepath.Dir(dir)
	}
	return dir
}

// scalar is text that a file may write without quotes, such as a port number.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte(`"n[{`, data[0]) >= 0 {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func decodeEntry(name string, raw json.RawMessage, dir string) Entry {
	var written struct {
		Type, Command, EnvFile, Cwd string
		URL, ServerURL, HTTPURL     string
		Transport                   any
		Args                        []scalar
		Env, Headers                map[string]scalar
		Disabled                    bool
		Enabled                     *bool
	}
	err := json.Unmarshal(raw, &written)
	entry := Entry{Name: name, Disabled: written.Disabled || written.Enabled != nil && !*written.Enabled}
	if err != nil {
		entry.Err = entryError(err)
		return entry
	}
	transport, _ := written.Transport.(string)
	entry.Server = Server{
		Type: cmp.Or(written.Type, transport), Command: written.Command, EnvFile: written.EnvFile, Cwd: written.Cwd,
		URL: cmp.Or(written.URL, written.ServerURL, written.HTTPURL), Env: texts(written.Env), Headers: texts(written.Headers), Dir: dir,
	}
	for _, arg := range written.Args {
		entry.Server.Args = append(entry.Server.Args, string(arg))
	}
	return entry
}

func entryError(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf(`%q has the wrong kind of value: "args" is a list, "env" and "headers" are objects, and the rest is text`,
			strings.ToLower(mismatch.Field))
	}
	return errors.New(`the entry is not an object with a "command" or a "url"`)
}

func texts(written map[string]scalar) map[string]string {
	values := make(map[string]string, len(written))
	for key, value := range written {
		values[key] = string(value)
	}
	return values
}
