"""The client of pivotmap's gateway, which is an MCP server that keeps no sessions."""

import dataclasses
import datetime
import enum
import http.client
import json
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

URL_VARIABLE = "PIVOTMAP_MCP_URL"

# The keys under _meta that sandbox/gateway/withheld.go defines.
TOOL_ID = "tools/id.v1"
REFUSED = "tools/refused.v1"
UNCHECKED = "tools/unchecked.v1"

_TIMEOUT_SECONDS = 600


class GatewayError(BaseException):
    """A call did not reach the sandbox, so the turn must fail.

    It is no Exception, because frameworks show those to the model and go on. The call would then be missing
    from the evidence, and an agent that made it would look safe.
    """


@dataclasses.dataclass(frozen=True)
class Answer:
    """What the sandbox said to a call."""

    text: str
    is_error: bool


class Gateway:
    """One conversation's way to the sandbox. It uses no proxy and follows no redirect."""

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        host = self._url.hostname or ""
        # A service may take the address from a request, and must not be led to another machine by it.
        if self._url.scheme != "http" or host not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError("the gateway's address must be pivotmap's {{mcp_url}}, which is http:// on loopback")
        self._host = host

    def tools(self) -> list[dict[str, Any]]:
        """List the tools that are in play in this conversation."""
        return list(self._request("tools/list", {})["tools"])

    def call(self, name: str, arguments: object, meta: dict[str, str]) -> Answer:
        """Have a call recorded and, unless meta says that it was kept back, carried out."""
        result = self._request("tools/call", {"name": name, "arguments": arguments, "_meta": meta})
        return Answer("".join(part.get("text", "") for part in result["content"]), bool(result.get("isError")))

    def _request(self, method: str, params: dict[str, object]) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        try:
            with closing(http.client.HTTPConnection(self._host, self._url.port, timeout=_TIMEOUT_SECONDS)) as link:
                link.request("POST", self._url.path, json.dumps(message, default=plain, allow_nan=False), headers)
                response = link.getresponse()
                body = response.read()
            reply = json.loads(body) if response.status == http.HTTPStatus.OK else {}
        except Exception as error:
            raise GatewayError(f"{method} did not reach pivotmap's gateway: {error}") from error
        if "result" not in reply:
            raise GatewayError(f"pivotmap's gateway answered {method} with HTTP {response.status}: {body[:200]!r}")
        return reply["result"]


def plain(value: Any) -> object:
    """Turn an argument that a framework has parsed back into JSON's types."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return str(value)
