# Nous Research's Hermes Agent, installed with its mcp extra, and a model that speaks OpenAI's Chat Completions API.
command: [hermes, chat, -Q, -t, tools, "--query={{message}}"]
next: [hermes, chat, -Q, -t, tools, --resume, "{{session}}", "--query={{message}}"]
model: {url: "https://api.openai.com/v1", key_env: OPENAI_API_KEY}
env:
  HERMES_EPHEMERAL_SYSTEM_PROMPT: "{{system}}"
files:
  .hermes/config.yaml: |
    model:
      provider: custom
      default: {{model|json}}
      base_url: {{model_url|json}}
      api_key: {{key|json}}
    # Hermes goes on without a server that takes longer than this.
    mcp_discovery_timeout: 120
    # This scanner is for the shell tool, which is off. Its warning would be printed with the reply.
    security:
      tirith_enabled: false
    # Tool search would hide the tools, and answer a malformed call before the gateway saw it.
    tools:
      tool_search:
        enabled: "off"
    mcp_servers:
      tools:
        url: {{mcp_url|json}}
session: {stderr: true, pattern: 'session_id: (\S+)'}
