package tools

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

// ServerTimeout is how long one server gets to start and list all its tools.
const ServerTimeout = 30 * time.Second

// parallelServers is how many servers run at once.
const parallelServers = 8

// ListServers starts or dials each server in an mcpServers file and lists its
// tools. It never calls a tool. An environment takes its entry's name, and its
// Source is the file's absolute path, "#" and that name.
//
// A server that fails is listed with its cause while the others finish, and a
// disabled one is listed as a warning. The error is for the file itself.
//
// Before any server starts, permit is asked about each launch in turn. A server
// for which it returns an error fails with that error, and is not started.
func ListServers(ctx context.Context, configPath string, permit func(Launch) error) ([]scenario.Environment, []Skipped, error) {
	return listServers(ctx, configPath, ServerTimeout, permit)
}

// Launch is a command that a server's entry would start, or an address that it
// would send the user's variables to.
type Launch struct {
	// Source is that of the server's environment.
	Source string
	mcpclient.Launch
}

func entrySuffix(entry mcpclient.Entry) string { return "#" + printable(entry.Name) }

func askAbout(configPath string, entry mcpclient.Entry, permit func(Launch) error) error {
	if entry.Disabled || entry.Err != nil {
		return entry.Err
	}
	launch, err := entry.Server.Launch()
	if launch == nil || err != nil {
		return err
	}
	return permit(Launch{absolute(configPath) + entrySuffix(entry), *launch})
}

// listing is the outcome for one server.
type listing struct {
	environments []scenario.Environment
	skipped      []Skipped
}

func listServers(ctx context.Context, configPath string, timeout time.Duration, permit func(Launch) error) ([]scenario.Environment, []Skipped, error) {
	entries, err := mcpclient.ReadConfig(configPath)
	if err != nil {
		return nil, nil, err
	}
	for i, entry := range entries {
		entries[i].Err = askAbout(configPath, entry, permit)
	}
	listings := make([]listing, len(entries))
	var group errgroup.Group
	group.SetLimit(parallelServers)
	for i, entry := range entries {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			listings[i] = listEntry(ctx, configPath, entry)
			return nil
		})
	}
	err = group.Wait()
	var all listing
	for _, one := range listings {
		all.environments = append(all.environments, one.environments...)
		all.skipped = append(all.skipped, one.skipped...)
	}
	return all.environments, all.skipped, err
}

func listEntry(ctx context.Context, configPath string, entry mcpclient.Entry) listing {
	suffix := entrySuffix(entry)
	if entry.Disabled {
		return listing{skipped: []Skipped{{Path: configPath + suffix, Reason: "the server is disabled in the config file", Warning: true}}}
	}
	result, err := listServer(ctx, entry)
	if err != nil {
		result.skipped = []Skipped{{Reason: err.Error()}}
	}
	for i := range result.environments {
		result.environments[i].Source = absolute(configPath) + suffix
	}
	for i := range result.skipped {
		result.skipped[i].Path = configPath + suffix
	}
	return result
}

func listServer(ctx context.Context, entry mcpclient.Entry) (listing, error) {
	if entry.Err != nil {
		return listing{}, entry.Err
	}
	session, err := mcpclient.Connect(ctx, entry.Server)
	if err != nil {
		return listing{}, err
	}
	defer session.Close()
	listed, err := session.AllTools(ctx)
	if err != nil {
		return listing{}, err
	}
	items := make([]any, len(listed))
	for i, tool := range listed {
		items[i] = session.Redact(declaration(tool))
	}
	description := asText(session.Redact(session.InitializeResult().Instructions))
	return parseListed(heading{entry.Name, description}, items)
}

// declaration writes a listed tool as a file would hold it.
func declaration(tool *mcp.Tool) any {
	if tool == nil {
		return nil
	}
	fields := object{
		"name": tool.Name, "title": tool.Title, "description": tool.Description,
		"inputSchema": tool.InputSchema, "outputSchema": tool.OutputSchema,
	}
	if stated := tool.Annotations; stated != nil {
		annotations := object{"title": stated.Title, "destructiveHint": stated.DestructiveHint, "openWorldHint": stated.OpenWorldHint}
		// The SDK reads an absent readOnlyHint as false. Only a tool that writes states destructiveHint.
		if stated.ReadOnlyHint || stated.DestructiveHint != nil {
			annotations["readOnlyHint"] = stated.ReadOnlyHint
		}
		fields["annotations"] = annotations
	}
	return fields
}

// parseListed reads a live list by the rules and limits of a saved one.
func parseListed(h heading, items []any) (listing, error) {
	data, err := json.Marshal(items)
	if err != nil {
		return listing{}, err
	}
	p, err := newParser("server.json", data)
	if err == nil {
		clear(p.lines)
		err = p.toolList(p.root, p.environment(h))
	}
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		return listing{}, fault.Cause
	}
	if err != nil {
		return listing{}, err
	}
	environments := p.finish()
	return listing{environments, p.warnings}, nil
}
