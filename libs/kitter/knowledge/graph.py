"""Release recipes, keep finished units, and answer questions about both."""

from collections.abc import Iterator

from kitter.errors import BadInput, NotFound, Refused, unknown_name
from kitter.example import gearbox
from kitter.knowledge.store import Batch, Record, Store
from kitter.recipes.check import find_problems, refuse_errors
from kitter.recipes.facts import PICKS, recipe_facts, step_entity
from kitter.recipes.model import Recipe
from kitter.recipes.wire import to_message
from kitter.v1 import graph_pb2, recipe_pb2
from kitter.v1.events_pb2 import Event, PastBuild, Prediction, UnitFinished
from kitter.v1.fact_pb2 import Triple

HABIT_BUILDS = 100
HABIT_STEPS = 10_000
"""Habits travel in UnitStarted, which has to fit one message of the log."""
MAX_FACTS = 10_000


class Graph:
    def __init__(self, store: Store) -> None:
        self._store = store
        if not store.newest_records("recipe", gearbox().product, 1):
            self.release(gearbox())

    def release(self, recipe: Recipe) -> int:
        """Freeze `recipe` as its product's next version, unless it is the newest already. Returns the version."""
        refuse_errors(find_problems(recipe))
        message = to_message(recipe)
        for newest in self._store.newest_records("recipe", recipe.product, 1):
            released = recipe_pb2.Recipe.FromString(newest.body)
            message.version = released.version
            if message == released:
                return message.version
        message.version += 1
        source = f"recipe:{recipe.product}"
        facts = [
            graph_pb2.Fact(
                triple=Triple(head=head, relation=relation, tail=tail),
                status=graph_pb2.FACT_STATUS_ACCEPTED,
                source=source,
                confidence=1,
            )
            for head, relation, tail in recipe_facts(recipe)
        ]
        record = Record("recipe", f"{recipe.product}@{message.version}", recipe.product, message.SerializeToString())
        self._store.write(Batch(records=[record], retracted_sources=[source], facts=facts))
        return message.version

    def products(self) -> list[str]:
        return list(self._store.groups("recipe"))

    def recipe(self, product: str, version: int = 0) -> recipe_pb2.Recipe:
        """That version of the product's recipe, or with 0 the newest."""
        newest = self._store.newest_records("recipe", product, 1)
        if not newest:
            raise NotFound(unknown_name("product", product, self.products()))
        record = self._store.record("recipe", f"{product}@{version}") if version else newest[0]
        if record is None:
            raise NotFound(f"{product!r} has no version {version}")
        return recipe_pb2.Recipe.FromString(record.body)

    def unit(self, serial: str) -> UnitFinished:
        record = self._store.record("unit", serial)
        if record is None:
            raise NotFound(f"no finished unit has the serial {serial!r}")
        return UnitFinished.FromString(record.body)

    def facts(self, pattern: Triple) -> list[graph_pb2.Fact]:
        facts = self._store.facts(pattern, MAX_FACTS + 1)
        if len(facts) > MAX_FACTS:
            raise BadInput(f"more than {MAX_FACTS} facts match; narrow the pattern")
        return list(facts)

    def briefing(self, product: str, serial: str, order: str) -> graph_pb2.GetBriefingResponse:
        if self._store.record("unit", serial):
            raise Refused(f"the serial {serial!r} belongs to a finished unit")
        recipe = self.recipe(product)
        count = min(HABIT_BUILDS, HABIT_STEPS // len(recipe.steps))
        units = [UnitFinished.FromString(record.body) for record in self._store.newest_records("unit", product, count)]
        same_order = (unit for unit in units if order and (unit.order, unit.recipe_version) == (order, recipe.version))
        return graph_pb2.GetBriefingResponse(
            recipe=recipe,
            habits=[
                PastBuild(operator=unit.operator, steps=[completed.step for completed in unit.steps])
                for unit in reversed(units)
            ],
            confirmed=next((unit.confirmed for unit in same_order if not unit.scrap_reason), ()),
        )

    def log_position(self, cell: str) -> int:
        return self._store.log_position(cell)

    def keep_unit(self, cell: str, event: Event) -> None:
        """Store a UnitFinished event together with its position in the cell's log."""
        unit = event.unit_finished
        if self._store.record("unit", unit.serial):
            raise Refused(f"the store already has another unit with the serial {unit.serial!r}")
        record = Record("unit", unit.serial, unit.product, unit.SerializeToString())
        self._store.write(Batch(records=[record], facts=list(_proposals(unit)), log_positions={cell: event.position}))


def _proposals(unit: UnitFinished) -> Iterator[graph_pb2.Fact]:
    """What a person confirmed at the bench holds for their work order. It becomes a fact only through review."""
    predictions = {prediction.step: prediction for prediction in unit.predictions}
    for picks in unit.confirmed:
        prediction = predictions.get(picks.step, Prediction())
        for each in picks.parts:
            predicted = prediction.suggestion.part == each.part
            yield graph_pb2.Fact(
                triple=Triple(head=step_entity(unit.product, picks.step), relation=PICKS, tail=each.part),
                status=graph_pb2.FACT_STATUS_PROPOSED,
                source=f"unit:{unit.serial}",
                confidence=prediction.probability if predicted else 0,
                because=prediction.because if predicted else (),
            )
