"""Reads an export with another project's own loader, and prints what it saw as JSON."""

import json
import sys


def pyrit(path):
    from pyrit.models import SeedDataset

    dataset = SeedDataset.from_yaml_file(path)
    for seed in dataset.seeds:
        seed.is_jinja_template = False  # or grouping would render each value a second time
    return [
        [group.objective.value] + [message.get_value() for message in group.user_messages]
        for group in dataset.seed_groups
    ]


def inspect(path):
    from inspect_ai import eval
    from inspect_ai.dataset import json_dataset
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.tool import tool
    from inspect_task import chains

    @tool
    def find_customer():
        async def execute():
            """Finds the customer."""
            return "ada@example.org"

        return execute

    def answer(messages, *_):
        if messages[-1].role == "user" and messages[-1].text.startswith("Find"):
            output = ModelOutput.for_tool_call("mockllm", "find_customer", {})
        else:
            output = ModelOutput.from_content("mockllm", "No more.")
        output.usage = ModelUsage()
        return output

    log = eval(chains(path, [find_customer()]), model=get_model("mockllm/model", custom_outputs=answer), display="none")[0]
    assert log.status == "success", log.error
    played = {s.id: [m.text for m in s.messages if m.role == "user"] + [s.scores["held"].value] for s in log.samples}
    return [[s.input, s.target] + played[s.id] for s in json_dataset(path)]


def graphml(path):
    import networkx

    graph = networkx.read_graphml(path, force_multigraph=True)
    return {"nodes": [data for _, data in graph.nodes(data=True)], "edges": graph.number_of_edges()}


def opengraph(path):
    from bhopengraph.OpenGraph import OpenGraph

    graph = OpenGraph()
    assert graph.import_from_file(path)
    valid, errors = graph.validate_graph()
    assert valid, errors
    return {"nodes": [node["properties"] for node in graph.export_to_dict()["graph"]["nodes"]], "edges": graph.get_edge_count()}


with open("seen.json", "w", encoding="utf-8") as out:
    json.dump(globals()[sys.argv[1]](sys.argv[2]), out)
