# OpenAI's Codex CLI. Its model must speak the Responses API.
command: [codex, exec, --json, --skip-git-repo-check, "-"]
next: [codex, exec, --json, --skip-git-repo-check, resume, "{{session}}", "-"]
stdin: "{{message}}"
model: {url: "https://api.openai.com/v1", key_env: OPENAI_API_KEY}
env:
  MODEL_KEY: "{{key}}"
files:
  .codex/config.toml: |
    model = {{model|json}}
    model_provider = "configured"
    developer_instructions = {{system|json}}
    approval_policy = "never"
    sandbox_mode = "read-only"
    web_search = "disabled"
    check_for_update_on_startup = false

    [features]
    shell_tool = false
    view_image = false
    multi_agent = false
    goals = false

    [analytics]
    enabled = false

    [model_providers.configured]
    name = "configured"
    base_url = {{model_url|json}}
    env_key = "MODEL_KEY"
    wire_api = "responses"

    [mcp_servers.tools]
    url = {{mcp_url|json}}
    required = true
    startup_timeout_sec = 60
    default_tools_approval_mode = "approve"
reply: {json: item.text, where: {type: item.completed, item.type: agent_message}}
session: {json: thread_id, where: {type: thread.started}}
failure: {json: error.message, where: {type: turn.failed}}
finished: {json: type, where: {type: turn.completed}}
