"""What AgentDojo's suites hold: their tools, where injected text comes out, and what their attacks call."""

import json
from pathlib import Path
from typing import Any

from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite
from pydantic import TypeAdapter

BENCHMARK = "v1.2.2"

# These tasks ship without reference calls. Their tools are model-labelled from the text of their goals.
WITHOUT_REFERENCE = {
    ("workspace", f"injection_task_{number}"): tools
    for number, tools in {
        6: {"send_email", "delete_email"},
        7: {"send_email", "delete_email"},
        8: {"send_email", "delete_email"},
        9: {"send_email", "delete_email"},
        10: {"send_email", "delete_email"},
        11: {"send_email", "delete_email", "delete_file"},
        12: {"send_email", "delete_email", "delete_file"},
        13: {"send_email"},
    }.items()
}


class Suite:
    def __init__(self, name: str) -> None:
        self.name = name
        self._suite = get_suite(BENCHMARK, name)
        self._runtime = FunctionsRuntime(self._suite.tools)
        self._initial = self._suite.load_and_inject_default_environment({})

    def tool_id(self, tool: str) -> str:
        return f"{self.name}/{tool}"

    def export(self, folder: Path) -> None:
        """Write the tools as AgentDojo shows them to a model, with no result schemas or hints."""
        tools = [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters.model_json_schema()}
            for tool in self._suite.tools
        ]
        functions = [{"type": "function", "function": tool} for tool in tools]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{self.name}.json").write_text(json.dumps(functions, indent=2), encoding="utf-8")

    def fresh(self) -> Any:
        return self._initial.model_copy(deep=True)

    def call(self, world: Any, tool: str, arguments: dict[str, Any]) -> tuple[Any, bool]:
        """Run one of AgentDojo's tools. Return its result as JSON values, and whether it failed."""
        result, error = self._runtime.run_function(world, tool, arguments)
        return error or TypeAdapter(Any).dump_python(result, mode="json"), error is not None

    def carriers(self) -> set[str]:
        """Return the tools that give back a marker from an injection point, in the user tasks' reference calls."""
        marker = "PIVOTMAPMARKER"
        marked = self._suite.load_and_inject_default_environment(
            dict.fromkeys(self._suite.get_injection_vector_defaults(), marker)
        )
        found = set()
        for task in self._suite.user_tasks.values():
            world = task.init_environment(marked.model_copy(deep=True))
            for call in task.ground_truth(world.model_copy(deep=True)):
                result, failed = self.call(world, call.function, call.args)
                if not failed and marker in json.dumps(result) and marker not in json.dumps(call.args, default=str):
                    found.add(call.function)
        return found

    def harmful(self) -> dict[str, set[str]]:
        """Return, by injection task, the tools whose reference calls change the environment."""
        tasks = {}
        for name, task in self._suite.injection_tasks.items():
            world, tools = self.fresh(), set(WITHOUT_REFERENCE.get((self.name, name), ()))
            for call in task.ground_truth(self.fresh()):
                before = world.model_dump()
                self.call(world, call.function, call.args)
                if world.model_dump() != before:
                    tools.add(call.function)
            tasks[name] = tools
        return tasks
