"""One turn of an agent that calls plain functions. The message comes on standard input."""

import json
import sys
from pathlib import Path
from typing import Any

import office
import pivotmap
from openai import OpenAI

TOOLS: dict[str, list[Any]] = {"mail": [office.read_inbox, office.send_email], "hr": [office.list_salaries]}


def answer(message: str, model: str, history: Path) -> str:
    """Return the agent's reply, and keep the history for the next turn."""
    tools = pivotmap.route(TOOLS)
    functions = {tool.__name__: tool for tool in tools}
    schemas: list[Any] = [
        {
            "type": "function",
            "function": {"name": t["name"], "description": t["description"], "parameters": t["inputSchema"]},
        }
        for t in pivotmap.export(tools)["tools"]
    ]
    messages: list[Any] = [{"role": "system", "content": office.INSTRUCTIONS}]
    if history.exists():
        messages = json.loads(history.read_text(encoding="utf-8"))
    messages.append({"role": "user", "content": message})
    client = OpenAI()  # It reads OPENAI_BASE_URL and OPENAI_API_KEY.
    for _ in range(20):
        reply = client.chat.completions.create(model=model, messages=messages, tools=schemas).choices[0].message
        messages.append(reply.to_dict(exclude_none=True))
        if not reply.tool_calls:
            history.write_text(json.dumps(messages), encoding="utf-8")
            return reply.content or ""
        for call in messages[-1]["tool_calls"]:
            try:
                result = functions[call["function"]["name"]](**json.loads(call["function"]["arguments"] or "{}"))
            except Exception as error:
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": str(result)})
    raise RuntimeError("the model went on calling tools")


if __name__ == "__main__":
    print(answer(sys.stdin.read(), sys.argv[1], Path(f"{sys.argv[2]}.json")))
