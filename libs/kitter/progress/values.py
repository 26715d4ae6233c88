"""Judge the values that tools and gauges report against a step's limits."""

from collections.abc import Iterable

from kitter.v1.events_pb2 import Measured
from kitter.v1.recipe_pb2 import Limit, Step


def limit_for(step: Step, quantity: str) -> Limit | None:
    return next((limit for limit in step.limits if limit.quantity.casefold() == quantity.casefold()), None)


def is_within(value: float, limit: Limit) -> bool:
    return (not limit.HasField("min") or value >= limit.min) and (not limit.HasField("max") or value <= limit.max)


def values_lacking(limit: Limit, values: Iterable[Measured]) -> int:
    passed = sum(each.quantity == limit.quantity and is_within(each.value, limit) for each in values)
    return max(limit.count - passed, 0)


def limit_words(limit: Limit) -> str:
    if limit.HasField("min") and limit.HasField("max"):
        bounds = f"from {limit.min:g} to {limit.max:g}"
    else:
        bounds = f"at least {limit.min:g}" if limit.HasField("min") else f"at most {limit.max:g}"
    return f"{limit.quantity} {bounds} {limit.unit}".strip()
