"""Describe a row of a recorded build by how it compares with earlier builds, and name the rule that it may break."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kitter.builds import rules
from kitter.builds.files import Build, Kits, Row
from kitter.builds.recorded import LEAST_OPERATORS, kit_likeness
from kitter.builds.situations import Floats, Ints
from kitter.builds.traces import Trace, trace

MOST_BUILDS = 500
_NEVER = 1e6
_LEAST_BUILDS_FOR_A_RULE = 3


class _Installs(NamedTuple):
    """Every earlier install of one step."""

    build: Ints
    wrong: Floats
    standing: Floats
    """(install, step)."""
    log_seconds: Floats


class Suspicion(NamedTuple):
    features: list[float]
    breach: rules.Breach
    """The rule that the row is likeliest to have broken."""
    is_unheard_of: bool
    """Whether several builds of the product kept that rule, and none broke it."""


class Precedents:
    def __init__(self, builds: Sequence[Build], kits: Kits) -> None:
        self._traces = [trace(build) for build in builds[-MOST_BUILDS:]]
        self._kits = kits
        self._rows: dict[str, Row] = {}
        self._installed: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for number, each in enumerate(self._traces):
            for index, (step, row) in enumerate(zip(each.steps, each.build.rows, strict=True)):
                self._rows.setdefault(step, row)
                if not row.removal:
                    self._installed[step].append((number, index))
        self._columns = {step: column for column, step in enumerate(self._rows)}
        self._place = np.full((len(self._traces), len(self._columns) + 1), _NEVER, np.float32)
        """(build, step): its place among those kept. The last column is for a step that no build has."""
        for places, each in zip(self._place, self._traces, strict=True):
            places[[self._columns[step] for step in each.kept]] = np.arange(len(each.kept))
        self._operators = np.array([each.build.operator for each in self._traces])
        self._installs, self._of_product = cache(self._installs_of), cache(self._for_product)

    def suspect(self, now: Trace, index: int, left_out: Floats | None = None) -> Suspicion:
        """Only the rows up to `index` are read, and no outcome. Training has some builds `left_out`."""
        views, possible = self._of_product(now.build.product)
        views = views if left_out is None else views * (1 - left_out)
        row, step = now.build.rows[index], now.steps[index]
        if not row.removal:
            compared = self._compare(now, index, views, possible)
            return compared._replace(features=compared.features + _course(now, index))
        since = now.standing[index].get(step, index)
        undone = self._compare(now, since, views, possible)
        between = now.build.rows[since + 1 : index]
        elapsed_s = (row.start_s or 0) - (now.build.rows[since].start_s or 0)
        on_same_parts = sum(not set(each.parts).isdisjoint(row.parts) for each in between)
        removal = [since == index, len(between), sum(each.removal for each in between), on_same_parts, elapsed_s]
        features = undone.features + _course(now, since) + _course(now, index) + removal
        return Suspicion(features, rules.needless_removal(row.step), since < index and not undone.is_unheard_of)

    def by_operator_of(self, build: Build) -> Floats:
        """The builds that a newcomer could not have drawn on."""
        itself = np.array([each.build is build for each in self._traces])
        is_alone = not build.operator or len(set(self._operators)) < LEAST_OPERATORS
        return np.asarray(itself if is_alone else self._operators == build.operator, np.float32)

    def _compare(self, now: Trace, index: int, views: Floats, possible: Floats) -> Suspicion:
        """Each figure is taken for each view: the product's own builds, those of very like kits, and all."""
        row, step = now.build.rows[index], now.steps[index]
        installs, standing = self._installs(step), self._as_vector(now.standing[index])
        near = np.array([not set(each.parts).isdisjoint(row.parts) for each in self._rows.values()] + [0], np.float32)
        weights, is_kept = views[:, installs.build], self._place < _NEVER
        own = self._place[:, [column := self._columns.get(step, -1)]]
        builds, with_step = views.sum(axis=1), views @ is_kept[:, column]
        usual = views @ is_kept / (builds[:, None] + 0.5) * possible
        usual[:, column] = 0
        lacking = (1 - standing) * usual

        def wrong_share(says: Floats) -> Floats:
            return np.asarray(((weights * installs.wrong) @ says + 0.05) / (weights @ says + 0.5))

        both = views @ (is_kept & (own < _NEVER)) + 0.5
        precedes, follows = views @ ((self._place < own) & (own < _NEVER)), views @ ((self._place > own) & is_kept)
        overtaken, blocks = precedes / both * lacking, follows / both * standing
        wrong_without = wrong_share(1 - installs.standing) * np.minimum(lacking * 2, 1)
        differs = np.abs(installs.standing - standing)
        likenesses = [0.3 ** (differs @ near), 0.1 ** (differs @ (near * possible)), 0.6 ** (differs @ possible)]
        says = np.column_stack([np.ones(len(differs)), *likenesses]).astype(np.float32)
        sound = weights * (1 - installs.wrong)
        figures = [
            *(builds, with_step / (builds + 0.5), *wrong_share(says).T, *(sound @ says).T, *(weights @ says).T),
            *(overtaken.max(axis=1), overtaken.sum(axis=1), (overtaken * near).max(axis=1), blocks.max(axis=1)),
            *(wrong_without.max(axis=1), (wrong_without * near).max(axis=1), (wrong_without * overtaken).max(axis=1)),
            *((lacking * near).sum(axis=1), (lacking * near * (1 - follows / both)).max(axis=1)),
            (_log_seconds(row) * sound.sum(axis=1) - sound @ installs.log_seconds) / (sound.sum(axis=1) + 0.5),
        ]
        features = np.concatenate(figures).tolist()
        if not with_step[0] and (builds[0] >= _LEAST_BUILDS_FOR_A_RULE or not with_step[1]):
            breach = rules.wrong_part(" with ".join(row.parts) or row.step, row.step)
            return Suspicion(features, breach, bool(builds[0] >= _LEAST_BUILDS_FOR_A_RULE))
        missed = int((overtaken[0] + overtaken[1] + wrong_without[1])[:-1].argmax())
        is_rule = lacking[0, missed] and precedes[0, missed] >= _LEAST_BUILDS_FOR_A_RULE and not follows[0, missed]
        return Suspicion(features, rules.out_of_order(row.step, list(self._rows.values())[missed].step), bool(is_rule))

    def _for_product(self, product: str) -> tuple[Floats, Floats]:
        """How much each build counts in each view, and which steps the product's kit allows."""
        kit = self._kits.get(product, [])
        likeness = {name: kit_likeness(kit, parts) for name, parts in self._kits.items()}
        same = np.array([each.build.product == product for each in self._traces])
        alike = np.array([likeness[each.build.product] for each in self._traces])
        possible = [set(row.parts) <= set(kit) for row in self._rows.values()]
        return np.array([same, same + alike**6, same + alike**2], np.float32), np.array([*possible, 0], np.float32)

    def _installs_of(self, step: str) -> _Installs:
        found = self._installed.get(step, [])
        rows = [self._traces[number].build.rows[index] for number, index in found]
        standing = [self._as_vector(self._traces[number].standing[index]) for number, index in found]
        return _Installs(
            build=np.array([number for number, _ in found], np.intp),
            wrong=np.array([row.outcome == "mistake" for row in rows], np.float32),
            standing=np.array(standing, np.float32).reshape(len(found), len(self._columns) + 1),
            log_seconds=np.array([_log_seconds(row) for row in rows], np.float32),
        )

    def _as_vector(self, steps: dict[str, int]) -> Floats:
        vector = np.zeros(len(self._columns) + 1, np.float32)
        vector[[self._columns[step] for step in steps if step in self._columns]] = 1
        return vector


def _course(now: Trace, index: int) -> list[float]:
    """What the build itself says: its pace, and how much has been tried and taken off."""
    rows, step = now.build.rows[:index], now.steps[index]
    row, same = now.build.rows[index], [earlier for earlier in range(index) if now.steps[earlier] == step]
    installs = [earlier for earlier in same if not rows[earlier].removal]
    gained = now.standing[index].keys() - now.standing[installs[-1]].keys() - {step} if installs else ()
    last_removal = max((earlier for earlier in range(index) if rows[earlier].removal), default=-100)
    return [
        _log_seconds(row),
        _log_seconds(row) - sum(map(_log_seconds, rows)) / index if rows else 0,
        (row.start_s or 0) - (rows[-1].end_s or 0) if rows else 0,
        *(index, len(now.standing[index]), sum(each.removal for each in rows), index - last_removal),
        *(len(installs), len(same) - len(installs), len(gained), step in now.standing[index], len(row.parts)),
        sum(each.removal and not set(each.parts).isdisjoint(row.parts) for each in rows),
        sum(all(part not in each.parts for each in rows) for part in row.parts),
    ]


def _log_seconds(row: Row) -> float:
    return 0.0 if row.start_s is None or row.end_s is None else math.log1p(max(row.end_s - row.start_s, 0))
