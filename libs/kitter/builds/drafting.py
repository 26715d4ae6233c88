"""Draft a recipe from recorded builds of one product."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median

from kitter.builds.files import Build, Row, Spellings
from kitter.builds.precedence import direct_predecessors
from kitter.builds.traces import trace
from kitter.errors import BadInput
from kitter.recipes.model import MAX_STEPS, MAX_TEXT, Part, Recipe, Step

_MOST_BUILDS = 200
_ID_LETTERS = 40


def draft_recipe(
    product: str, builds: Sequence[Build], spellings: Spellings, show_percent: Callable[[int], None] = lambda _: None
) -> Recipe:
    """What was removed again, or marked as a mistake, is left out. A step that most builds lack is optional."""
    traces = [trace(build) for build in builds[-_MOST_BUILDS:]]
    orders = [order for each in traces if (order := each.kept)]
    rows: dict[str, list[Row]] = {}
    for each in traces:
        for step in each.kept:
            rows.setdefault(step, []).append(each.build.rows[each.standing[-1][step]])
    if not 0 < len(rows) <= MAX_STEPS:
        raise BadInput(f"the builds of {product!r} have {len(rows):,} different steps; a recipe has 1 to {MAX_STEPS:,}")
    texts = {step: Counter(row.step for row in own).most_common(1)[0][0][:MAX_TEXT] for step, own in rows.items()}
    after = direct_predecessors(orders, texts, show_percent)
    ids, part_ids = (
        _ids({step: texts[step] for step in after}),
        _ids({p: p for own in rows.values() for p in own[0].parts}),
    )
    optional = {step for step in after if 2 * len(rows[step]) <= len(orders)}
    takers: dict[str, str] = {}
    for step in sorted(after, key=optional.__contains__):
        takers = dict.fromkeys(rows[step][0].parts, step) | takers
    steps = [
        Step(
            id=ids[step],
            text=texts[step],
            after=tuple(ids[earlier] for earlier in after[step]),
            optional=step in optional,
            parts={part_ids[part]: int(takers[part] == step) for part in rows[step][0].parts},
            seconds=_seconds(rows[step]),
        )
        for step in after
    ]
    parts = {part_id: Part(name=spellings.get(name, name)[:MAX_TEXT], quantity=1) for name, part_id in part_ids.items()}
    return Recipe(product=product, parts=parts, steps=tuple(steps))


def _seconds(rows: Sequence[Row]) -> float | None:
    times_s = [row.end_s - row.start_s for row in rows if row.start_s is not None and row.end_s is not None]
    return round(max(median(times_s), 0), 1) if times_s else None


def _ids(texts: dict[str, str]) -> dict[str, str]:
    ids: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for key, text in texts.items():
        stem = "-".join(dict.fromkeys(re.findall(r"\w+", text.casefold())))[:_ID_LETTERS].strip("-") or "step"
        taken[stem] += 1
        ids[key] = stem if taken[stem] == 1 else f"{stem}.{taken[stem]}"
    return ids
