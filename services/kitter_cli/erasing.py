"""Erase an operator's habits from a cell, whether or not it is running."""

from kitter.client import Client
from kitter.errors import BadInput
from kitter.home import Home
from kitter.launch.running import find_running
from kitter.progress.people import pseudonym
from kitter.settings import read_settings
from kitter.upgrades.erasure import erase_from_shelf
from kitter.v1.graph_pb2 import EraseHabitsRequest
from kitter.v1.state_pb2 import EraseOperatorRequest
from kitter_cli.recipe_store import open_graph


def erase_from_cell(operator: str, *, must_exist: bool) -> int:
    """Returns how many units had been learned from. Only the cell's secret leads from a name to its pseudonym."""
    settings = read_settings()
    home = Home(settings.home)
    if settings.profile or find_running(home):
        with Client.local() as cell:
            return cell.state.EraseOperator(EraseOperatorRequest(operator=operator), timeout=120).units
    if home.kind():
        erase_from_shelf(settings, operator)
        with open_graph() as graph:
            return graph.EraseHabits(EraseHabitsRequest(operator=pseudonym(operator, home.secret()))).units
    if must_exist:
        raise BadInput(f"no cell has run from {home.path}; set KITTER_HOME to a cell's data folder, or give --model")
    return 0
