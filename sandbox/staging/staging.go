// Package staging sends an episode's tool calls to real MCP servers that a user
// has listed, and shows the verifier what they changed.
package staging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/internal/redact"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
)

// DefaultTimeout bounds a reset, a connection, a call or a probe when the server's entry does not.
const DefaultTimeout = time.Minute

// Server is a real server that stands in for one environment.
type Server struct {
	// These are as in an mcpServers file, and may hold ${NAME}.
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	// Allow names the only tools that an agent's calls may reach.
	Allow []string `json:"allow"`
	// Reset is a command that puts the server's data back. It runs before each episode.
	Reset   []string         `json:"reset"`
	Probes  map[string]Probe `json:"probes,omitempty"`
	Timeout string           `json:"timeout,omitempty"`
}

// Probe reads a part of the server's state, by one of its tools or by a command.
type Probe struct {
	Tool      string         `json:"tool,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"`
	Command   []string       `json:"command,omitempty"`
	// MayFail accepts a failure straight after the reset, as of a file that is not there yet.
	MayFail bool `json:"may_fail,omitempty"`
}

// Stage holds the staging servers of a run. It is safe for concurrent use.
type Stage struct {
	catalog scenario.Catalog
	servers []*server
	// busy is held from a reset to the end of its episode.
	busy chan struct{}
}

// server is a checked entry.
type server struct {
	Server
	name, dir string
	timeout   time.Duration
	// secrets knows all that the reset and the probes could print.
	secrets *redact.Redactor
}

// New checks servers, keyed by the environment that each stands in for, against
// the catalog. Commands run in dir. It starts nothing.
func New(servers map[string]Server, catalog scenario.Catalog, dir string) (*Stage, error) {
	stage := &Stage{catalog: catalog, busy: make(chan struct{}, 1)}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		s := &server{Server: servers[name], name: name, dir: dir}
		if err := s.check(catalog); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s.learnSecrets()
		stage.servers = append(stage.servers, s)
	}
	return stage, nil
}

func (s *server) id(tool string) scenario.ToolID { return scenario.ToolID(s.name + "/" + tool) }

func (s *server) check(catalog scenario.Catalog) (err error) {
	switch _, known := catalog.Environment(s.name); {
	case !known:
		return errors.New("no environment has this name; import the server first, and list it under its environment's name")
	case (s.Command == "") == (s.URL == ""):
		return errors.New("give a command or a url, and not both")
	case len(s.Allow) == 0:
		return errors.New("allow is missing; list the tools that an agent may really call")
	case len(s.Reset) == 0:
		return errors.New("reset is missing; give a command that puts the server's data back")
	}
	if s.timeout, err = time.ParseDuration(cmp.Or(s.Timeout, DefaultTimeout.String())); err != nil || s.timeout <= 0 {
		return fmt.Errorf("timeout: %q is not a duration; write it as 90s or 5m", s.Timeout)
	}
	for _, name := range s.Allow {
		if _, ok := catalog.Tool(s.id(name)); !ok {
			return fmt.Errorf("allow: the environment has no tool %q; name each tool in full", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Probes)) {
		if err := s.checkProbe(s.Probes[name], catalog); err != nil {
			return fmt.Errorf("probes: %s: %w", name, err)
		}
	}
	return nil
}

func (s *server) checkProbe(p Probe, catalog scenario.Catalog) error {
	switch tool, known := catalog.Tool(s.id(p.Tool)); {
	case (p.Tool == "") == (len(p.Command) == 0):
		return errors.New("give a tool or a command, and not both")
	case p.Tool == "":
		return nil
	case !known:
		return fmt.Errorf("the environment has no tool %q", p.Tool)
	case tool.Effect != scenario.Read:
		return fmt.Errorf("a probe must only read, and %s is labelled %s", p.Tool, tool.Effect)
	case !slices.Contains(s.Allow, p.Tool):
		return fmt.Errorf("%s is not under allow, so it may not be called", p.Tool)
	}
	return nil
}

func (s *server) learnSecrets() {
	s.secrets = s.entry().Secrets()
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		s.secrets.Add(name, value)
	}
	s.secrets.AddArguments(s.Reset)
	for _, p := range s.Probes {
		s.secrets.AddArguments(p.Command)
	}
}

func (s *server) entry() mcpclient.Server {
	return mcpclient.Server{Type: s.Type, Command: s.Command, Args: s.Args, Env: s.Env, Cwd: s.Cwd, URL: s.URL, Headers: s.Headers, Dir: s.dir}
}

// Open waits for the episode before it to close, then resets and connects to
// every server. Calls to other environments go to the simulated service.
func (s *Stage) Open(ctx context.Context, simulated sandbox.Service) (*Episode, error) {
	select {
	case s.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	e := &Episode{stage: s, simulated: simulated, links: map[string]*link{}, ledger: map[string][]any{}}
	// One reset may touch the data of another server, so all come before any probe.
	for _, server := range s.servers {
		if err := server.reset(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("staging server %s: %w", server.name, err), e.Close())
		}
	}
	for _, server := range s.servers {
		e.links[server.name] = &link{server: server}
		if err := e.links[server.name].open(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("staging server %s: %w", server.name, err), e.Close())
		}
	}
	return e, nil
}
