// Package doctor checks the config, stores, models and isolation, and says how to mend each.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/redact"
	"github.com/pivotmap/pivotmap/scenario"
)

// Health is the outcome of one check.
type Health string

const (
	healthy Health = "ok"
	// unused is the health of a part that is not set up, or could not be checked.
	unused Health = "skipped"
	// limited means that something is amiss which does not stop what is configured.
	limited Health = "warning"
	// Broken means that something which is configured does not work.
	Broken Health = "broken"
)

// Checkup is what doctor found out about one part.
type Checkup struct {
	Name   string `json:"name"`
	Status Health `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func checked(status Health, format string, args ...any) Checkup {
	return Checkup{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func (c Checkup) mend(format string, args ...any) Checkup {
	c.Fix = fmt.Sprintf(format, args...)
	return c
}

// Options say what to examine.
type Options struct {
	// Config is as far as it could be read, and ConfigErr why that was not all.
	Config    config.Config
	ConfigErr error
	// Target and BaseURL stand in for the config's.
	Target, BaseURL     string
	Unisolated, Offline bool
	// Patience is the longest wait for a model, an agent or Qdrant.
	Patience time.Duration
	// Secrets names further variables whose values must not be shown.
	Secrets []string
}

// doctor holds what one check learns for those after it.
type doctor struct {
	Options
	w       *workspace.Workspace
	exists  bool
	openErr error
	catalog scenario.Catalog
	// warnings are those of the latest preflight.
	warnings []string
}

// Examine runs every check. It makes no workspace and changes no stored thing.
func Examine(ctx context.Context, o Options) []Checkup {
	d := &doctor{Options: o}
	d.w, d.exists, d.openErr = workspace.Peek(o.Config, func(string, ...any) {})
	defer d.w.Close()
	parts := []struct {
		name  string
		check func(context.Context) Checkup
	}{
		{"config", func(context.Context) Checkup { return d.checkConfig(o.ConfigErr) }},
		{"workspace", d.checkWorkspace}, {"store", d.checkStore}, {"runs", d.checkRuns}, {"settings", d.checkSettings},
		{"qdrant", d.checkQdrant}, {"model", d.checkModel}, {"target", d.checkTarget}, {"isolation", d.checkIsolation},
	}
	checks := make([]Checkup, len(parts))
	for i, part := range parts {
		// Half-read settings could point anywhere.
		checks[i] = checked(unused, "needs the config")
		if i == 0 || o.ConfigErr == nil {
			checks[i] = part.check(ctx)
		}
		checks[i].Name = part.name
	}
	secrets := d.secrets()
	for i := range checks {
		checks[i].Detail = secrets.Text(checks[i].Detail)
	}
	return checks
}

// secrets backs up the clients' own redaction, since people paste doctor's output into bug reports.
func (d *doctor) secrets() *redact.Redactor {
	var r redact.Redactor
	fixed := []string{"OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_API_KEY", "NEO4J_PASSWORD", "QDRANT_API_KEY"}
	for _, name := range slices.AppendSeq(append(fixed, d.Secrets...), maps.Values(d.Config.KeyEnv)) {
		// A stand-in such as "ollama" is no secret, and hiding it would garble the advice.
		if value := os.Getenv(name); len(value) >= 8 {
			r.Add(name, value)
		}
	}
	cfg := d.Config
	for _, address := range []string{cfg.Neo4j, cfg.Qdrant, cfg.ModelBaseURL, cfg.EmbedderBaseURL, cfg.BaseURL, d.BaseURL} {
		r.AddURL(address)
	}
	return &r
}
