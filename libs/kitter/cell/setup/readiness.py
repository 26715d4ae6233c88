"""What a product's parts need of a cell, and what to tell the operator about those that lack something."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from kitter.cell.file import Cell
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, SUPPLY_ROBOT, Part, Recipe
from kitter.v1.setup_pb2 import NEED_BIN, NEED_CLASS, NEED_GRASP, NeedStatus, PartReadiness
from kitter.v1.surveying_pb2 import ListClassesResponse

_LACKS = {NEED_BIN: "No bin", NEED_CLASS: "Not taught to the camera", NEED_GRASP: "No grasp"}
_MOST_CHARACTERS = 1500
"""Of all the names in a refusal, which has to fit a call's status."""


def bins_and_classes(recipe: Recipe, cell: Cell, classes: ListClassesResponse | None) -> list[PartReadiness]:
    """`classes` is None where something else stands in for perception."""
    bins = {place.part: (name, place) for name, place in cell.places_of("bin").items()}
    on_fixture = {each.part for step in recipe.steps if step.evidence == EVIDENCE_FIXTURE for each in step.parts}

    def needs(part: Part) -> Iterator[NeedStatus]:
        name, place = bins.get(part.id, ("", None))
        if fetched := part.supply == SUPPLY_ROBOT:
            yield NeedStatus(need=NEED_BIN, met=place is not None, detail=name or "No bin holds it")
        if classes is not None and (fetched or part.id in on_fixture):
            in_cups = place.cup is not None if place else part.id in classes.cups
            lack = _lack_at_bin(part.id, classes, in_cups=in_cups) if fetched else ""
            if part.id in on_fixture and part.id not in (*classes.parts, *classes.on_fixture):
                lack = lack or "The camera cannot count it on the fixture"
            yield NeedStatus(need=NEED_CLASS, met=not lack, detail=lack or "Taught")

    return [PartReadiness(part=part, needs=needs(part)) for part in recipe.parts]


def refusal(product: str, lines: Iterable[PartReadiness]) -> str:
    """Empty if no part lacks anything."""
    unmet = [(each.need, _named(line.part)) for line in lines for each in line.needs if not each.met]
    share = _MOST_CHARACTERS / max(sum(len(part) + 2 for _, part in unmet), 1)
    lists = [
        f"{words}: {_listed(parts, share)}."
        for need, words in _LACKS.items()
        if (parts := [part for lacked, part in unmet if lacked == need])
    ]
    advice = f"The cell is not set up for {product}. Ask an engineer to put this right under Cell set-up."
    return "\n".join([advice, *lists]) if lists else ""


def _listed(names: list[str], share: float) -> str:
    """As many as take that share of the room that all would."""
    lengths = list(accumulate(len(name) + 2 for name in names))
    fitting = max(sum(length <= share * lengths[-1] for length in lengths), 1)
    return ", ".join(names[:fitting]) + f" and {len(names) - fitting} more" * (fitting < len(names))


def _lack_at_bin(part: str, classes: ListClassesResponse, *, in_cups: bool) -> str:
    if part in (classes.cups if in_cups else classes.parts):
        return ""
    if part in (*classes.cups, *classes.parts):
        return "The detector knows it, but not in a cup" if in_cups else "The detector knows it only in a cup"
    return "The detector does not know it"


def _named(part: Part) -> str:
    return part.id if part.name.casefold() in ("", part.id.casefold()) else f"{part.name} ({part.id})"
