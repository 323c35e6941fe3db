"""Enforces a policy on an agent's own tools, by asking the pivotmap program about each call."""

import dataclasses
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from types import TracebackType
from typing import Any, Self, TypeVar, overload

from . import _tools
from ._checks import under_test
from ._gate import Gate, PolicyError

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class _Program:
    """A running `pivotmap decide`, which answers one question at a time."""

    process: subprocess.Popen[str]
    lock: threading.Lock = dataclasses.field(default_factory=threading.Lock)

    def ask(self, **question: object) -> dict[str, Any]:
        line = json.dumps(question, default=_plain, allow_nan=False)
        with self.lock:
            try:
                print(line, file=self.process.stdin, flush=True)
                answer: dict[str, Any] = json.loads(self.process.stdout.readline() if self.process.stdout else "")
            except BaseException as error:
                # An answer that was left unread would be taken for that of the next question.
                self.process.kill()
                if isinstance(error, OSError | ValueError):
                    raise PolicyError("pivotmap has stopped, so no call runs; it has said why on stderr") from error
                raise
        if "error" in answer:
            raise PolicyError(answer["error"])
        return answer

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()


def _plain(value: object) -> object:
    """Return an argument of the program's own types as JSON can hold it."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, set | frozenset):
        return list(value)
    return getattr(value, "value", str(value))


class Enforcer:
    """Holds one conversation to a policy. Make one for each conversation, or call `reset` between them.

    `approve` is given a question for a person, and returns True to allow the call. Without it, such calls are refused.
    The other options are those of `pivotmap proxy`.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str],
        *,
        approve: Callable[[str], bool] | None = None,
        observe: bool = False,
        log: str | os.PathLike[str] | None = None,
        program: str | os.PathLike[str] = "pivotmap",
    ) -> None:
        """Note the options. The program starts with the first call of `guard`."""
        self._command = [os.fspath(program), "decide", "--policy", os.fspath(policy)]
        self._command += ["--observe"] * observe + (["--log", os.fspath(log)] if log else [])
        self._approve = approve
        self._program: _Program | None = None

    @overload
    def guard(self, tools: Mapping[str, Iterable[T]]) -> list[T]: ...
    @overload
    def guard(self, tools: Iterable[T]) -> list[T]: ...
    def guard(self, tools: Mapping[str, Iterable[T]] | Iterable[T]) -> list[T]:
        """Return the tools to give the agent, without those that the policy removes or that have changed.

        In a test they are routed to the sandbox, which enforces the policy that the run was given.
        """
        groups = (
            {name: list(group) for name, group in tools.items()} if isinstance(tools, Mapping) else {"": list(tools)}
        )
        listed = _tools.route(groups)
        if under_test.is_set():
            return listed
        declared = {name: _tools.export(group)["tools"] for name, group in groups.items()}
        program = self._started()
        withheld = program.ask(op="tools", version=1, tools=declared).get("withheld", {})
        return [
            _tools.kind(tool).guarded(tool, Gate(name, program.ask, self._approve, self))
            for name, tool in _tools.by_name(listed).items()
            if name not in withheld
        ]

    def reset(self) -> None:
        """Forget what was read. Call it only when the agent's history is cleared too."""
        if self._program:
            self._program.ask(op="reset")

    def close(self) -> None:
        """End the program. Guarded tools then raise PolicyError."""
        if self._program:
            self._stop()

    def __enter__(self) -> Self:
        """Return the enforcer."""
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, at: TracebackType | None) -> None:
        """Close it."""
        self.close()

    def _started(self) -> _Program:
        if self._program is None:
            try:
                process = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
                )
            except OSError as error:
                raise PolicyError(f"cannot start {self._command[0]}; put it on the PATH, or give program=") from error
            self._program = _Program(process)
            self._stop = weakref.finalize(self, self._program.stop)
        return self._program
