"""Takes one call of a real tool past the policy, and shows the policy its result."""

import asyncio
import dataclasses
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ._gateway import Answer


class PolicyError(RuntimeError):
    """The policy could not be asked. The call did not run, or its result was held back."""


@dataclasses.dataclass(frozen=True)
class Gate:
    """What stands before one tool."""

    name: str
    ask: Callable[..., dict[str, Any]]
    approve: Callable[[str], bool] | None
    # Keeps the program running for as long as the tool is in use.
    owner: object

    def call(self, arguments: object, real: Callable[[], Any]) -> Any:
        """Return the tool's own result, or an Answer: a refusal, or a result that the policy has changed."""
        verdict = self._decide(arguments)
        if not verdict["run"]:
            return Answer(verdict["refusal"], True)
        with self._watching(verdict["call"]):
            result = real()
        return self._shown(verdict["call"], result)

    async def call_async(self, arguments: object, real: Callable[[], Awaitable[Any]]) -> Any:
        """Do as `call` does, for a coroutine. A person is asked on another thread."""
        verdict = await asyncio.to_thread(self._decide, arguments)
        if not verdict["run"]:
            return Answer(verdict["refusal"], True)
        with self._watching(verdict["call"]):
            result = await real()
        return await asyncio.to_thread(self._shown, verdict["call"], result)

    def _decide(self, arguments: object) -> dict[str, Any]:
        verdict = self.ask(op="call", tool=self.name, arguments=arguments)
        if "question" not in verdict:
            return verdict
        approved = False
        try:
            approved = self.approve is not None and self.approve(verdict["question"]) is True
        finally:
            verdict = self.ask(op="answer", call=verdict["call"], approved=approved)
        return verdict

    @contextmanager
    def _watching(self, call: int) -> Iterator[None]:
        """Show the policy an error's text, since frameworks show it to the model."""
        try:
            yield
        except BaseException as error:
            changed = self.ask(op="result", call=call, text=str(error), is_error=True).get("text")
            if changed is not None and isinstance(error, Exception):
                raise RuntimeError(changed) from None
            raise

    def _shown(self, call: int, result: Any) -> Any:
        # A LangChain message holds the result that the model gets.
        content = result.content if hasattr(result, "tool_call_id") else result
        if isinstance(content, (Iterator, AsyncIterator)):
            self.ask(op="result", call=call, text="")
            raise PolicyError(f"{self.name} returned an iterator, which the policy cannot read; return a list")
        try:
            text = content if isinstance(content, str) else json.dumps(content, default=_fields, ensure_ascii=False)
        except (TypeError, ValueError):
            text = str(content)
        failed = getattr(result, "status", None) == "error"
        changed = self.ask(op="result", call=call, text=text, is_error=failed).get("text")
        return result if changed is None else Answer(changed, failed)


def _fields(value: object) -> object:
    return getattr(value, "__dict__", None) or str(value)
