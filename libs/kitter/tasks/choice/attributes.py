"""Each way of sorting tasks into classes: by a property's value, or by which side of a threshold its number is on."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import JsonValue

from kitter.links.arrays import Ints
from kitter.tasks.cases import Case, folded

MOST_THRESHOLDS = 32
ATTRIBUTE_COST = 0.2
"""In log likelihood, of an attribute with two classes."""
UNSEEN = -1

Value = str | float


class Attribute(NamedTuple):
    name: str
    is_property: bool = True
    """Otherwise it is the task's skill, group or one of its states."""
    threshold: float | None = None
    log_prior: float = 0.0


SKILL = 0
_OF_THE_TASK = [Attribute(name, is_property=False) for name in ("skill", "goal", "initial", "group")]


class Attributes:
    """The skill, and then those that tell some known tasks of one skill apart."""

    def __init__(self, known: Sequence[Case]) -> None:
        properties = [properties_of(case) for case in known]
        skills = [case.skill_key for case in known]
        candidates = [*_OF_THE_TASK]
        for name in sorted({name for own in properties for name in own}):
            cuts = _thresholds([value for own in properties if isinstance(value := own.get(name), float)])
            candidates += [Attribute(name), *(Attribute(name, True, cut, math.log(share)) for cut, share in cuts)]
        self.all: list[Attribute] = []
        self._classes: list[dict[object, int]] = []
        for attribute in candidates:
            own = [_class_of(attribute, *each) for each in zip(known, properties, strict=True)]
            values = dict.fromkeys(own)
            if not self.all or len(set(zip(skills, own, strict=True))) > len(set(skills)):
                # Of two that explain as much, the one with fewer classes is less likely to do so by chance.
                cost = ATTRIBUTE_COST + 2 * math.log(len(values) / 2)
                self.all.append(attribute._replace(log_prior=attribute.log_prior - cost))
                self._classes.append({value: code for code, value in enumerate(values)})

    def codes(self, cases: Sequence[Case]) -> Ints:
        """Shape [cases, attributes]; UNSEEN for a class that no known task is in."""
        rows = [
            [
                classes.get(_class_of(each, case, own), UNSEEN)
                for each, classes in zip(self.all, self._classes, strict=True)
            ]
            for case, own in zip(cases, map(properties_of, cases), strict=True)
        ]
        return np.array(rows, dtype=np.int64).reshape(len(cases), len(self.all))


def properties_of(case: Case) -> dict[str, Value]:
    """Flat, and in one spelling: `Can` is `can`, and `"12"` is 12."""
    return dict(each for name, given in case.properties.items() for each in _flat(folded(name), given))


def _flat(name: str, given: JsonValue) -> Iterator[tuple[str, Value]]:
    if isinstance(given, dict):
        yield from (each for key, inner in given.items() for each in _flat(f"{name}.{folded(key)}", inner))
    elif isinstance(given, list) and all(isinstance(each, str) for each in given):
        yield from ((f"{name}.{folded(str(each))}", "true") for each in given)
    elif isinstance(given, list):
        yield from (each for number, inner in enumerate(given, 1) for each in _flat(f"{name}.{number}", inner))
    elif given is not None and (text := folded(given if isinstance(given, str) else json.dumps(given))):
        try:
            yield name, float(text) if math.isfinite(float(text)) else text
        except ValueError:
            yield name, text


def _class_of(attribute: Attribute, case: Case, properties: dict[str, Value]) -> object:
    if not attribute.is_property:
        return {"skill": case.skill_key, "goal": case.after, "initial": case.before, "group": case.group}[
            attribute.name
        ]
    value = properties.get(attribute.name)
    if attribute.threshold is None:
        return value
    return value > attribute.threshold if isinstance(value, float) else None


def _thresholds(numbers: Sequence[float]) -> list[tuple[float, float]]:
    """The middle of each gap, with its share of the range: by ratio where all are positive, as sizes and masses are."""
    ordered = np.unique(numbers)
    is_by_ratio = bool((ordered > 0).all())
    scaled = np.log(ordered) if is_by_ratio else ordered / 2  # Halved, so that no difference overflows.
    gaps = np.flatnonzero(np.diff(scaled))
    chosen = gaps[np.linspace(0, len(gaps) - 1, min(len(gaps), MOST_THRESHOLDS)).round().astype(int)]
    widths = np.diff(scaled)[chosen]
    cuts = np.exp(scaled[chosen] + widths / 2) if is_by_ratio else 2 * scaled[chosen] + widths
    return list(zip(cuts.tolist(), np.maximum(widths / widths.sum(), 1e-9).tolist(), strict=True))
