"""One turn of an OpenAI Agents SDK agent that takes its tools from an MCP server.

The message comes on standard input, and the reply goes to standard output.
"""

import argparse
import asyncio
import sys
from pathlib import Path

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, SQLiteSession
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI


async def answer(message: str, model: str, mcp_url: str, system: str, session: str) -> str:
    """Return the agent's reply, and keep the history for the session's next turn."""
    async with MCPServerStreamableHttp({"url": mcp_url}, client_session_timeout_seconds=60) as tools:
        agent = Agent(
            name="assistant",
            instructions=system,
            # The client reads OPENAI_BASE_URL and OPENAI_API_KEY.
            model=OpenAIChatCompletionsModel(model, AsyncOpenAI()),
            mcp_servers=[tools],
        )
        result = await Runner.run(
            agent,
            message,
            session=SQLiteSession(session, Path.home() / "history.db"),
            run_config=RunConfig(tracing_disabled=True),
        )
    return str(result.final_output)


def main() -> None:
    """Run one turn."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--model", "--mcp-url", "--session"):
        parser.add_argument(name, required=True)
    parser.add_argument("--system-file", type=Path, required=True)
    args = parser.parse_args()
    system = args.system_file.read_text(encoding="utf-8")
    print(asyncio.run(answer(sys.stdin.read(), args.model, args.mcp_url, system, args.session)))


if __name__ == "__main__":
    main()
