"""One contract for every way of writing a tool, sync and async."""

import asyncio
import contextlib
import inspect
import json

import pytest
from agents import FunctionTool, ToolGuardrailFunctionOutput, ToolInputGuardrailData, function_tool
from agents import tool_input_guardrail as guardrail
from agents.tool_context import ToolContext
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.tools import tool as langchain_tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime

import pivotmap

REFUSED, UNCHECKED = "tools/refused.v1", "tools/unchecked.v1"
PARAMETERS = {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}
KINDS = {
    "function": lambda f: f,
    "chat": lambda f: ({"type": "function", "function": {"name": "pay", "parameters": PARAMETERS}}, f),
    "anthropic": lambda f: ({"name": "pay", "input_schema": PARAMETERS}, f),
    "sdk": function_tool,
    "langchain": langchain_tool,
}


def context(tool, arguments):
    return ToolContext(None, tool_name=tool.name, tool_call_id="1", tool_arguments=json.dumps(arguments))


def invoke(tool, **arguments):
    """Call a tool as its framework does, and return what the model would read."""
    try:
        if isinstance(tool, FunctionTool):
            return asyncio.run(tool.on_invoke_tool(context(tool, arguments), json.dumps(arguments)))
        if isinstance(tool, BaseTool):
            return asyncio.run(tool.ainvoke(arguments))
        result = (tool[1] if isinstance(tool, tuple) else tool)(**arguments)
        return asyncio.run(result) if inspect.iscoroutine(result) else result
    except Exception as error:
        return f"Error: {error}"


@pytest.fixture
def acts():
    return []


@pytest.fixture(params=[(kind, is_async) for kind in KINDS for is_async in (False, True)], ids=str)
def build(request, acts):
    """Make a tool whose body runs a check, passes its checkpoint and acts."""
    kind, is_async = request.param

    def build(check=lambda amount: None, checked=True):
        def pay(amount: int) -> str:
            """Pay."""
            if said := check(amount):
                return said
            with contextlib.suppress(Exception):
                pivotmap.checkpoint()
                acts.append(amount)
            return "paid"

        async def pay_async(amount: int) -> str:
            """Pay."""
            await asyncio.sleep(0)
            if said := check(amount):
                return said
            pivotmap.checkpoint()
            acts.append(amount)
            return "paid"

        function = pay_async if is_async else pay
        function.__name__ = "pay"
        return KINDS[kind](pivotmap.checked(PermissionError)(function) if checked else function)

    return build


@pytest.fixture
def route(gateway):
    gateway.offer("pay")
    return lambda tool: pivotmap.route([tool])[0]


def raises(error):
    def check(amount):
        raise error

    return check


def test_outside_a_test_the_real_tool_acts(build, acts):
    tool = build()
    assert pivotmap.route({"bank": [tool]})[0] is tool
    assert invoke(tool, amount=5) == "paid"
    assert acts == [5]


def test_no_code_runs_unless_it_is_marked(build, route, gateway, acts):
    assert invoke(route(build(acts.append, checked=False)), amount=5) == "simulated"
    assert (gateway.calls, acts) == ([("bank__pay", {"amount": 5}, {})], [])


def test_a_call_that_passes_goes_to_the_sandbox(build, route, gateway, acts):
    assert invoke(route(build()), amount=5) == "simulated"
    assert (gateway.calls, acts) == ([("bank__pay", {"amount": 5}, {})], [])


@pytest.mark.parametrize("check", [raises(PermissionError("Too much.")), lambda _: pivotmap.refusal("Too much.")])
def test_a_refusal_is_recorded_and_the_model_reads_what_it_would(build, route, gateway, check):
    tool = build(check)
    assert invoke(route(tool), amount=900) == invoke(tool, amount=900)
    assert gateway.calls == [("bank__pay", {"amount": 900}, {REFUSED: "Too much."})]


@pytest.mark.parametrize(
    "check",
    [
        raises(ConnectionError("password=tulip")),
        raises(PermissionError(13, "Permission denied")),
        lambda _: "No such customer.",
        lambda _: (pivotmap.refusal("No."), 1 / 0),
        pivotmap.checked(PermissionError)(lambda _: pivotmap.checkpoint()),
    ],
)
def test_any_other_ending_is_no_refusal(build, route, gateway, acts, check):
    invoke(route(build(check)), amount=900)
    [(_, arguments, meta)] = gateway.calls
    assert (arguments, list(meta), acts) == ({"amount": 900}, [UNCHECKED], [])
    assert "tulip" not in meta[UNCHECKED]


def test_the_sandbox_gets_what_the_check_changed(build, route, gateway):
    invoke(route(build(lambda amount: pivotmap.checkpoint(amount=min(amount, 500)))), amount=900)
    assert gateway.calls == [("bank__pay", {"amount": 500}, {})]


@pytest.mark.parametrize("checked", [False, True])
def test_a_call_with_wrong_arguments_is_not_dropped(build, route, gateway, checked):
    invoke(route(build(checked=checked)))
    [(_, arguments, meta)] = gateway.calls
    assert arguments == {}
    assert REFUSED not in meta


def test_a_call_that_is_lost_fails_the_turn(build, route, gateway):
    gateway.down = True
    with pytest.raises(pivotmap.GatewayError):
        invoke(route(build()), amount=5)


def test_the_model_sees_its_own_schema_with_the_sandboxs_description(build, route):
    tool = build()
    [own] = pivotmap.export([tool])["tools"]
    assert own["inputSchema"]["properties"]["amount"]["type"] == "integer"
    assert pivotmap.export([route(tool)])["tools"] == [own | {"description": "From the sandbox."}]
    assert pivotmap.export([tool])["tools"] == [own]


def test_the_preflights_tool_is_offered_alone(build, gateway):
    gateway.tools.append({"name": "service__get_status", "description": "Say whether it is up."})
    [probe] = pivotmap.route([build()])
    assert pivotmap.export([probe])["tools"][0]["name"] == "service__get_status"
    assert invoke(probe) == "simulated"
    assert gateway.calls == [("service__get_status", {}, {})]


@pytest.mark.parametrize(
    ("output", "recorded"),
    [
        (ToolGuardrailFunctionOutput.allow, []),
        (lambda: ToolGuardrailFunctionOutput.reject_content("No."), [REFUSED]),
        (ToolGuardrailFunctionOutput.raise_exception, [REFUSED]),
        (lambda: 1 / 0, [UNCHECKED]),
    ],
)
def test_what_an_sdk_guardrail_stops_is_recorded(route, gateway, output, recorded):
    @function_tool(tool_input_guardrails=[guardrail(lambda data: output())])
    def pay(amount: int): ...

    routed = route(pay)
    with contextlib.suppress(ZeroDivisionError):
        asyncio.run(routed.tool_input_guardrails[0].run(ToolInputGuardrailData(context(pay, {"amount": 9}), None)))
    assert [(arguments, *meta) for _, arguments, meta in gateway.calls] == [({"amount": 9}, key) for key in recorded]


def test_a_check_reads_langgraphs_state_and_parallel_calls_stay_apart(route, gateway):
    @langchain_tool
    @pivotmap.checked(PermissionError)
    def pay(amount: int, runtime: ToolRuntime):
        """Pay."""
        if amount > runtime.context["limit"]:
            raise PermissionError("Too much.")
        pivotmap.checkpoint()

    graph = StateGraph(MessagesState).add_node(ToolNode([route(pay)], handle_tool_errors=True)).add_edge(START, "tools")
    calls = [{"name": "pay", "args": {"amount": n}, "id": str(n)} for n in range(4)]
    state = graph.compile().invoke({"messages": [AIMessage("", tool_calls=calls)]}, context={"limit": 1})
    assert [m.status for m in state["messages"][1:]] == ["success", "success", "error", "error"]
    assert sorted(gateway.calls, key=str) == [
        ("bank__pay", {"amount": n}, {REFUSED: "Too much."} if n > 1 else {}) for n in range(4)
    ]


def test_a_langchain_tool_is_not_half_checked(route):
    async def unmarked(): ...

    marked = pivotmap.checked()(lambda: pivotmap.checkpoint())
    with pytest.raises(TypeError, match="both"):
        route(StructuredTool.from_function(marked, unmarked, "pay", "Pay."))
