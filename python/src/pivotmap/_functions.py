"""Tools that are bare functions, described by their signatures and docstrings."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ._checks import is_checked
from ._gate import Gate
from ._hints import parameters_of
from ._remote import Remote, Schema, text


def describe(tool: Callable[..., Any]) -> Schema:
    """Return the tool's schema."""
    return Schema(tool.__name__, inspect.getdoc(tool) or "", parameters_of(tool))


def stand_in(tool: Callable[..., Any], remote: Remote, hidden: frozenset[str] = frozenset()) -> Callable[..., Any]:
    """Return a function with the same signature. Hidden parameters are the program's own, and are not sent."""
    signature, checks = inspect.signature(tool), is_checked(tool)

    def prepare(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[dict[str, Any], Callable[[], Any] | None]:
        # Arguments that do not fit the signature still go to the sandbox, which records the attempt.
        given = dict(zip(signature.parameters, args, strict=False)) | kwargs
        sent = {name: value for name, value in given.items() if name not in hidden}
        return sent, functools.partial(tool, *args, **kwargs) if checks else None

    def call(*args: Any, **kwargs: Any) -> Any:
        return text(remote.call(*prepare(args, kwargs)))

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return text(await remote.call_async(*prepare(args, kwargs)))

    routed = functools.update_wrapper(call_async if _is_async(tool) else call, tool, updated=())
    routed.__doc__ = remote.description
    return routed


def _is_async(tool: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(tool) or inspect.iscoroutinefunction(type(tool).__call__)


def guarded(tool: Callable[..., Any], gate: Gate, hidden: frozenset[str] = frozenset()) -> Callable[..., Any]:
    """Return a function with the same signature, which returns a refusal as text. The policy sees defaults too."""
    signature = inspect.signature(tool)

    def arguments(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given: dict[str, Any] = {}
        for name, value in bound.arguments.items():
            if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                given |= value
            elif name not in hidden:
                given[name] = value
        return given

    def call(*args: Any, **kwargs: Any) -> Any:
        return text(gate.call(arguments(args, kwargs), lambda: tool(*args, **kwargs)))

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return text(await gate.call_async(arguments(args, kwargs), lambda: tool(*args, **kwargs)))

    return functools.update_wrapper(call_async if _is_async(tool) else call, tool, updated=())


def make(schema: Schema, remote: Remote, like: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function without parameters, which is a coroutine function if the user's are."""

    def blank() -> None: ...

    async def blank_async() -> None: ...

    tool = blank_async if inspect.iscoroutinefunction(like) else blank
    tool.__name__ = schema.name
    return stand_in(tool, remote)
