"""A cell's past, written straight to its log, and link models to offer it."""

import hashlib
import random
import shutil

from kitter.builds.files import Build, Recorded, Row
from kitter.builds.model import save_model
from kitter.example import gearbox
from kitter.example.variants import training_variants
from kitter.links.datasets import Dataset
from kitter.recipes.facts import PICKS, recipe_facts
from kitter.recipes.wire import to_message
from kitter.settings import Settings
from kitter.v1.events_pb2 import Event, StepCompleted, UnitFinished, UnitStarted
from kitter.v1.graph_pb2 import GetLogPositionRequest
from kitter.v1.observations_pb2 import Observed
from support.services import until


def store_frame(home, contents):
    home.frames.mkdir(exist_ok=True)
    sha256 = hashlib.sha256(contents).hexdigest()
    (home.frames / f"{sha256}.jpg").write_bytes(contents)
    return sha256


async def log_unit(runtime, serial, order=None):
    """A gearbox, with one frame that its record cites and one that it does not. Returns once the graph has it."""
    recipe = to_message(gearbox())
    cited, passing = (store_frame(runtime.home, f"{serial} {use}".encode()) for use in ("cited", "passing"))
    steps = [
        StepCompleted(serial=serial, step=step.id, parts=step.parts, frame_sha256=[cited]) for step in recipe.steps
    ]
    if order:
        steps.sort(key=lambda step: order.index(step.step))
    unit = UnitFinished(serial=serial, product=recipe.product, recipe_version=recipe.version, steps=steps)
    for event in (
        Event(unit_started=UnitStarted(serial=serial, recipe=recipe)),
        *(Event(observed=Observed(frame_sha256=[frame])) for frame in (passing, cited)),
        *(Event(step_completed=step) for step in steps),
        Event(unit_finished=unit),
    ):
        await runtime.log.publish(event)

    async def is_stored():
        stored = await runtime.client.graph.GetLogPosition(GetLogPositionRequest(cell=runtime.settings.cell_id))
        return stored.position == event.position

    if "graph" in runtime.settings.addresses:
        await until(is_stored)
    return unit


def twin_model(folder, mark=1):
    """The example's link model under another id."""
    shutil.copytree(Settings().link_model, folder)
    with (folder / "card.json").open("a") as card:
        card.write("\n" * mark)
    return folder


def shuffled_model(folder):
    from kitter.links.training.train import train

    facts = [fact for recipe in training_variants() for fact in recipe_facts(recipe)]
    parts = [tail for _, relation, tail in facts if relation == PICKS]
    random.Random(0).shuffle(parts)
    train(Dataset([(h, r, parts.pop() if r == PICKS else t) for h, r, t in facts]), folder, method="paths", steps=30)
    return folder


def habits_model(folder, **steps_by_operator):
    """Five builds of the gearbox by each operator, and the cell's own weights."""
    builds = [
        Build(f"{operator} {number}", "gearbox", operator, tuple(Row(step, (step,)) for step in steps))
        for operator, steps in steps_by_operator.items()
        for number in range(5)
    ]
    folder.mkdir()
    save_model(folder, Recorded(builds, {"gearbox": [step.id for step in gearbox().steps]}, {}), {}, {}, {})
    return folder
