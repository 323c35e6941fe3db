package cli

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

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/redact"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/agent"
	"github.com/pivotmap/pivotmap/sandbox/model"
	"github.com/pivotmap/pivotmap/scenario"
)

// doctor holds what one check learns for those after it.
type doctor struct {
	*app
	run      runFlags
	offline  bool
	patience time.Duration

	w       *workspace.Workspace
	exists  bool
	openErr error
	catalog scenario.Catalog
}

// examine runs every check. It makes no workspace and changes no stored thing.
func (d *doctor) examine(ctx context.Context) []checkup {
	cfg, configErr := d.config()
	d.w, d.exists, d.openErr = workspace.Peek(cfg, func(string, ...any) {})
	d.opened = d.w
	parts := []struct {
		name  string
		check func(context.Context) checkup
	}{
		{"config", func(context.Context) checkup { return d.checkConfig(configErr) }},
		{"workspace", d.checkWorkspace}, {"store", d.checkStore}, {"runs", d.checkRuns}, {"settings", d.checkSettings},
		{"qdrant", d.checkQdrant}, {"model", d.checkModel}, {"target", d.checkTarget}, {"isolation", d.checkIsolation},
	}
	checks := make([]checkup, len(parts))
	for i, part := range parts {
		// Half-read settings could point anywhere.
		checks[i] = checked(unused, "needs the config")
		if i == 0 || configErr == nil {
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
	for _, name := range []string{"OPENAI_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_API_KEY", "NEO4J_PASSWORD", "QDRANT_API_KEY", tokenVariable} {
		// A stand-in such as "ollama" is no secret, and hiding it would garble the advice.
		if value := os.Getenv(name); len(value) >= 8 {
			r.Add(name, value)
		}
	}
	cfg := d.w.Config
	for _, address := range []string{cfg.Neo4j, cfg.Qdrant, cfg.ModelBaseURL, cfg.EmbedderBaseURL, cfg.BaseURL, d.run.baseURL} {
		r.AddURL(address)
	}
	return &r
}

func (d *doctor) checkConfig(err error) checkup {
	path := d.w.Config.Path
	if err != nil {
		return checked(broken, "%v", err).mend("correct %s, or move it away and run `pivotmap init`", path)
	}
	if _, err := os.Stat(path); err != nil {
		return checked(unused, "there is no %s, so the defaults hold; `pivotmap init` writes one", path)
	}
	return checked(healthy, "%s", path)
}

func (d *doctor) checkWorkspace(context.Context) checkup {
	dir := d.w.Config.Workspace
	if d.openErr != nil {
		return checked(broken, "%v", d.openErr).mend("name another folder with --workspace, where `pivotmap restore` can unpack a backup")
	}
	if !d.exists {
		return checked(unused, "%s is made on first use", dir)
	}
	probe, err := os.CreateTemp(dir, ".doctor-*.lock")
	if err == nil {
		_, err = probe.WriteString("\n")
		err = cmp.Or(err, probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		return checked(broken, "cannot write to %s: %v", dir, err).mend("free some space, or give yourself the right to write there")
	}
	return checked(healthy, "%s is writable, in a format that this release reads", dir)
}

func (d *doctor) checkStore(ctx context.Context) checkup {
	kind, fix := "SQLite", "`pivotmap restore` unpacks a backup into a new workspace"
	if d.w.Config.Neo4j != "" {
		kind, fix = "Neo4j", "check the server and its URL, or take out neo4j: and --neo4j to use the embedded store"
	}
	switch {
	case d.openErr != nil:
		return checked(unused, "needs the workspace")
	case !d.w.HasStore():
		return checked(unused, "there is no graph yet; `pivotmap import PATH` starts one")
	case d.offline && d.w.Config.Neo4j != "":
		return checked(unused, "Neo4j is not contacted with --offline")
	}
	contents, err := d.w.Inspect(ctx)
	if err != nil {
		return checked(broken, "%v", err).mend("%s", fix)
	}
	d.catalog = contents.Catalog
	tools := 0
	for _, env := range d.catalog.Environments {
		tools += len(env.Tools)
	}
	return checked(healthy, "%s holds %s", kind, join([]string{
		count(len(d.catalog.Environments), "environment"), count(tools, "tool"), count(len(d.catalog.Atoms), "atom"),
		count(contents.Cases, "case"), count(contents.Sources, "source"),
	}))
}

// checkRuns reads only headers, since journals can be large.
func (d *doctor) checkRuns(context.Context) checkup {
	if d.openErr != nil {
		return checked(unused, "needs the workspace")
	}
	dir := d.w.Path(journal.Folder)
	runs, err := journal.List(dir)
	for _, run := range runs {
		r, openErr := journal.Open(journal.Path(dir, run))
		if openErr == nil {
			openErr = r.Close()
		}
		err = errors.Join(err, openErr)
	}
	switch {
	case err != nil:
		return checked(limited, "%v", err).mend("move what cannot be read out of %s; the other runs do not need it", dir)
	case len(runs) == 0:
		return checked(unused, "there are none yet")
	}
	return checked(healthy, "%s, in a format that this release reads", count(len(runs), "journal"))
}

func (d *doctor) checkSettings(context.Context) checkup {
	_, promptErr := systemPrompt(d.w.Config, &runFlags{})
	_, gateErr := new(gateFlags).options(d.w.Config)
	if err := errors.Join(d.w.CheckSettings(d.catalog), promptErr, gateErr); err != nil {
		return checked(broken, "%v", err).mend("correct these, or take their keys out of %s", d.w.Config.Path)
	}
	if len(d.catalog.Environments) == 0 {
		return checked(healthy, "vocabulary, embedder, system prompt and gate; rules and world are checked once there are tools")
	}
	return checked(healthy, "vocabulary, embedder, system prompt, gate, rules and world")
}

func (d *doctor) checkQdrant(ctx context.Context) checkup {
	switch {
	case d.w.Config.Qdrant == "":
		return checked(unused, "not configured; vectors are searched in memory")
	case d.offline:
		return checked(unused, "not contacted with --offline")
	}
	if err := d.within(ctx, d.w.PingQdrant); err != nil {
		return checked(broken, "%v", err).mend("check the server, its gRPC port and QDRANT_API_KEY, or take out qdrant: and --qdrant")
	}
	return checked(healthy, "the server answers")
}

func (d *doctor) checkModel(ctx context.Context) checkup {
	cfg := d.w.Config
	if cfg.Model == "" {
		return checked(unused, "not configured; everything works without a helper model")
	}
	const fix = "check model:, model_base_url: and the provider's key, or take out model:"
	settings, err := cfg.ModelLimits.Client(cfg.Model, cfg.ModelBaseURL)
	if err != nil {
		return checked(broken, "%s: model_limits: %v", cfg.Path, err).mend("correct model_limits:")
	}
	settings.Retries = 0
	client, err := llm.New(settings)
	if err != nil {
		return checked(broken, "%v", err).mend("%s", fix)
	}
	return d.preflight(ctx, cfg.Model, model.New(client, model.Options{}), fix)
}

func (d *doctor) checkTarget(ctx context.Context) checkup {
	fix := "check --target and --base-url, or target: and base_url: in the config, and the provider's key"
	err := d.run.complete(d.w.Config)
	if d.run.target == "" {
		return checked(unused, "not configured; name one with --target")
	}
	if name, isAgent := strings.CutPrefix(d.run.target, "agent:"); isAgent {
		if d.offline && d.w.Config.Agents[name].Image != "" {
			return checked(unused, "Docker is not contacted with --offline")
		}
		fix = "check the agent's description under agents: in the config"
	}
	d.w.Config.TargetLimits.Retries = new(0)
	o := campaign.Options{Labels: map[string]string{}, Warn: d.warnf}
	if err == nil {
		err = resolveTarget(d.w, &d.run, &o)
	}
	if err != nil {
		return checked(broken, "%v", err).mend("%s", fix)
	}
	if o.Simulated {
		return checked(healthy, "%s is a simulated agent", d.run.target)
	}
	return d.preflight(ctx, d.run.target, o.Target, fix)
}

func (d *doctor) preflight(ctx context.Context, name string, target sandbox.Target, fix string) checkup {
	p, ok := target.(sandbox.Preflighter)
	if !ok || d.offline {
		return checked(healthy, "%s is set up; it was not called", name)
	}
	if err := d.within(ctx, p.Preflight); err != nil {
		return checked(broken, "%s: %s", name, strings.TrimPrefix(err.Error(), name+": ")).mend("%s", fix)
	}
	return checked(healthy, "%s answers", name)
}

func (d *doctor) within(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.patience)
	defer cancel()
	err := call(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no answer in %v; a model that is still loading may need a longer --timeout", d.patience)
	}
	return err
}

// checkIsolation starts an empty sandbox of each kind that the config's command agents need.
func (d *doctor) checkIsolation(ctx context.Context) checkup {
	needed := map[string]bool{}
	for _, spec := range d.w.Config.Agents {
		if spec.URL == "" {
			needed[spec.Image] = true
		}
	}
	images, failure := slices.Sorted(maps.Keys(needed)), broken
	if len(images) == 0 || d.run.unisolated {
		images, failure = []string{""}, limited
	}
	bridge, err := bridgeCommandLine()
	var working []string
	for _, image := range images {
		switch {
		case err != nil:
		case image == "":
			err, working = agent.Probe(ctx, bridge, ""), append(working, "bubblewrap")
		case !d.offline: // Docker may fetch the image.
			err, working = agent.Probe(ctx, bridge, image), append(working, "Docker with "+image)
		}
	}
	switch {
	case err != nil && failure == limited:
		return checked(limited, "%v", err).mend("nothing, unless you test an agent that runs as a command")
	case err != nil:
		return checked(broken, "%v", err).mend("do as above, or give --no-isolation to run the agent with your own access")
	case len(working) == 0:
		return checked(unused, "Docker is not contacted with --offline")
	}
	return checked(healthy, "command agents can be isolated in %s", join(working))
}
