"""Measure `recipe import` on labelled manuals and on step sheets.

DATA holds `manuals/NAME/` with the documents and an `expected.json`, and `precedence/*.csv`.
"""

import csv
import json
import time
from collections import Counter
from pathlib import Path
from typing import Any

import typer

from kitter.manuals.draft import draft_of
from kitter.manuals.lexicon import FASTENERS
from kitter.manuals.words import words_of
from kitter.recipes.model import Recipe, Step

SWITCH = "Light_Touch_Switch"
CASES = [
    ("lekiwi", "Assembly.md", ["BOM.md", "3DPrinting.md"]),
    ("lekiwi", "Assembly.md", ["BOM.md"]),
    ("light-touch-switch", f"{SWITCH}_Maker_Guide.docx", [f"{SWITCH}_BOM.xlsx"]),
    ("light-touch-switch", f"{SWITCH}_Maker_Guide.pdf", [f"{SWITCH}_BOM.csv"]),
]


def bill_lines_found(recipe: Recipe, lines: list[dict[str, Any]]) -> int:
    """A line is found if a part has its name and quantity, or the sum of it and another line of that name."""
    quantities = {(part.name, part.quantity) for part in recipe.parts.values()}
    return sum(
        any(
            (line["name"], line["quantity"] + more) in quantities
            for more in [0, *(each["quantity"] for each in lines if each["name"] == line["name"] and each is not line)]
        )
        for line in lines
    )


def step_scores(recipe: Recipe, expected: dict[str, Any], listed: set[str]) -> Counter[str]:
    same = {name: names[0] for names in expected.get("same_part", []) for name in names}
    left: list[Step] = list(recipe.steps)
    scores: Counter[str] = Counter()
    for labels in expected["steps"]:
        step = next((each for each in left if each.text.startswith(labels["begins"])), None)
        left = [each for each in left if each is not step]
        names = [recipe.parts[part].name for part in (*(step.parts or ()), *step.works_on)] if step else []
        found = {same.get(name, name) for name in names}
        wanted = set(labels["parts"]) & listed
        wrong = {name for name in found - wanted if not is_allowed(name, labels, listed)}
        scores.update(steps=step is not None, tools=len(set(labels["tools"]).intersection(step.tools if step else ())))
        scores.update(right=len(found & wanted), missed=len(wanted - found), wrong=len(wrong))
    scores["wrong"] += sum(len(step.parts or ()) + len(step.works_on) for step in left)
    return scores


def is_allowed(name: str, labels: dict[str, Any], listed: set[str]) -> bool:
    """Neither right nor wrong: an optional part, or one outside the bill whose noun the labels have there too."""
    if name in listed:
        return name in labels["optional"]
    outside = [*labels["not_in_bom"], *{*labels["parts"], *labels["optional"]} - listed]
    nouns = {word for each in outside for word in words_of(each)} | (FASTENERS if labels["fasteners"] else set())
    return words_of(name)[-1] in nouns


def measure_manual(folder: Path, manual: str, bills: list[str]) -> dict[str, object]:
    expected = json.loads((folder / "expected.json").read_text())
    lines = expected["bom"] + (expected.get("printed", []) if len(bills) > 1 else [])
    started_s = time.process_time()
    recipe = draft_of([folder / manual], [folder / bill for bill in bills], product="measured").recipe
    seconds = time.process_time() - started_s
    scores = step_scores(recipe, expected, {line["name"] for line in lines})
    return {
        "documents": [manual, *bills],
        "bill_lines": f"{bill_lines_found(recipe, lines)} of {len(lines)}",
        "steps": f"{scores['steps']} of {len(expected['steps'])}",
        "tools": f"{scores['tools']} of {sum(len(step['tools']) for step in expected['steps'])}",
        "step_to_part_f1": round(2 * scores["right"] / (2 * scores["right"] + scores["wrong"] + scores["missed"]), 3),
        "seconds": round(seconds, 2),
    }


def has_exact_edges(sheet: Path) -> bool:
    with sheet.open() as file:
        wanted = {row["step"]: set(row["after"].split()) for row in csv.DictReader(file)}
    return {step.id: set(step.after) for step in draft_of([sheet], product="measured").recipe.steps} == wanted


def main(data: Path) -> None:
    for folder, manual, bills in CASES:
        print(json.dumps(measure_manual(data / "manuals" / folder, manual, bills)))
    sheets = sorted((data / "precedence").glob("*.csv"))
    print(json.dumps({"exact_step_sheets": f"{sum(map(has_exact_edges, sheets))} of {len(sheets)}"}))


if __name__ == "__main__":
    typer.run(main)
