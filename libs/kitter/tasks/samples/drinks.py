"""The third paper's sequence experiment. Its data is not public, so these drinks and actions are made up after it."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from kitter.tasks.cases import KnownCase, Step

KNOWN_A_SKILL, TASKS_A_SKILL = 3, 11


class Drink(NamedTuple):
    name: str
    hypernym: str
    form: str
    packing: str


_USUAL = [
    *(Drink(name, kind, "liquid", "can") for name, kind in (("cola", "soda"), ("tonic", "soda"))),
    *(Drink(name, kind, "liquid", "can") for name, kind in (("apple juice", "juice"), ("iced coffee", "coffee"))),
    *(Drink(name, kind, "powder", "seal_bag") for name, kind in (("instant coffee", "coffee"), ("matcha", "tea"))),
    *(Drink(name, kind, "powder", "seal_bag") for name, kind in (("dried milk", "milk"), ("orangeade", "juice"))),
    *(Drink(name, "tea", "scraps", "open_bag") for name in ("green tea", "black tea", "mint tea")),
    Drink("cracked coffee", "coffee", "scraps", "open_bag"),
]
_UNUSUAL = [
    Drink("malted milk", "milk", "powder", "can"),
    Drink("espresso", "coffee", "powder", "can"),
    Drink("oolong", "tea", "scraps", "can"),
    Drink("jasmine tea", "tea", "scraps", "seal_bag"),
    Drink("soy milk", "milk", "powder", "open_bag"),
    Drink("grape juice", "juice", "liquid", "seal_bag"),
]
_BRANDS = ("arlo", "brio", "corda", "delft", "elm")
_COLOURS = ("red", "green", "brown", "white")

_OPEN = {"can": "pull tab", "seal_bag": "grasp scissors, press scissors, release scissors", "open_bag": ""}
_WORK_IN = {"liquid": "", "powder": "push spoon", "scraps": "press spoon, pull spoon"}
_POUR = "{open}, grasp it, lift it, move cup, rotate it, release it"
_STIR = "grasp spoon, insert cup, {work_in}, surround cup, lift spoon, release spoon"
_SKILLS = {
    "pour": ("packed", "in cup", ("packing",), _POUR),
    "stir": ("in cup", "stirred", ("form",), _STIR),
    "make": ("packed", "ready", ("form", "packing"), f"{_POUR}, grasp kettle, rotate kettle, release kettle, {_STIR}"),
}


def drinks(seed: int, *, unseen_combinations: bool = False) -> tuple[list[KnownCase], list[KnownCase]]:
    """Nine known tasks and 24 new ones. Packing decides how to pour, form how to stir, and both how to make.

    As in the paper, one of a skill's templates has each new task's actions, unless there are `unseen_combinations`.
    """
    chance = random.Random(seed)
    looks = {drink: {"brand": chance.choice(_BRANDS), "colour": chance.choice(_COLOURS)} for drink in _USUAL + _UNUSUAL}
    known: list[KnownCase] = []
    new: list[KnownCase] = []
    for skill, (initial, goal, deciding, actions) in _SKILLS.items():
        stock = _USUAL if skill == "make" and not unseen_combinations else _USUAL + _UNUSUAL
        chosen = chance.sample(stock, TASKS_A_SKILL)
        while any(len({getattr(each, name) for each in chosen[:KNOWN_A_SKILL]}) < KNOWN_A_SKILL for name in deciding):
            chosen = chance.sample(stock, TASKS_A_SKILL)
        for number, drink in enumerate(chosen):
            said = actions.format(open=_OPEN[drink.packing], work_in=_WORK_IN[drink.form])
            pairs = (each.split() for each in said.split(",") if each.strip())
            case = KnownCase(
                task=f"{skill}/{drink.name}",
                group=skill,
                object=drink.name,
                properties={"hypernym": drink.hypernym, "form": drink.form, "packing": drink.packing, **looks[drink]},
                initial=(initial,),
                goal=(goal,),
                actions=tuple(Step(verb=verb, object=drink.name if on == "it" else on) for verb, on in pairs),
            )
            (known if number < KNOWN_A_SKILL else new).append(case)
    return known, new


def is_decidable(known: Sequence[KnownCase]) -> bool:
    """Whether the templates can tell form from packing. They cannot where the two go together in all that need one."""
    for skill in ("pour", "stir"):
        pairs = {(str(c.properties["form"]), str(c.properties["packing"])) for c in known if c.group in (skill, "make")}
        if len(pairs) == len({form for form, _ in pairs}) == len({packing for _, packing in pairs}):
            return False
    return True
