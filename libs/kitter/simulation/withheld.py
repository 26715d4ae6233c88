"""Score the cell's suggestions for withheld facts alone, beside two guesses that need no model."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kitter.recipes.model import Recipe
from kitter.recipes.wire import counts_of, from_message
from kitter.v1.events_pb2 import UnitStarted


class WithheldScore:
    """Each fact counts once, however many units are built without it. An abstention is a miss."""

    def __init__(self, built: Iterable[Recipe], learned_from: Sequence[Recipe]) -> None:
        self.counts = dict.fromkeys(("trials", "passed", "abstained", "commonest_part", "nearest_variant"), 0)
        self._unscored = {recipe.product: recipe for recipe in built}
        self._known = learned_from
        self._uses = Counter(
            (step.id, part) for each in learned_from for step in each.steps for part in step.parts or ()
        )

    def unit_started(self, started: UnitStarted) -> None:
        if not (built := self._unscored.pop(started.recipe.product, None)):
            return
        released = from_message(started.recipe)
        suggested = {each.step: counts_of([each.suggestion]) for each in started.predictions if each.suggestion.part}
        nearest = min(self._known, key=lambda known: len(_bill(known) ^ _bill(released)))
        copied = {step.id: step.parts or {} for step in nearest.steps}
        for step, as_released in zip(built.steps, released.steps, strict=True):
            if as_released.parts is None and step.parts:
                commonest = max(sorted(released.parts_left()), key=lambda part: self._uses[step.id, part])
                self.counts["trials"] += 1
                self.counts["passed"] += suggested.get(step.id) == step.parts
                self.counts["abstained"] += step.id not in suggested
                self.counts["commonest_part"] += commonest in step.parts
                self.counts["nearest_variant"] += copied.get(step.id, {}).keys() == step.parts.keys()


def _bill(recipe: Recipe) -> set[tuple[str, int | None]]:
    """A line of another quantity is half as different as one of another part."""
    return {line for name, part in recipe.parts.items() for line in ((name, None), (name, part.quantity))}
