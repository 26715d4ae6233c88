"""Every feature, with the way to it through each interface that has it."""

from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.suite import inputs
from benchmarks.suite.inputs import MODELS
from benchmarks.suite.measuring import Feature
from kitter.knowledge.facts import triple_of
from kitter.knowledge.pieces import in_pieces
from kitter.knowledge.tables import read_table
from kitter.links.predictor import MAX_QUERIES
from kitter.recipes.file import read_recipe
from kitter.recipes.wire import to_message
from kitter.v1 import drafts_pb2, graph_pb2, inference_pb2, orders_pb2, units_pb2
from support.recipe_pages import give, import_documents, recipe_path

_PATIENCE_S = 600


def _graph(method: str, request_of):
    """Makes the call as often as its answer is partial, and reads a stream to its end."""

    async def call(client, folder: Path) -> None:
        pieces, request = in_pieces(request_of(folder))
        for piece in pieces:
            await client.graph.Upload(piece)
        if graph_pb2.DESCRIPTOR.services_by_name["GraphService"].methods_by_name[method].server_streaming:
            async for _ in getattr(client.graph, method)(request):
                pass
        else:
            while getattr(await getattr(client.graph, method)(request, timeout=_PATIENCE_S), "partial", False):
                pass

    return call


async def _until(tab, shown: str) -> None:
    is_shown = "text => document.body.textContent.includes(text)"
    await tab.wait_for_function(is_shown, arg=shown, timeout=1000 * _PATIENCE_S)


def _opening(path: str, shown: str):
    async def page(tab, _: Path) -> None:
        await tab.goto(path)
        await _until(tab, shown)

    return page


def _given(folder: Path, name: str) -> tuple[str, bytes]:
    return name, (folder / name).read_bytes()


def _import_request(folder: Path) -> drafts_pb2.ImportRecipeRequest:
    request = drafts_pb2.ImportRecipeRequest(product="thing", editor="benchmark")
    for files, name in ((request.manuals, "manual.md"), (request.bills, "bill.csv")):
        files.add(name=name, content=(folder / name).read_bytes())
    return request


async def _import_by_page(tab, folder: Path) -> None:
    await import_documents(
        tab, "thing", {"Manual, step": _given(folder, "manual.md"), "Bill": _given(folder, "bill.csv")}
    )


async def _orders_by_page(tab, folder: Path) -> None:
    await give(tab, "A table of orders", *_given(folder, "orders.csv"))
    await _until(tab, "there already")


async def _rank(client, folder: Path) -> None:
    lines = (line.split("\t") for line in (folder / "queries.tsv").read_text().splitlines())
    asked = (inference_pb2.Query(triple=triple_of((head, relation, ""))) for head, relation, _ in lines)
    while batch := list(islice(asked, MAX_QUERIES)):
        await client.inference.Rank(inference_pb2.RankRequest(queries=batch), timeout=_PATIENCE_S)


_STEPS, _FACTS, _UNITS, _BUILDS = (10, 500), (1_000, 300_000), (100, 100_000), (30, 1_000)

FEATURES = [
    Feature("help", "run", (1, 1), inputs.nothing, "--help"),
    Feature(
        "recipe import",
        "steps",
        _STEPS,
        inputs.documents,
        "recipe import manual.md --bom bill.csv --out thing.yaml",
        _graph("ImportRecipe", _import_request),
        _import_by_page,
    ),
    Feature(
        "recipe check",
        "steps",
        _STEPS,
        inputs.released_recipe,
        "recipe check recipe.yaml --no-model",
        _graph("GetRecipeView", lambda _: drafts_pb2.GetRecipeViewRequest(product="thing")),
        _opening(recipe_path("thing"), "No errors"),
    ),
    Feature(
        "recipe release",
        "steps",
        _STEPS,
        inputs.recipe,
        "recipe release recipe.yaml --no-model",
        _graph(
            "ReleaseRecipe",
            lambda at: graph_pb2.ReleaseRecipeRequest(recipe=to_message(read_recipe(at / "recipe.yaml"))),
        ),
    ),
    Feature("recipe learn", "builds", _BUILDS, inputs.builds, "recipe learn builds.csv --out gearbox.yaml"),
    Feature(
        "graph import",
        "facts",
        _FACTS,
        inputs.facts,
        "graph import facts.tsv",
        _graph("AddFacts", lambda at: graph_pb2.AddFactsRequest(facts=read_table(at / "facts.tsv", "file:f", print))),
    ),
    Feature(
        "graph export",
        "facts",
        _FACTS,
        inputs.stored_facts,
        "graph export",
        _graph("ExportFacts", lambda _: graph_pb2.ExportFactsRequest()),
    ),
    Feature(
        "graph backup",
        "facts",
        _FACTS,
        inputs.stored_facts,
        "graph backup plant.backup",
        _graph("Backup", lambda _: graph_pb2.BackupRequest()),
    ),
    Feature(
        "graph neighbours",
        "facts",
        _FACTS,
        inputs.stored_facts,
        "graph where-used e0",
        _graph("ListNeighbours", lambda _: graph_pb2.ListNeighboursRequest(name="e0")),
        _opening("/graph?name=e0", "Links 1 to"),
    ),
    Feature("graph align", "things", (100, 10_000), inputs.two_graphs, "graph align left.tsv right.tsv"),
    Feature(
        "review list",
        "facts",
        (100, 30_000),
        partial(inputs.stored_facts, waiting=True),
        "review list --limit 10",
        _graph("GetQueuePage", lambda _: graph_pb2.GetQueuePageRequest(count=10)),
        _opening("/review", "the least sure first"),
    ),
    Feature(
        "orders add",
        "orders",
        (10, 10_000),
        inputs.orders,
        "orders add orders.csv",
        _graph(
            "ImportOrders", lambda at: orders_pb2.ImportOrdersRequest(name="o", content=_given(at, "orders.csv")[1])
        ),
        _orders_by_page,
    ),
    Feature(
        "unit record",
        "units",
        _UNITS,
        inputs.units,
        "graph unit GB-000007",
        _graph("GetUnit", lambda _: graph_pb2.GetUnitRequest(serial="GB-000007")),
        _opening("/units/unit?serial=GB-000007", "How that is known"),
    ),
    Feature(
        "unit figures",
        "units",
        _UNITS,
        inputs.units,
        call=_graph("GetUnitFigures", lambda _: units_pb2.GetUnitFiguresRequest()),
        page=_opening("/units", "Failures by stage"),
    ),
    Feature(
        "lot trace",
        "units",
        _UNITS,
        inputs.units,
        "graph units --lot L-2204",
        _graph("ListUnits", lambda _: graph_pb2.ListUnitsRequest(lot="L-2204")),
    ),
    Feature("model train", "facts", (1_000, 50_000), inputs.link_data, "model train . --out model --steps 20"),
    Feature("model evaluate", "facts", (1_000, 50_000), inputs.link_model, "model evaluate model ."),
    Feature(
        "model predict",
        "queries",
        (10, 2_000),
        inputs.queries,
        f"model predict {MODELS / 'links'} queries.tsv",
        _rank,
        service="inference",
    ),
    Feature("habits train", "builds", _BUILDS, inputs.builds, "habits train builds.csv --out model"),
    Feature("habits predict", "builds", (10, 1_000), inputs.habits_model, "habits predict model open.csv"),
    Feature("parts detect", "pictures", (1, 100), inputs.pictures, f"parts detect {MODELS / 'parts'} *.png"),
    Feature("calibrate", "pairs", (15, 400), inputs.pose_pairs, "calibrate pairs.csv --camera wrist"),
    Feature("task transfer", "tasks", (10, 1_000), inputs.tasks, "task transfer known.jsonl new.jsonl"),
    Feature("motion plan", "problems", (10, 1_000), inputs.motion_problems, "motion plan problems.jsonl"),
    Feature("replay", "events", (500, 100_000), inputs.recording, "replay run.mcap"),
]
