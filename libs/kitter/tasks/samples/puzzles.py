"""Cases in which a property with a random name decides the actions, and three templates a skill must show which."""

import random
import string
from typing import Literal, NamedTuple

from pydantic import JsonValue

from kitter.tasks.cases import KnownCase, Step

Kind = Literal["confounded", "unrelated", "numeric"]
"""
confounded: the deciding value brings the same steps in every skill. Within a skill, any property fits as well.
unrelated: each skill has steps of its own for each value, and the other properties are random.
numeric: as confounded, but a number decides, by the range that it is in.
"""
KINDS: tuple[Kind, ...] = ("confounded", "unrelated", "numeric")
SKILLS, VALUES, NEW_A_SKILL = 3, 3, 8


class Puzzle(NamedTuple):
    known: list[KnownCase]
    new: list[KnownCase]
    deciding: str


def puzzle(seed: int, kind: Kind) -> Puzzle:
    chance = random.Random(f"{kind}{seed}")

    def word() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=6))

    def words(least: int, most: int) -> list[str]:
        return [word() for _ in range(chance.randint(least, most))]

    deciding, values = word(), words(VALUES, VALUES)
    others = {name: words(VALUES, 6) for name in words(2, 4)}
    shared = [words(1, 2) for _ in values]
    known: list[KnownCase] = []
    new: list[KnownCase] = []
    for skill in words(SKILLS, SKILLS):
        core, initial, goal = words(2, 4), word(), word()
        extras, place = [words(1, 2) for _ in values] if kind == "unrelated" else shared, chance.randint(0, len(core))
        all_different = {name: chance.sample(choices, VALUES) for name, choices in others.items()}
        for number, which in enumerate(
            [*chance.sample(range(VALUES), VALUES), *chance.choices(range(VALUES), k=NEW_A_SKILL)]
        ):
            is_confounded = number < VALUES and kind != "unrelated"
            properties: dict[str, JsonValue] = {
                name: all_different[name][number] if is_confounded else chance.choice(choices)
                for name, choices in others.items()
            }
            properties[deciding] = round(chance.uniform(10, 25) * 5**which, 1) if kind == "numeric" else values[which]
            name = word()
            case = KnownCase(
                task=f"{skill}/{name}",
                group=skill,
                object=name,
                properties=dict(sorted(properties.items())),
                initial=(initial,),
                goal=(goal,),
                actions=tuple(Step(verb=verb, object=name) for verb in (*core[:place], *extras[which], *core[place:])),
            )
            (known if number < VALUES else new).append(case)
    return Puzzle(known, new, deciding)
