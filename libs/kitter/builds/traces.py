"""Follow which steps of a recorded build stand, as its person installs and removes."""

from typing import NamedTuple

from kitter.builds.files import Build, Row, plain
from kitter.errors import BadInput

MAX_ROWS = 5_000


class Trace(NamedTuple):
    build: Build
    steps: list[str]
    """Each row's step, by `step_key`."""
    standing: list[dict[str, int]]
    """Before each row and after the last: the steps that are installed and not removed, each with its first row."""

    @property
    def kept(self) -> list[str]:
        """The steps that stand at the end, in order, without those whose every install was a mistake."""
        rows = zip(self.steps, self.build.rows, strict=True)
        sound = {step for step, row in rows if not row.removal and row.outcome != "mistake"}
        return [step for step in self.standing[-1] if step in sound]


def step_key(row: Row) -> str:
    """`cabin on roof` and `roof on cabin` join the same two parts."""
    return " ".join(sorted(plain(row.step).split())) if len(row.parts) > 1 else plain(row.step)


def trace(build: Build) -> Trace:
    if len(build.rows) > MAX_ROWS:
        raise BadInput(f"the build {build.name!r} has {len(build.rows):,} rows, and the limit is {MAX_ROWS:,}")
    steps, standing = [step_key(row) for row in build.rows], [dict[str, int]()]
    for index, (step, row) in enumerate(zip(steps, build.rows, strict=True)):
        now = dict(standing[-1])
        if row.removal:
            now.pop(step, None)
        elif step:
            now.setdefault(step, index)
        standing.append(now)
    return Trace(build, steps, standing)
