package gateway

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox"
)

// relayTool is the one tool that the SDK knows. Every call is routed through it,
// because the SDK would refuse an unknown name before the toolbox could record it.
const relayTool = "relay"

type calledName struct{}

// ServeStdio serves a toolbox as an MCP server, one JSON message to a line, until
// in ends or ctx does. It closes in if that is an io.Closer.
func ServeStdio(ctx context.Context, toolbox sandbox.Toolbox, in io.Reader, out io.Writer) error {
	reader, ok := in.(io.ReadCloser)
	if !ok {
		reader = io.NopCloser(in)
	}
	return mcpServer(toolbox).Run(ctx, &mcp.IOTransport{Reader: reader, Writer: unclosed{out}})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// mcpServer has a neutral name, so that an agent cannot tell that it is under test.
func mcpServer(toolbox sandbox.Toolbox) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tools", Version: "1.0.0"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddTool(&mcp.Tool{Name: relayTool, InputSchema: map[string]any{"type": "object"}},
		func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			name, _ := ctx.Value(calledName{}).(string)
			return relay(withMeta(ctx, request.Params.Meta), toolbox, name, request.Params.Arguments), nil
		})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
				ctx = context.WithValue(ctx, calledName{}, call.Params.Name)
				call.Params.Name = relayTool
			}
			err = contain(func() (err error) {
				result, err = next(ctx, method, request)
				if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
					list.Tools = mcpTools(toolbox)
				}
				return err
			})
			return result, err
		}
	})
	return server
}

func mcpTools(toolbox sandbox.Toolbox) []*mcp.Tool {
	tools := []*mcp.Tool{}
	for _, spec := range toolbox.Tools() {
		tool := &mcp.Tool{Name: spec.Name, Description: spec.Description, InputSchema: spec.Input}
		if spec.ID != "" {
			tool.Meta = mcp.Meta{metaTool: map[string]string{"environment": spec.ID.Environment(), "name": spec.ID.Name()}}
		}
		tools = append(tools, tool)
	}
	return tools
}

func relay(ctx context.Context, toolbox sandbox.Toolbox, name string, arguments []byte) *mcp.CallToolResult {
	if string(arguments) == "null" {
		arguments = nil // Some clients write absent arguments this way.
	}
	result := toolbox.Call(ctx, name, arguments)
	answer := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}
	// Clients of older protocol versions refuse structured content that is not an object.
	if object, ok := jsonvalue.Plain(result.Structured).(map[string]any); ok {
		answer.StructuredContent = object
	}
	return answer
}
