"""Reach the graph: through its service while a cell runs, else through the store itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from kitter.errors import BadInput, Unavailable
from kitter.home import Home
from kitter.knowledge.facts import Link, link_of
from kitter.knowledge.graph import Graph, export_facts
from kitter.knowledge.opening import open_store
from kitter.launch.running import find_running
from kitter.recipes.model import Recipe
from kitter.recipes.pictures import read_picture
from kitter.recipes.wire import from_message, to_message
from kitter.settings import Settings, read_settings
from kitter.v1.drafts_pb2 import AddStepPictureRequest
from kitter.v1.graph_pb2 import GetRecipeRequest, ReleaseRecipeRequest
from kitter_cli.output import tell


@contextmanager
def open_graph(settings: Settings | None = None) -> Iterator[Graph]:
    settings = settings or read_settings()
    home = Home(settings.home)
    if settings.neo4j_url and home.kind() == "simulated" and not settings.profile:
        raise BadInput(
            f"{home.path} holds a simulated cell, which never reaches Neo4j; "
            "unset KITTER_NEO4J_URL, or set KITTER_HOME to another folder"
        )
    running = find_running(home)
    addresses, cell_id = (running.addresses, running.cell_id) if running else (settings.addresses, settings.cell_id)
    if "graph" in addresses or settings.profile:
        from kitter.client import Client
        from kitter_cli.served_graph import ServedGraph

        with Client.remote(settings.profile) if settings.profile else Client(addresses, home.secret(), cell_id) as cell:
            yield cast(Graph, ServedGraph(cell))
    else:
        with open_store(settings) as store:
            yield Graph(store)


def release_with_pictures(graph: Graph, recipe: Recipe, folder: Path) -> int:
    """`folder` is that of the recipe's file. A picture that cannot be had is a warning: the step's text still holds."""
    pictures, causes = {}, {}
    for link in {step.picture for step in recipe.steps if step.picture}:
        try:
            pictures[link] = graph.AddStepPicture(AddStepPictureRequest(content=read_picture(folder, link))).sha256
        except (BadInput, Unavailable) as error:
            causes[link] = error
    version = graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe, pictures))).version
    for step in graph.GetRecipe(GetRecipeRequest(product=recipe.product, version=version)).recipe.steps:
        if step.picture and not step.picture_sha256:
            tell(f"warning: step {step.id!r} is shown without its picture {step.picture}: {causes[step.picture]}")
    return version


def release_recipe(home: Home, recipe: Recipe, folder: Path = Path()) -> int:
    """For a simulated cell, so never in Neo4j. Likewise `released_recipe`."""
    with open_graph(_settings(home, neo4j_url=None, addresses={}, profile=None)) as graph:
        return release_with_pictures(graph, recipe, folder)


def released_recipe(home: Home, product: str, version: int = 0) -> Recipe:
    with open_graph(_settings(home, neo4j_url=None, addresses={}, profile=None)) as graph:
        return from_message(graph.GetRecipe(GetRecipeRequest(product=product, version=version)).recipe)


def accepted_facts(home: Home) -> tuple[list[Link], dict[str, str]]:
    """Each accepted triple once, sorted, with merged names replaced; and the type of each entity that has one."""
    with open_graph(_settings(home)) as graph:
        facts = export_facts(graph)
    ends = (end for fact in facts for end in ((fact.triple.head, fact.head_type), (fact.triple.tail, fact.tail_type)))
    return [link_of(fact.triple) for fact in facts], {name: kind for name, kind in sorted(ends) if kind}


def _settings(home: Home, **changed: object) -> Settings:
    return read_settings().model_copy(update={"home": home.path, **changed})
