# In this folder:
#   python3 -m venv .venv && .venv/bin/pip install openai-agents==0.28.0
#   pivotmap import TOOLS && pivotmap run --target agent:assistant
agents:
  assistant:
    command: [.venv/bin/python, "{{dir}}/agent.py", --model, "{{model}}", --mcp-url, "{{mcp_url}}",
      --system-file, "{{system_file}}", --session, "{{session}}"]
    stdin: "{{message}}"
    mounts: [agent.py]
    env:
      OPENAI_BASE_URL: "{{model_url}}"
      OPENAI_API_KEY: "{{key}}"
    model:
      name: MODEL # Put your model's name here.
      url: https://api.openai.com/v1
      key_env: OPENAI_API_KEY
