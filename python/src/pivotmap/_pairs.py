"""Tools that are a written schema, in OpenAI's or Anthropic's form, with the function that serves it."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from . import _functions
from ._gate import Gate
from ._remote import Remote, Schema

Pair = tuple[Mapping[str, Any], Callable[..., Any]]


def describe(tool: Pair) -> Schema:
    """Return the tool's schema."""
    written = tool[0].get("function", tool[0])
    if not written.get("name"):
        raise ValueError(f"the schema of {getattr(tool[1], '__name__', tool[1])} has no name")
    given = [written[key] for key in ("parameters", "input_schema", "inputSchema") if written.get(key)]
    parameters = given[0] if given else {"type": "object", "properties": {}}
    return Schema(written["name"], written.get("description") or "", parameters)


def stand_in(tool: Pair, remote: Remote) -> Pair:
    """Return the schema with the sandbox's description, and a function that calls the sandbox."""
    written, function = tool
    declared = describe(tool).parameters.get("properties", {})
    signature = inspect.signature(function)
    try:
        signature.bind_partial(**declared)
    except TypeError as error:
        raise TypeError(f"{describe(tool).name}: its function must take each parameter by name: {error}") from error
    hidden = frozenset(signature.parameters.keys() - declared.keys())
    if "function" in written:
        written = {**written, "function": {**written["function"], "description": remote.description}}
    else:
        written = {**written, "description": remote.description}
    return written, _functions.stand_in(function, remote, hidden)


def guarded(tool: Pair, gate: Gate) -> Pair:
    """Return the schema, and a function whose calls must pass the gate."""
    hidden = inspect.signature(tool[1]).parameters.keys() - describe(tool).parameters.get("properties", {}).keys()
    return tool[0], _functions.guarded(tool[1], gate, frozenset(hidden))


def make(schema: Schema, remote: Remote, like: Pair) -> Pair:
    """Return a pair for a tool that only the sandbox has, written as the user's are."""
    key = next((key for key in ("input_schema", "inputSchema") if key in like[0]), "parameters")
    written: dict[str, Any] = {"name": schema.name, "description": schema.description, key: schema.parameters}
    if "function" in like[0]:
        written = {"function": written}
    if "type" in like[0]:
        written["type"] = like[0]["type"]
    return written, _functions.make(schema, remote, like[1])
