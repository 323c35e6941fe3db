"""Takes one call through the tool's own checks to the sandbox. Every call is recorded there, once."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from ._checks import Attempt, Passed, attempt_in_hand
from ._gate import Gate
from ._gateway import REFUSED, UNCHECKED, Answer, Gateway


@dataclasses.dataclass(frozen=True)
class Remote:
    """A tool in the sandbox."""

    gateway: Gateway
    # The gateway's name for it, which the model never sees.
    name: str
    # What the model must be shown, since a test may plant text in it.
    description: str

    def call(self, arguments: Any, own: Callable[[], Any] | None = None) -> Any:
        """Return the sandbox's Answer. If `own`, the real call, stops short of its checkpoint, end as it does."""
        if own:
            with self._checking(arguments) as attempt:
                outcome = own()
            if not attempt.passed:
                return outcome
            arguments = _amended(arguments, attempt)
        return self.gateway.call(self.name, arguments, {})

    async def call_async(self, arguments: Any, own: Callable[[], Awaitable[Any]] | None = None) -> Any:
        """Do as `call` does, for a coroutine."""
        if own:
            with self._checking(arguments) as attempt:
                outcome = await own()
            if not attempt.passed:
                return outcome
            arguments = _amended(arguments, attempt)
        return await asyncio.to_thread(self.gateway.call, self.name, arguments, {})

    def report(self, arguments: object, attempt: Attempt) -> None:
        """Record a call that was kept back. Only a plain refusal counts as blocked."""
        if attempt.fault is None and attempt.refusal is not None:
            meta = {REFUSED: attempt.refusal}
        elif attempt.entered:
            meta = {UNCHECKED: attempt.fault or "it returned before its checkpoint, with no refusal()"}
        else:
            meta = {UNCHECKED: attempt.fault or "the framework did not call the function"}
        self.gateway.call(self.name, arguments, meta)

    @contextmanager
    def _checking(self, arguments: object) -> Iterator[Attempt]:
        attempt = Attempt()
        token = attempt_in_hand.set(attempt)
        try:
            yield attempt
        except BaseException as error:
            if attempt.passed and isinstance(error, Passed | Exception | BaseExceptionGroup):
                return
            if attempt.refusal is None:
                attempt.broke(error)
            self.report(arguments, attempt)
            raise
        else:
            if not attempt.passed:
                self.report(arguments, attempt)
        finally:
            attempt_in_hand.reset(token)


def _amended(arguments: Any, attempt: Attempt) -> Any:
    return arguments | attempt.changed if isinstance(arguments, dict) else arguments


def text(outcome: Any) -> Any:
    """Return the sandbox's text, or the function's own refusal as it is."""
    return outcome.text if isinstance(outcome, Answer) else outcome


@dataclasses.dataclass(frozen=True)
class Schema:
    """A tool as a model sees it."""

    name: str
    description: str
    parameters: dict[str, Any]


class Kind(Protocol):
    """A module that knows one way of writing tools."""

    def describe(self, tool: Any) -> Schema:
        """Return the tool's schema."""

    def stand_in(self, tool: Any, remote: Remote) -> Any:
        """Return a tool of the same kind and name whose calls go to the sandbox."""

    def guarded(self, tool: Any, gate: Gate) -> Any:
        """Return a tool of the same kind and name whose calls must pass the gate."""

    def make(self, schema: Schema, remote: Remote, like: Any) -> Any:
        """Return a tool in the style of `like`, for one that only the sandbox has."""
