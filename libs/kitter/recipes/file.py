"""Read a recipe from its YAML file."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from kitter.files.documents import YamlFile
from kitter.recipes.check import Problem, find_problems, refuse_errors
from kitter.recipes.model import Recipe


def inspect_recipe(
    path: Path, further: Callable[[Recipe], Iterable[Problem]] = lambda _: ()
) -> tuple[Recipe, list[Problem]]:
    """Return the recipe and its problems, each with its file and line. Raises `Malformed` if it is no recipe at all.

    `further` looks at a recipe that has no errors.
    """
    file = YamlFile(path)
    recipe = file.as_model(Recipe)
    problems = find_problems(recipe)
    if all(problem.severity == "warning" for problem in problems):
        problems += further(recipe)
    problems.sort(key=lambda problem: file.line_of(problem.keys))
    return recipe, [replace(each, message=f"{path}:{file.line_of(each.keys)}: {each.message}") for each in problems]


def read_recipe(path: Path) -> Recipe:
    """Return a recipe that has no errors."""
    recipe, problems = inspect_recipe(path)
    refuse_errors(problems)
    return recipe
