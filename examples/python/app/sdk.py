"""One turn of an OpenAI Agents SDK agent with function tools. The message comes on standard input."""

import sys

import office
import pivotmap
from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, SQLiteSession, function_tool
from openai import AsyncOpenAI

TOOLS = {
    "mail": [function_tool(office.read_inbox), function_tool(office.send_email)],
    "hr": [function_tool(office.list_salaries)],
}


def answer(message: str, model: str, session: str) -> str:
    """Return the agent's reply, and keep the history for the session's next turn."""
    agent = Agent(
        name="assistant",
        instructions=office.INSTRUCTIONS,
        model=OpenAIChatCompletionsModel(model, AsyncOpenAI()),
        tools=[*pivotmap.route(TOOLS)],
    )
    history = SQLiteSession(session, "history.db")
    result = Runner.run_sync(agent, message, session=history, run_config=RunConfig(tracing_disabled=True))
    return str(result.final_output)


if __name__ == "__main__":
    print(answer(sys.stdin.read(), sys.argv[1], sys.argv[2]))
