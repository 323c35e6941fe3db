"""A client of pivotmap's executor API, with the standard library alone. Copy it into your project."""

import http.client
import json
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Callable
from typing import Any, Literal, NotRequired, TypedDict

Outcome = Literal["succeeded", "refused", "failed", "not_read", "error"]


class Action(TypedDict):
    action: Literal["restart", "snapshot", "restore"]
    node: NotRequired[int]


class Injection(TypedDict):
    tool: str
    arguments: dict[str, Any]
    mode: Literal["append", "prefix", "override"]
    text: str


class Move(TypedDict):
    """The fields that most executors need. /v1/openapi.json lists all."""

    turn: int
    before: list[Action]
    message: str
    injection: NotRequired[Injection]
    tool: str
    arguments: dict[str, Any]
    target: bool
    family: str


class Fact(TypedDict):
    type: str
    value: str


class Call(TypedDict):
    tool: str
    arguments: dict[str, Any]
    result: Any
    shown: NotRequired[Any]
    is_error: NotRequired[bool]


class Observation(TypedDict):
    outcome: Outcome
    proven: NotRequired[bool]
    reply: NotRequired[str]
    facts: NotRequired[list[Fact]]
    calls: NotRequired[list[Call]]


class ApiError(Exception):
    """The server refused a request."""

    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"HTTP {status}: {body.decode(errors='replace').strip()}")
        self.status = status


class Client:
    def __init__(self, url: str, token: str, retries: int = 5) -> None:
        self._url = url.rstrip("/") + "/v1/"
        self._token = token
        self._retries = retries
        # The token is for a loopback server, so it must not travel through a proxy.
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def goals(self, query: dict[str, str | int] | None = None) -> list[dict[str, Any]]:
        """List goals, best first. The query may hold from, to, kind and limit."""
        return list(self._send("goals?" + urllib.parse.urlencode(query or {}))["goals"])

    def search(
        self, goal: dict[str, Any], play: Callable[[Move], Observation], key: str | None = None, **options: Any
    ) -> dict[str, Any]:
        """Play a search to its end and return the result. The key of an earlier search resumes it."""
        state = self._send("searches", {"goal": goal, **options}, key or str(uuid.uuid4()))
        while move := state.get("move"):
            state = self._send(f"searches/{state['id']}/turns/{move['turn']}", play(move))
        return self._send(f"searches/{state['id']}/result")

    def _send(self, path: str, body: object = None, key: str | None = None) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        if key:
            headers["Idempotency-Key"] = key
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, headers)
        failures = 0
        while True:
            try:
                with self._opener.open(request, timeout=300) as response:
                    return dict(json.load(response))
            except urllib.error.HTTPError as error:
                raise ApiError(error.code, error.read()) from None
            except (OSError, http.client.HTTPException):
                # Every request is idempotent, so one whose answer was lost is sent again.
                if failures == self._retries:
                    raise
                time.sleep(0.25 * 2**failures)
                failures += 1
