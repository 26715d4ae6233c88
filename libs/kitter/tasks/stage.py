"""Where in a cell a task would run, and its rehearsal there against the collision model."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from kitter.cell.file import Cell
from kitter.robot.faults import MoveFailed
from kitter.robot.planning import Planner
from kitter.robot.recorded import Recorded
from kitter.robot.rehearsal import rehearse
from kitter.tasks.repertoire import Rehearse
from kitter.v1 import transfer_pb2 as pb


class Route(NamedTuple):
    workpiece: pb.Workpiece
    source: str
    rehearse: Rehearse


class Stage:
    """One thread at a time may rehearse on it."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._planner = Planner(cell) if cell.has_robot else None

    def route(self, request: pb.TransferRequest, recorded: Mapping[str, Recorded]) -> Route:
        workpiece, slots = request.workpiece, list(self._cell.places_of("slot"))
        bins = (name for name, place in self._cell.places_of("bin").items() if place.part == workpiece.name)
        source = request.source or next(bins, slots[0])
        if (place := self._cell.places.get(source)) and place.cup and place.part == workpiece.name:
            workpiece = pb.Workpiece(name="cup", size_m=place.cup.size_m, mass_kg=place.cup.mass_kg)
        targets = [request.target] if request.target else [slot for slot in slots if slot != source]
        return Route(workpiece, source, partial(self._problem, source, targets, recorded))

    def _problem(
        self, source: str, targets: Sequence[str], recorded: Mapping[str, Recorded], task: pb.Task
    ) -> str | None:
        if self._planner is None:
            return None
        for target in targets or [""]:
            try:
                rehearse(self._planner, task, source, target, recorded)
            except MoveFailed as failure:
                return f"{' to '.join(filter(None, (source, target)))}: {failure}"
        return None
