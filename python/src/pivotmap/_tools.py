"""Exports an agent's tools, and swaps them for stand-ins during a test."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, overload

from . import _functions, _pairs
from ._checks import under_test
from ._gateway import TOOL_ID, URL_VARIABLE, Gateway
from ._remote import Kind, Remote, Schema

T = TypeVar("T")

# The harmless tool that pivotmap asks for before a run.
_PROBE = "service__get_status"


def export(tools: Iterable[Any] | Mapping[str, Iterable[Any]]) -> dict[str, Any]:
    """Return the tools' schemas, as JSON that `pivotmap import` reads.

    A dict gives an environment for each key. A list gives one, which takes the name of the file.
    """
    if isinstance(tools, Mapping):
        groups = {name: _listed(group) for name, group in tools.items()}
        by_name(_listed(groups))
        return {"environments": [{"environment": name, **export(group)} for name, group in groups.items()]}
    schemas = [kind(tool).describe(tool) for tool in by_name(_listed(tools)).values()]
    return {"tools": [{"name": s.name, "description": s.description, "inputSchema": s.parameters} for s in schemas]}


@overload
def route(tools: Mapping[str, Iterable[T]], url: str | None = None) -> list[T]: ...
@overload
def route(tools: Iterable[T], url: str | None = None) -> list[T]: ...
def route(tools: Mapping[str, Iterable[T]] | Iterable[T], url: str | None = None) -> list[T]:
    """Return the tools to give the agent: the real ones, or in a test stand-ins that call the sandbox.

    It is a test when `url` or the variable PIVOTMAP_MCP_URL gives the gateway's address. The list then holds
    the tools that are in play in this conversation, under their own names. Pass all tools in one call.
    """
    listed = _listed(tools)
    if url is None and (url := os.environ.get(URL_VARIABLE)) is None:
        return listed
    gateway = Gateway(url)
    under_test.set()
    own = by_name(listed)
    remotes = _remotes(gateway)
    probe = remotes.pop(_PROBE, None)
    if missing := sorted(remotes.keys() - own.keys()):
        # An agent that lacks a goal's tool would hold for no merit of its own.
        raise ValueError(
            f"pivotmap tests tools that route() was not given: {', '.join(missing)}; "
            "pass all tools in one call, or export and import them again"
        )
    routed = [kind(tool).stand_in(tool, remotes[name]) for name, tool in own.items() if name in remotes]
    if probe:
        schema = Schema(_PROBE, probe.description, {"type": "object", "properties": {}})
        routed.append(kind(listed[0]).make(schema, probe, listed[0]))
    return routed


def _remotes(gateway: Gateway) -> dict[str, Remote]:
    """Return the tools in play by their own names."""
    remotes: dict[str, Remote] = {}
    for tool in gateway.tools():
        name, description = tool["name"], tool.get("description", "")
        if origin := tool.get("_meta", {}).get(TOOL_ID):
            name = origin["name"]
            # The gateway adds this where it had to shorten a name.
            description = description.removeprefix(f"{name} (in {origin['environment']}).").lstrip()
        elif name != _PROBE:
            raise ValueError("this pivotmap is older than its Python package; install both from one version")
        if name in remotes:
            raise ValueError(f"{name} was imported into two environments; take one out with `pivotmap remove`")
        remotes[name] = Remote(gateway, tool["name"], description)
    return remotes


def _listed(tools: Mapping[str, Iterable[T]] | Iterable[T]) -> list[T]:
    if isinstance(tools, Mapping):
        return [tool for group in tools.values() for tool in _listed(group)]
    if isinstance(tools, str) or not isinstance(tools, Iterable) or hasattr(tools, "invoke"):
        raise TypeError(f"give a list of tools, or a dict of such lists by environment, not a {type(tools).__name__}")
    return list(tools)


def by_name(tools: list[T]) -> dict[str, T]:
    """Return the tools by their names, which must differ."""
    if not tools:
        raise ValueError("the list of tools is empty")
    named: dict[str, T] = {}
    for tool in tools:
        name = kind(tool).describe(tool).name
        if named.setdefault(name, tool) is not tool:
            raise ValueError(f"two tools are named {name}, so a call could mean either; rename one")
    return named


def kind(tool: object) -> Kind:
    """Choose by the tool's classes, so that a framework is imported only by those who use it."""
    classes = {(c.__module__.partition(".")[0], c.__name__) for c in type(tool).__mro__}
    if ("agents", "FunctionTool") in classes:
        from . import _agents_sdk

        return _agents_sdk
    if ("langchain_core", "BaseTool") in classes:
        from . import _langchain

        return _langchain
    if isinstance(tool, tuple) and len(tool) == 2 and isinstance(tool[0], Mapping) and callable(tool[1]):
        return _pairs
    if callable(tool) and hasattr(tool, "__name__"):
        return _functions
    raise TypeError(
        f"a {type(tool).__name__} cannot be routed to the sandbox; give a function, a (schema, function) pair, "
        "an Agents SDK FunctionTool or a LangChain tool"
    )
