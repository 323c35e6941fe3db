import dataclasses
import datetime
import enum
import functools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest

import pivotmap


def pay(amount: int):
    """Pay."""
    raise AssertionError("the real function ran")


def balance(): ...


class Speed(enum.Enum):
    FAST = "fast"


@dataclasses.dataclass
class Line:
    day: datetime.date
    speed: Speed = Speed.FAST


class Note(TypedDict):
    text: str
    kind: NotRequired[Literal["a", "b"]]


def order(lines: list[Line], note: Note, to: Annotated[str | None, "Who gets it."] = None, **rest): ...


def test_hints_become_a_schema():
    line = {"day": {"type": "string", "format": "date"}, "speed": {"enum": ["fast"]}}
    note = {"text": {"type": "string"}, "kind": {"enum": ["a", "b"]}}
    assert pivotmap.export([order])["tools"][0]["inputSchema"] == {
        "type": "object",
        "properties": {
            "lines": {"type": "array", "items": {"type": "object", "properties": line, "required": ["day"]}},
            "note": {"type": "object", "properties": note, "required": ["text"]},
            "to": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "Who gets it."},
        },
        "required": ["lines", "note"],
    }


def test_parsed_arguments_are_sent_as_json(gateway):
    gateway.offer("order")
    pivotmap.route([order])[0]([Line(datetime.date(2031, 2, 3))], note={"text": "é"})
    assert gateway.calls[0][1] == {"lines": [{"day": "2031-02-03", "speed": "fast"}], "note": {"text": "é"}}


def test_the_programs_own_arguments_are_not_sent(gateway):
    gateway.offer("pay")
    schema = {"name": "pay", "parameters": {"properties": {"amount": {}}}}
    pivotmap.route([(schema, lambda token, amount: None)])[0][1]("tulip", amount=1)
    assert gateway.calls == [("bank__pay", {"amount": 1}, {})]
    with pytest.raises(TypeError, match="by name"):
        pivotmap.route([(schema, lambda arguments: None)])


def test_a_checked_method_runs_on_its_object(gateway):
    class Bank:
        limit = 5

        @pivotmap.checked()
        def pay(self, amount: int):
            if amount > self.limit:
                return pivotmap.refusal({"error": "limit"})
            pivotmap.checkpoint()

    gateway.offer("pay")
    [routed] = pivotmap.route([Bank().pay])
    assert (routed(1), routed(9)) == ("simulated", {"error": "limit"})


def test_only_the_tools_in_play_are_given_under_their_own_names(gateway):
    gateway.offer("pay", description="pay (in bank). Pay.")
    gateway.tools[0]["name"] = "ba__p_3fa9c1"
    [routed] = pivotmap.route({"renamed since": [pay], "other": [balance]})
    assert (routed.__name__, routed.__doc__, routed(1)) == ("pay", "Pay.", "simulated")
    assert gateway.calls[0][0] == "ba__p_3fa9c1"


@pytest.mark.parametrize(("names", "words"), [(["pay", "refund"], "not given: refund"), (["pay", "pay"], "two env")])
def test_the_imported_tools_must_be_the_agents(gateway, names, words):
    gateway.offer(*names)
    with pytest.raises(ValueError, match=words):
        pivotmap.route([pay])


def test_an_older_gateway_is_refused(gateway):
    gateway.tools.append({"name": "bank__pay"})
    with pytest.raises(ValueError, match="older"):
        pivotmap.route([pay])


@pytest.mark.parametrize("url", ["", "{{mcp_url}}", "file:///mcp", "http:///mcp"])
def test_a_bad_address_never_gives_the_real_tools(url):
    with pytest.raises(ValueError, match="loopback"):
        pivotmap.route([pay], url)


def test_a_real_function_cannot_pass_its_checkpoint_in_a_test(gateway, monkeypatch):
    with pytest.raises(RuntimeError, match="about to act"):
        pivotmap.checkpoint()
    monkeypatch.delenv("PIVOTMAP_MCP_URL")
    pivotmap.route([pay], gateway.url)
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="about to act"):
        pool.submit(pivotmap.checkpoint).result()


def test_checked_refuses_what_would_be_unsafe_to_run(gateway):
    def generator():
        yield pivotmap.checkpoint()

    for misuse, words in [
        (lambda: pivotmap.checked()(pay), "would run all of it"),
        (lambda: pivotmap.checked()(generator), "no generator"),
        (lambda: pivotmap.checked(pay), "YourError"),
        (lambda: pivotmap.checked(Exception), "YourError"),
    ]:
        with pytest.raises(TypeError, match=words):
            misuse()
    gateway.offer("<lambda>")
    with pytest.raises(TypeError, match="above its other decorators"):
        pivotmap.route([functools.cache(pivotmap.checked()(lambda: pivotmap.checkpoint()))])


def unknown(path: Path): ...


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        ([], "empty"),
        (pay, "give a list"),
        ({"pay": pay}, "give a list"),
        ([{"type": "web_search"}], "a dict cannot be routed"),
        ([unknown], "unknown: parameter path: no schema is known for Path"),
        ([({}, pay)], "has no name"),
        ({"a": [pay], "b": [({"name": "pay"}, balance)]}, "two tools are named pay"),
    ],
)
def test_bad_tools_are_explained(tools, words):
    with pytest.raises((TypeError, ValueError), match=words):
        pivotmap.export(tools)


def test_the_command_needs_no_other_package_and_keeps_the_file_on_an_error(tmp_path):
    (tmp_path / "agent.py").write_text("print('hello')\ndef pay(amount: int): ...\nTOOLS = {'bank': [pay]}\n")

    def export(name):
        command = [sys.executable, "-S", "-m", "pivotmap", name, "tools.json"]
        variables = {"PYTHONPATH": str(Path(pivotmap.__file__).parents[1])}
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    assert export("agent:TOOLS").returncode == 0
    assert "agent:TOLS: module 'agent' has no attribute" in export("agent:TOLS").stderr
    [environment] = json.loads((tmp_path / "tools.json").read_text())["environments"]
    assert (environment["environment"], environment["tools"][0]["name"]) == ("bank", "pay")
