"""Reach the released recipes: through the graph service while a cell runs, else through the store itself."""

from collections.abc import Iterator
from contextlib import contextmanager

from kitter.home import Home
from kitter.knowledge.graph import Graph
from kitter.knowledge.sqlite import open_sqlite
from kitter.launch.running import find_running
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message, to_message
from kitter.v1.fact_pb2 import Triple
from kitter.v1.graph_pb2 import FACT_STATUS_ACCEPTED, GetRecipeRequest, ReleaseRecipeRequest


def release_recipe(home: Home, recipe: Recipe) -> int:
    if _is_served(home):
        from kitter.client import Client

        with Client.local(home.path) as cell:
            return cell.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe))).version
    with _own_graph(home) as graph:
        return graph.release(recipe)


def released_recipe(home: Home, product: str, version: int = 0) -> Recipe:
    if _is_served(home):
        from kitter.client import Client

        with Client.local(home.path) as cell:
            return from_message(cell.graph.GetRecipe(GetRecipeRequest(product=product, version=version)).recipe)
    with _own_graph(home) as graph:
        return from_message(graph.recipe(product, version))


def _is_served(home: Home) -> bool:
    running = find_running(home)
    return running is not None and "graph" in running.addresses


@contextmanager
def _own_graph(home: Home) -> Iterator[Graph]:
    home.create()
    with open_sqlite(home.graph) as store:
        yield Graph(store)


def accepted_facts(home: Home) -> list[tuple[str, str, str]]:
    with _own_graph(home) as graph:
        triples = (fact.triple for fact in graph.facts(Triple()) if fact.status == FACT_STATUS_ACCEPTED)
        return sorted({(triple.head, triple.relation, triple.tail) for triple in triples})
