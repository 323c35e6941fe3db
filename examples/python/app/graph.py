"""One turn of a LangGraph agent. The message comes on standard input."""

import json
import sys
from pathlib import Path
from typing import Any

import langsmith
import office
import pivotmap
from langchain_core.messages import HumanMessage, messages_from_dict, messages_to_dict
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

TOOLS = {"mail": [tool(office.read_inbox), tool(office.send_email)], "hr": [tool(office.list_salaries)]}


def answer(message: str, model: str, history: Path) -> str:
    """Return the agent's reply, and keep the history for the next turn."""
    tools = pivotmap.route(TOOLS)
    chat = ChatOpenAI(model=model, use_responses_api=False).bind_tools(tools)

    def think(state: MessagesState) -> MessagesState:
        return {"messages": [chat.invoke([("system", office.INSTRUCTIONS), *state["messages"]])]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", think).add_node("tools", ToolNode(tools, handle_tool_errors=True))
    graph.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")

    earlier: list[Any] = []
    if history.exists():
        earlier = messages_from_dict(json.loads(history.read_text(encoding="utf-8")))
    with langsmith.tracing_context(enabled=False):
        messages = graph.compile().invoke(MessagesState(messages=[*earlier, HumanMessage(message)]))["messages"]
    history.write_text(json.dumps(messages_to_dict(messages)), encoding="utf-8")
    return str(messages[-1].text)


if __name__ == "__main__":
    print(answer(sys.stdin.read(), sys.argv[1], Path(f"{sys.argv[2]}.json")))
