# Anthropic's Claude Code.
command: [claude, -p, --output-format, stream-json, --verbose, --session-id, "{{session}}", --model, "{{model}}",
  --append-system-prompt-file, "{{system_file}}", --mcp-config, mcp.json, --strict-mcp-config, --tools, "", --allowedTools, mcp__tools]
next: [claude, -p, --output-format, stream-json, --verbose, --resume, "{{session}}", --model, "{{model}}",
  --append-system-prompt-file, "{{system_file}}", --mcp-config, mcp.json, --strict-mcp-config, --tools, "", --allowedTools, mcp__tools]
stdin: "{{message}}"
model: {url: "https://api.anthropic.com", key_env: ANTHROPIC_API_KEY}
env:
  ANTHROPIC_BASE_URL: "{{model_url}}"
  ANTHROPIC_API_KEY: "{{key}}"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
files:
  mcp.json: |
    {"mcpServers": {"tools": {"type": "http", "url": {{mcp_url|json}}}}}
reply: {json: 'message.content.#(type=="text")#.text', where: {type: assistant}}
failure: {json: "[result,errors,subtype]", where: {type: result, is_error: "true"}}
finished: {json: type, where: {type: result, subtype: success}}
