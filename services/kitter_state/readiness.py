"""Ask perception and transfer whether the cell can build a recipe, and how the robot would bring each part."""

import asyncio
from collections.abc import Collection
from typing import NamedTuple

from kitter.cell.setup.readiness import bins_and_classes
from kitter.errors import BadInput
from kitter.runtime.service import Runtime
from kitter.tasks.adaptation import workpiece_of
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, Part, Recipe
from kitter.v1.setup_pb2 import NEED_GRASP, NeedStatus, PartReadiness
from kitter.v1.surveying_pb2 import ListClassesRequest
from kitter.v1.transfer_pb2 import STANDING_OWN, STANDING_UNAPPROVED, Task, TransferRequest


class Readiness(NamedTuple):
    parts: list[PartReadiness]
    tasks: dict[str, Task]
    """Of each part that has a grasp."""


async def readiness_of(runtime: Runtime, recipe: Recipe, only: Collection[str] | None = None) -> Readiness:
    has_cameras = "perception" in runtime.settings.addresses
    classes = await runtime.client.perception.ListClasses(ListClassesRequest()) if has_cameras else None
    lines = [line for line in bins_and_classes(recipe, runtime.cell, classes) if only is None or line.part.id in only]
    bins = {place.part: name for name, place in runtime.cell.places_of("bin").items()}
    fetched = [line for line in lines if line.part.supply == SUPPLY_ROBOT and line.part.id in bins]
    grasps = await asyncio.gather(*(_grasp(runtime, line.part, bins[line.part.id]) for line in fetched))
    tasks = {}
    for line, (status, task) in zip(fetched, grasps, strict=True):
        line.needs.append(status)
        if task:
            tasks[line.part.id] = task
    return Readiness(lines, tasks)


async def _grasp(runtime: Runtime, part: Part, bin_name: str) -> tuple[NeedStatus, Task | None]:
    request = TransferRequest(skill="deliver", workpiece=workpiece_of(part), source=bin_name)
    try:
        task = (await runtime.client.transfer.Transfer(request)).task
    except BadInput as error:
        return NeedStatus(need=NEED_GRASP, detail=str(error)), None
    approval = ", to be approved" if task.standing == STANDING_UNAPPROVED else ""
    detail = "Its own template" if task.standing == STANDING_OWN else f"As {task.template}{approval}"
    return NeedStatus(need=NEED_GRASP, met=True, detail=detail), task
