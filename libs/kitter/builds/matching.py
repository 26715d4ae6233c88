"""Match the rows of recorded builds with the steps of a recipe."""

from collections.abc import Iterable, Iterator

from kitter.builds.files import Build, Row, plain
from kitter.builds.traces import trace
from kitter.v1.recipe_pb2 import Recipe


def matched_rows(builds: Iterable[Build], recipe: Recipe) -> Iterator[tuple[Build, dict[str, Row]]]:
    """Each build of the recipe's product, with the rows that stood at its end, in order and by step id.

    A row is the step that it names by id or text, or else the first open one that uses one of its parts.
    """
    by_name = {plain(name): step.id for step in recipe.steps for name in (step.text, step.id)}
    by_part: dict[str, list[str]] = {}
    for step in recipe.steps:
        for each in step.parts:
            by_part.setdefault(plain(each.part), []).append(step.id)
    for build in (build for build in builds if build.product == plain(recipe.product)):
        followed, rows = trace(build), dict[str, Row]()
        for row in (build.rows[followed.standing[-1][step]] for step in followed.kept):
            users = (step for part in row.parts for step in by_part.get(part, ()) if step not in rows)
            if found := by_name.get(plain(row.step)) or next(users, None):
                rows.setdefault(found, row)
        if rows:
            yield build, rows
