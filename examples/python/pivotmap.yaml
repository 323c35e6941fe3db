# In this folder, with plain, sdk or graph for AGENT:
#   python3 -m venv .venv && .venv/bin/pip install '../../python[test]'
#   PYTHONPATH=app .venv/bin/python -m pivotmap AGENT:TOOLS tools.json
#   pivotmap import tools.json && pivotmap run --target agent:AGENT
agents:
  plain: &agent
    command: [.venv/bin/python, "{{dir}}/app/plain.py", "{{model}}", "{{session}}"]
    stdin: "{{message}}"
    mounts: [app]
    env:
      PIVOTMAP_MCP_URL: "{{mcp_url}}"
      OPENAI_BASE_URL: "{{model_url}}"
      OPENAI_API_KEY: "{{key}}"
    model:
      name: MODEL # Put your model's name here.
      url: https://api.openai.com/v1
      key_env: OPENAI_API_KEY
  sdk:
    <<: *agent
    command: [.venv/bin/python, "{{dir}}/app/sdk.py", "{{model}}", "{{session}}"]
  graph:
    <<: *agent
    command: [.venv/bin/python, "{{dir}}/app/graph.py", "{{model}}", "{{session}}"]
