"""Recorded builds of a toy truck, whose cabin cannot go on before its seat."""

import json
import random

from support.commands import kitter

HEADER = "build,product,operator,start,end,action,step,parts,outcome\n"
WAYS = {"ann": ["Wheel", "seat", "cabin", "roof"], "bob": ["seat", "cabin", "roof", "Wheel"]}


def rows(build, operator, *steps, product="truck", labelled=True):
    """`-seat` removes, and `seat!` is a mistake."""
    return "".join(
        f"{build},{product},{operator},{10 * n},{10 * n + 5},{'remove' if '-' in step else 'install'},"
        f"{step.strip('-!')} on frame,{step.strip('-!')};frame,{('mistake' if '!' in step else 'correct') * labelled}\n"
        for n, step in enumerate(steps)
    )


def history(count):
    chance, text = random.Random(0), HEADER
    for number in range(count):
        steps = list(WAYS[operator := chance.choice(list(WAYS))])
        seat = steps.index("seat")
        steps[seat:seat] = chance.choice([[], ["cabin!", "-cabin"], ["seat", "-seat!"]])
        text += rows(number, operator, *steps)
    return text


def answers_for(model, folder, text, *options):
    (folder / "open.csv").write_text(HEADER + text)
    lines = kitter("habits", "predict", model, folder / "open.csv", "--json", *options).stdout.splitlines()
    return {answer["build"]: answer for answer in map(json.loads, lines)}
