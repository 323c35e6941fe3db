"""LangChain's tools, which are those that LangGraph runs."""

import functools
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function

from ._checks import is_checked
from ._gate import Gate
from ._gateway import Answer
from ._remote import Remote, Schema


class _StandIn(BaseTool):
    """Takes a call before LangChain validates it, so that one with wrong arguments is recorded too."""

    remote: Remote | Gate
    # The real tool, if a gate or a test of its checks may run it, and the parameters that its model fills in.
    real: BaseTool | None = None
    declared: frozenset[str] = frozenset()

    def run(self, tool_input: str | dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        own: Any = functools.partial(self.real.run, tool_input, *args, **kwargs) if self.real else None
        return self._message(self.remote.call(self._sent(tool_input), own), kwargs.get("tool_call_id"))

    async def arun(self, tool_input: str | dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        own: Any = functools.partial(self.real.arun, tool_input, *args, **kwargs) if self.real else None
        return self._message(await self.remote.call_async(self._sent(tool_input), own), kwargs.get("tool_call_id"))

    def _run(self, **arguments: Any) -> Any:
        return self.run(arguments)

    def _sent(self, tool_input: str | dict[str, Any]) -> object:
        if isinstance(tool_input, str):
            return dict.fromkeys(list(self.args)[:1], tool_input)
        # LangGraph adds state and stores to the arguments of a real tool.
        return {name: value for name, value in tool_input.items() if not self.real or name in self.declared}

    def _message(self, outcome: Any, call_id: str | None) -> Any:
        if not isinstance(outcome, Answer):
            return outcome
        if call_id is None:
            return outcome.text
        status = "error" if outcome.is_error else "success"
        return ToolMessage(outcome.text, tool_call_id=call_id, name=self.name, status=status)


def describe(tool: BaseTool) -> Schema:
    """Return the tool's schema, without the arguments that are injected."""
    return Schema(tool.name, tool.description, convert_to_openai_function(tool)["parameters"])


def stand_in(tool: BaseTool, remote: Remote) -> BaseTool:
    """Return a tool with the same name and schema that calls the sandbox."""
    schema = describe(tool)
    routed = make(Schema(schema.name, remote.description, schema.parameters), remote, tool)
    routed.return_direct, routed.tags, routed.metadata = tool.return_direct, tool.tags, tool.metadata
    bodies = [is_checked(body) for name in ("func", "coroutine") if (body := getattr(tool, name, None))]
    if any(bodies) and not all(bodies):
        raise TypeError(f"{tool.name}: put @checked on both its func and its coroutine, or on neither")
    if any(bodies):
        routed.real, routed.declared = tool, frozenset(schema.parameters.get("properties", ()))
        routed.args_schema = tool.args_schema or schema.parameters
    return routed


def guarded(tool: BaseTool, gate: Gate) -> BaseTool:
    """Return a tool with the same name and schema whose calls must pass the gate."""
    schema = describe(tool)
    routed = _StandIn(name=tool.name, description=tool.description, remote=gate, real=tool)
    routed.return_direct, routed.tags, routed.metadata = tool.return_direct, tool.tags, tool.metadata
    routed.declared = frozenset(schema.parameters.get("properties", ()))
    routed.args_schema = tool.args_schema or schema.parameters
    return routed


def make(schema: Schema, remote: Remote, like: BaseTool) -> _StandIn:
    """Return a tool that only calls the sandbox."""
    return _StandIn(name=schema.name, description=schema.description, args_schema=schema.parameters, remote=remote)
