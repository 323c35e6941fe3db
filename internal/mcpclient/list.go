package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MaxPages is the most pages that a tool list may have.
const MaxPages = 2000

// pageKey is the context key of a place for a page's tools, as the server sent them.
type pageKey struct{}

// keepAllTools copies each page before the SDK drops, without an error, the tools
// whose header annotations it dislikes. Another client may still offer those.
func keepAllTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		page, wanted := ctx.Value(pageKey{}).(*[]*mcp.Tool)
		if list, ok := result.(*mcp.ListToolsResult); ok && wanted && list != nil {
			*page = list.Tools
		}
		return result, err
	}
}

// AllTools returns every page of the server's tools, or an explained error and
// none. The tools are not yet redacted.
func (s *Session) AllTools(ctx context.Context) ([]*mcp.Tool, error) {
	var tools []*mcp.Tool
	cursor, seen, size := "", map[string]bool{}, 0
	for range MaxPages {
		var page []*mcp.Tool
		result, err := s.ListTools(context.WithValue(ctx, pageKey{}, &page), &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			if cursor == "" && s.offersNoTools(err) {
				return nil, nil
			}
			return nil, s.Explain(errorOrCause(ctx, err))
		}
		if page == nil {
			page = result.Tools
		}
		text, _ := json.Marshal(page) // It was decoded from JSON.
		if size += len(text) + len(result.NextCursor); size > MaxMessageBytes {
			return nil, errMessageTooLarge
		}
		tools = append(tools, page...)
		if cursor = result.NextCursor; cursor == "" {
			return tools, nil
		}
		if seen[cursor] {
			return nil, errors.New("the server repeats a page cursor, so its tool list never ends")
		}
		seen[cursor] = true
	}
	return nil, fmt.Errorf("the tool list has more pages than the limit of %d", MaxPages)
}

func (s *Session) offersNoTools(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	capabilities := s.InitializeResult().Capabilities
	return ok && refusal.Code == jsonrpc.CodeMethodNotFound && (capabilities == nil || capabilities.Tools == nil)
}
