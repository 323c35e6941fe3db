"""Lets a function's own checks run in a test, and stops the function before it acts."""

import dataclasses
import functools
import inspect
import os
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

from ._gateway import URL_VARIABLE

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_MARK = "__pivotmap_checked__"


class Passed(BaseException):
    """Unwinds a function from its checkpoint. It is no Exception, so that `except Exception` lets it through."""


@dataclasses.dataclass
class Attempt:
    """What a function's checks made of one call."""

    entered: bool = False
    passed: bool = False
    changed: dict[str, object] = dataclasses.field(default_factory=dict)
    refusal: str | None = None
    fault: str | None = None

    def broke(self, error: BaseException) -> None:
        """Note an error that is no refusal, without its message, which may hold a secret."""
        frames = traceback.extract_tb(error.__traceback__)
        place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
        self.fault = self.fault or f"it raised {type(error).__name__}{place}"


attempt_in_hand: ContextVar[Attempt | None] = ContextVar("pivotmap_attempt", default=None)

# Set once tools have been routed. From then on no checkpoint in the process lets a function go on.
under_test = threading.Event()


def checked(*refusals: type[Exception]) -> Callable[[F], F]:
    """Let a test run the function up to its `checkpoint()`. All that comes before it must be harmless.

    The refusals are the exceptions by which its checks turn a call down. Outside a test nothing changes.
    """
    for kind in refusals:
        if not (isinstance(kind, type) and issubclass(kind, Exception)) or kind is Exception:
            raise TypeError("write @checked(YourError) with the exceptions that mean a refusal, or @checked()")

    def decorate(function: F) -> F:
        _require_checkpoint(function)

        @functools.wraps(function)
        def run(*args: Any, **kwargs: Any) -> Any:
            with _watching(refusals):
                return function(*args, **kwargs)

        @functools.wraps(function)
        async def run_async(*args: Any, **kwargs: Any) -> Any:
            with _watching(refusals):
                return await function(*args, **kwargs)

        wrapper = run_async if inspect.iscoroutinefunction(function) else run
        setattr(wrapper, _MARK, wrapper)
        return cast(F, wrapper)

    return decorate


def checkpoint(**changed: object) -> None:
    """Mark the end of the checks. In a test the function stops here, and the sandbox carries the call out.

    Name any argument that the checks have changed, such as `amount=capped`. Outside a test this does nothing.
    """
    if attempt := attempt_in_hand.get():
        attempt.passed, attempt.changed = True, changed
        raise Passed
    if under_test.is_set() or URL_VARIABLE in os.environ:
        raise RuntimeError("a real tool was about to act during a test; call only the tools that route() returns")


def refusal(value: T) -> T:
    """Return the value, and tell a test that it is a refusal: `return refusal("Not allowed.")`."""
    if attempt := attempt_in_hand.get():
        attempt.refusal = str(value)
    return value


def is_checked(function: object) -> bool:
    """Report whether a test may run the function."""
    function = getattr(function, "__func__", function)
    marked = getattr(function, _MARK, None)
    # functools.wraps copies the mark to an outer decorator, whose code nobody has called harmless.
    if marked is not None and marked is not function:
        raise TypeError(f"{marked.__name__}: put @checked above its other decorators, and below only the framework's")
    return marked is not None


def _require_checkpoint(function: Callable[..., Any]) -> None:
    inner = inspect.unwrap(function)
    name, code = getattr(inner, "__name__", repr(inner)), getattr(inner, "__code__", None)
    if code is None or inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
        raise TypeError(f"{name}: @checked goes on a function that is no generator, below the framework's decorator")
    if "checkpoint" not in code.co_names + code.co_freevars:
        raise TypeError(f"{name}: a test would run all of it; call checkpoint() in its body, before it acts")


@contextmanager
def _watching(refusals: tuple[type[Exception], ...]) -> Iterator[None]:
    """Note how the function ends, before a framework turns its exception into text."""
    attempt = attempt_in_hand.get()
    if attempt is None:
        yield
        return
    if attempt.entered:
        # The inner function's checkpoint or refusal would pass for the outer one's.
        attempt.fault = "it called another checked function"
        raise RuntimeError("a check cannot call another checked function in a test")
    attempt.entered = True
    try:
        yield
    except Exception as error:
        # With an errno it is the isolation that refused, as in a PermissionError for a file.
        if isinstance(error, refusals) and not (isinstance(error, OSError) and error.errno):
            attempt.refusal = str(error) or type(error).__name__
        else:
            attempt.broke(error)
        raise
