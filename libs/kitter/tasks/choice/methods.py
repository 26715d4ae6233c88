"""Each method of transfer by its name."""

from collections.abc import Callable, Sequence

from kitter.errors import BadInput, needing_extra, unknown_name
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.answers import Method

METHOD_NAMES = ("evidence", "shortest-path", "distmult", "transe", "hgcn-transe")
DEFAULT = "evidence"


def prepare(
    name: str,
    known: Sequence[KnownCase],
    new: Sequence[Case],
    seed: int = 0,
    report: Callable[[str], None] = lambda _: None,
) -> Method:
    """Only `distmult` and `transe` look at `new`, and they can answer for nothing else."""
    if name not in METHOD_NAMES:
        raise BadInput(f"{unknown_name('method', name, METHOD_NAMES)}; the methods are {', '.join(METHOD_NAMES)}")
    with needing_extra("inference"):
        from kitter.tasks.choice.evidence import Evidence
        from kitter.tasks.choice.nearest import Nearest, shortest_paths
    if name == "evidence":
        return Evidence(known)
    if name == "shortest-path":
        return Nearest(known, shortest_paths(known))
    with needing_extra("train"):
        from kitter.tasks.choice.gcn import Gcn
        from kitter.tasks.choice.training import table_likeness, train_gcn
    if name == "hgcn-transe":
        return Nearest(known, Gcn(train_gcn(known, seed=seed, report=report)[1]).likeness(known))
    return Nearest(known, table_likeness(name, known, new, seed=seed, report=report))
