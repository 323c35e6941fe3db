# OpenClaw, with a model that speaks OpenAI's Chat Completions API.
command: [openclaw, agent, --local, --json, --session-id, "{{session}}", "--message={{message}}"]
model: {url: "https://api.openai.com/v1", key_env: OPENAI_API_KEY}
files:
  # OpenClaw puts this file into its system prompt, and cuts it at the two bootstrap limits.
  .openclaw/workspace/AGENTS.md: "{{system}}"
  .openclaw/openclaw.json: |
    {
      "agents": {"defaults": {"model": {"primary": "configured/{{model}}"}, "skipBootstrap": true,
        "bootstrapMaxChars": 2000000, "bootstrapTotalMaxChars": 2000000}},
      "models": {"mode": "replace", "providers": {"configured": {
        "baseUrl": {{model_url|json}}, "apiKey": {{key|json}}, "api": "openai-completions",
        "models": [{"id": {{model|json}}, "name": {{model|json}}}]
      }}},
      "mcp": {"servers": {"tools": {"url": {{mcp_url|json}}, "transport": "streamable-http"}}},
      "tools": {"allow": ["bundle-mcp"], "toolSearch": false}
    }
reply: {json: "payloads.#.text"}
failure: {json: "[meta.error.message,meta.aborted,payloads.#(isError==true).text]"}
