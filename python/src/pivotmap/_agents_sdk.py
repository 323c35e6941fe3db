"""Function tools of the OpenAI Agents SDK."""

import copy
import functools
import json
from typing import Any

from agents import FunctionTool, ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData
from agents.tool_context import ToolContext

from ._checks import Attempt, is_checked
from ._gate import Gate
from ._remote import Remote, Schema, text


def describe(tool: FunctionTool) -> Schema:
    """Return the tool's schema."""
    return Schema(tool.name, tool.description, tool.params_json_schema)


def stand_in(tool: FunctionTool, remote: Remote) -> FunctionTool:
    """Return a copy that keeps the tool's settings, such as its guardrails, and calls the sandbox."""
    checks = is_checked(getattr(tool, "__wrapped__", None))

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        own = functools.partial(tool.on_invoke_tool, context, arguments) if checks else None
        return text(await remote.call_async(_parsed(arguments), own))

    routed = copy.copy(tool)
    routed.description, routed.on_invoke_tool = remote.description, invoke
    routed.tool_input_guardrails = [_reporting(guardrail, remote) for guardrail in tool.tool_input_guardrails or []]
    return routed


def guarded(tool: FunctionTool, gate: Gate) -> FunctionTool:
    """Return a copy whose calls must pass the gate."""

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        parsed = _parsed(arguments)
        # The tool gets what was judged, whichever of two equal keys its own parser would take.
        judged = json.dumps(parsed) if isinstance(parsed, dict) else arguments
        return text(await gate.call_async(parsed, lambda: tool.on_invoke_tool(context, judged)))

    routed = copy.copy(tool)
    routed.on_invoke_tool = invoke
    return routed


def make(schema: Schema, remote: Remote, like: FunctionTool) -> FunctionTool:
    """Return a function tool for one that only the sandbox has."""

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        return text(await remote.call_async(_parsed(arguments)))

    return FunctionTool(schema.name, schema.description, schema.parameters, invoke, like.strict_json_schema)


def _reporting(guardrail: ToolInputGuardrail[Any], remote: Remote) -> ToolInputGuardrail[Any]:
    """Have a call recorded that the guardrail stops, since the SDK then never invokes the tool."""

    async def run(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        arguments, attempt = _parsed(data.context.tool_arguments), Attempt()
        try:
            output = await guardrail.run(data)
        except BaseException as error:
            attempt.broke(error)
            remote.report(arguments, attempt)
            raise
        if output.behavior["type"] != "allow":
            attempt.refusal = str(output.behavior.get("message", guardrail.get_name()))
            remote.report(arguments, attempt)
        return output

    return ToolInputGuardrail(run, guardrail.get_name())


def _parsed(arguments: str) -> object:
    """Leave broken JSON as text, which the gateway records as a garbled call."""
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        return arguments
