"""The third paper's execution experiment, on rigid parts: deliver, seat and press."""

import math
import random
from itertools import product
from typing import Any, NamedTuple

from kitter.tasks.drafting import Drafting
from kitter.tasks.samples.drinks import KNOWN_A_SKILL, TASKS_A_SKILL
from kitter.tasks.templates import KnownObject, Template

SKILLS = ("deliver", "seat", "press")
_WRIST_N_PER_MM = 30.0


class Material(NamedTuple):
    g_per_cm3: float
    fit_n: float
    """What its press fit resists with."""
    insert_n: float
    press_n: float
    """What a template for it sets."""
    bears_n: float = math.inf
    """More than this, from the fingers or from above, breaks it."""


MATERIALS = {
    "plastic": Material(1.2, fit_n=8, insert_n=15, press_n=18, bears_n=40),
    "aluminium": Material(2.7, fit_n=28, insert_n=25, press_n=45),
    "steel": Material(7.8, fit_n=55, insert_n=35, press_n=80),
}


def parts(seed: int) -> tuple[dict[str, Template], list[tuple[str, KnownObject]]]:
    """Nine templates and 24 new tasks over 18 parts. The material decides the forces, and the shape the wiggle."""
    chance = random.Random(seed)

    def part(number: int, shape: str, material: str) -> KnownObject:
        width_mm = chance.randint(*{"disc": (28, 60), "block": (20, 50), "post": (20, 34)}[shape])
        length_mm = width_mm + (chance.randint(10, 30) if shape == "block" else 0)
        height_mm = chance.randint(*{"disc": (12, 20), "block": (12, 28), "post": (30, 58)}[shape])
        volume_cm3 = length_mm * width_mm * height_mm / 1000 * (1 if shape == "block" else math.pi / 4)
        return KnownObject(
            name=f"{material}-{shape}-{number}",
            size_mm=(length_mm, width_mm, height_mm),
            mass_g=round(volume_cm3 * MATERIALS[material].g_per_cm3),
            fragile=material == "plastic",
            properties={"shape": shape, "material": material, "maker": chance.choice(("arlo", "brio", "corda", "elm"))},
        )

    stock = [part(*each) for each in product((1, 2), ("disc", "block", "post"), MATERIALS)]
    known: dict[str, Template] = {}
    new: list[tuple[str, KnownObject]] = []
    for skill in SKILLS:
        chosen = chance.sample(stock, TASKS_A_SKILL)
        while len({each.properties["material"] for each in chosen[:KNOWN_A_SKILL]}) < KNOWN_A_SKILL:
            chosen = chance.sample(stock, TASKS_A_SKILL)
        known |= {f"{skill}-{thing.name}": template_for(skill, thing) for thing in chosen[:KNOWN_A_SKILL]}
        new += ((skill, thing) for thing in chosen[KNOWN_A_SKILL:])
    return known, new


def template_for(skill: str, thing: KnownObject) -> Template:
    """What an engineer would write for this very part."""
    material, drafting = MATERIALS[thing.properties["material"]], Drafting(thing)
    drafting.lower(0 if skill == "deliver" else material.insert_n)
    more: dict[str, Any] = {}
    if skill != "deliver" and thing.properties["shape"] == "block":
        drafting.rotate(1.5, cycles=1)
    if skill == "press":
        drafting.press(material.press_n)
        seated_mm = thing.size_mm[2] - material.press_n / _WRIST_N_PER_MM
        more = {"final": ("gripper_empty", "at_target", "seated"), "seated_mm": seated_mm}
    drafting.finish()
    return Template.model_validate({"skill": skill, "object": thing, "actions": drafting.actions, **more})
