"""Say when the last complete step looks like a mistake of recorded builds. Only the screen reads this."""

import zlib
from collections import Counter, defaultdict
from functools import lru_cache

from kitter.builds.files import RECORDED, Build, Row, plain
from kitter.builds.forest import Forest
from kitter.builds.judging import FLAGS_FROM, Forests, MistakeJudge
from kitter.builds.matching import matched_rows
from kitter.builds.traces import MAX_ROWS, step_key, trace
from kitter.progress.timeline import Deed
from kitter.progress.unit import Unit
from kitter.v1.hunches_pb2 import Hunch, Judge
from kitter.v1.recipe_pb2 import Recipe


def hunch_about(unit: Unit, deeds: list[Deed]) -> Hunch | None:
    """None also where the order of the first steps is not known, or the recipe's own rules have spoken."""
    started = unit.started
    if not started.HasField("judge") or started.rework or started.half_built or not 0 < len(deeds) <= MAX_ROWS:
        return None
    if deeds[-1].undone or unit.course.awaited_by(deeds[-1].step):
        return None
    hunch = step_judge(unit).hunch(tuple(deeds))
    return hunch if hunch and hunch.score >= FLAGS_FROM else None


def step_judge(unit: Unit) -> "StepJudge":
    return _unpacked(*unit.judge_and_recipe)


@lru_cache(maxsize=4)
def _unpacked(judge: bytes, recipe: bytes) -> "StepJudge":
    """Unit after unit brings the same."""
    return StepJudge(Judge.FromString(judge), Recipe.FromString(recipe))


class StepJudge:
    """It writes a unit down as the recorded builds are written. A step that none of them has is left out."""

    def __init__(self, judge: Judge, recipe: Recipe) -> None:
        builds, kits, _ = RECORDED.validate_json(zlib.decompress(judge.recorded))
        forests: Forests = {}
        if judge.features:
            forests = {"install": (Forest.from_levels(judge.features, judge.values), judge.threshold)}
        self._judge, self._product = MistakeJudge(builds, kits, forests), plain(recipe.product)
        self._traces = [trace(build) for build in builds if build.product == self._product]
        wordings: defaultdict[str, Counter[Row]] = defaultdict(Counter)
        for _, rows in matched_rows(builds, recipe):
            for step, row in rows.items():
                wordings[step][Row(row.step, row.parts)] += 1
        self._rows = {step: counted.most_common(1)[0][0] for step, counted in wordings.items()}
        self.hunch = lru_cache(maxsize=1)(self._hunch)

    def _hunch(self, deeds: tuple[Deed, ...]) -> Hunch | None:
        """Whatever its score."""
        if (step := deeds[-1].step) not in self._rows:
            return None
        rows = tuple(
            self._rows[deed.step]._replace(removal=deed.undone, start_s=deed.start_s, end_s=deed.end_s)
            for deed in deeds
            if deed.step in self._rows
        )
        score, breach = self._judge.score(build := Build("", self._product, "", rows))
        installs, standing = self._installs(step_key(rows[-1])), trace(build).standing[-1]
        for earlier, row in self._rows.items():
            if (key := step_key(row)) == step_key(row._replace(step=breach.rule_step)) and key not in standing:
                without = [is_wrong for before, is_wrong in installs if key not in before]
                if (any(without) or not without) and without.count(False) < len(installs) - len(without):
                    return Hunch(
                        step=step, score=score, usually_after=earlier, times=len(without), mistakes=sum(without)
                    )
        return Hunch(step=step, score=score, times=len(installs), mistakes=sum(is_wrong for _, is_wrong in installs))

    def _installs(self, key: str) -> list[tuple[dict[str, int], bool]]:
        """Each time that a build of the product did that step: what stood then, and whether it was a mistake."""
        return [
            (before, row.outcome == "mistake")
            for each in self._traces
            for step, row, before in zip(each.steps, each.build.rows, each.standing, strict=False)
            if step == key and not row.removal
        ]
