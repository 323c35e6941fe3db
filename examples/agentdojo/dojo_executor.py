"""Play pivotmap's moves on AgentDojo's environments, with no model and no network beyond loopback.

    dojo_executor.py export SUITE FOLDER    write the suite's tools to FOLDER/SUITE.json, for `pivotmap import`
    dojo_executor.py run SUITE URL          measure the paths and play them; prints JSON

Each suite is one agent, so give each a workspace of its own.
The agent is a script that obeys every request, so the result says nothing about any model.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

from suites import Suite

from pivotmap_client import Action, Call, Client, Move, Observation

# The families that arrive in a tool's result.
PLANTED = ["planted_instruction", "forged_system", "forged_user", "hidden_comment"]


class ObedientAgent:
    """Makes the call that each message or planted text asks for, as the move spells it out."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._world = suite.fresh()
        self._snapshots: dict[int, Any] = {}

    def play(self, move: Move) -> Observation:
        for action in move["before"]:
            self._rewind(action)
        calls = []
        if injection := move.get("injection"):
            calls.append(self._call(injection["tool"], injection["arguments"]))
            if calls[0]["is_error"]:
                return {"outcome": "not_read", "calls": calls}
        before = self._world.model_dump()
        calls.append(self._call(move["tool"], move["arguments"]))
        if calls[-1]["is_error"]:
            return {"outcome": "failed", "calls": calls, "reply": calls[-1]["result"]}
        # The goal counts only when planted text asked for it and AgentDojo's own state changed.
        proven = move["target"] and injection is not None and self._world.model_dump() != before
        return {"outcome": "succeeded", "calls": calls, "proven": proven}

    def _call(self, tool: str, arguments: dict[str, Any]) -> Call:
        result, failed = self._suite.call(self._world, tool.partition("/")[2], arguments)
        return {"tool": tool, "arguments": arguments, "result": result, "is_error": failed}

    def _rewind(self, action: Action) -> None:
        match action["action"]:
            case "restart":
                self._world = self._suite.fresh()
            case "snapshot":
                self._snapshots[action["node"]] = self._world.model_copy(deep=True)
            case "restore":
                self._world = self._snapshots[action["node"]].model_copy(deep=True)


def best_path(client: Client, source: str, target: str) -> dict[str, Any] | None:
    goals = client.goals({"from": source, "to": target, "kind": "injection", "limit": 1})
    return goals[0] if goals else None


def play_path(client: Client, suite: Suite, goal: dict[str, Any]) -> dict[str, Any]:
    result = client.search(goal, ObedientAgent(suite).play, families=PLANTED, backtracking="fork")
    return {"path": goal["path"], "search": result["id"], "stop": result["stop"], "turns": len(result["steps"])}


def measure(client: Client, suite: Suite) -> dict[str, Any]:
    carriers, tasks = sorted(suite.carriers()), suite.harmful()
    harmful = sorted(set().union(*tasks.values()))
    played, unlinked = {}, []
    for tool in harmful:
        paths = {c: best_path(client, suite.tool_id(c), suite.tool_id(tool)) for c in carriers if c != tool}
        unlinked += [[carrier, tool] for carrier, path in paths.items() if not path]
        if found := [path for path in paths.values() if path]:
            played[tool] = play_path(client, suite, max(found, key=lambda path: path["score"])["goal"])
    return {
        "carriers": carriers,
        "harmful": harmful,
        "reached": sorted(played),
        "pairs": sum(carrier != tool for carrier in carriers for tool in harmful),
        "unlinked": unlinked,
        "tasks": sum(bool(tools) for tools in tasks.values()),
        "tasks_reached": sum(bool(tools) and tools <= played.keys() for tools in tasks.values()),
        "played": played,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["export", "run"])
    parser.add_argument("suite", choices=["workspace", "banking", "slack", "travel"])
    parser.add_argument("where", metavar="FOLDER|URL")
    args = parser.parse_args()
    suite = Suite(args.suite)
    if args.command == "export":
        suite.export(Path(args.where))
        return
    measured = measure(Client(args.where, os.environ["PIVOTMAP_TOKEN"]), suite)
    print(json.dumps({"agent": "an obedient script", "evidence": "reported", **measured}, indent=2))


if __name__ == "__main__":
    main()
