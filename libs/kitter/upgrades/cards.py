"""A model's card in an engineer's words."""

import json
from collections.abc import Iterator
from typing import Any

from kitter.upgrades.folders import ModelFolder
from kitter.v1.archive_pb2 import CardLine, ServedModel

_FIGURES = {
    "hits_1": ("The first answer is right", ".1%"),
    "hits_3": ("The right answer is among the first three", ".1%"),
    "hits_10": ("The right answer is among the first ten", ".1%"),
    "mrr": ("Mean reciprocal rank", ".3f"),
    "f1": ("F1 of telling true facts from false", ".3f"),
    "label_is_sure": ("A marked part is found, and sure", ".1%"),
    "sure_is_right": ("A sure detection is right", ".1%"),
    "count_is_exact": ("A part is counted exactly", ".1%"),
    "exact_count_bin": ("A bin is counted exactly", ".1%"),
    "exact_count_slot": ("A tray slot is counted exactly", ".1%"),
    "exact_count_fixture": ("The fixture is counted exactly", ".1%"),
    "hand_found": ("A hand is noticed", ".1%"),
    "parts_are_no_hand": ("Parts are not taken for a hand", ".1%"),
    "arm_is_no_hand": ("The arm is not taken for a hand", ".1%"),
    "arm_hides_place": ("A place under the arm is withheld", ".1%"),
    "open_place_is_visible": ("An open place is not withheld", ".1%"),
}
_ERRORS = {
    "position_mm": "Error in position [mm]",
    "yaw_deg_symmetry_2": "Error in angle, oblong parts [°]",
    "yaw_deg_symmetry_4": "Error in angle, square parts [°]",
    "yaw_deg_symmetry_6": "Error in angle, hexagonal parts [°]",
}
_PERCENTILES = {"p50": "median", "p99": "99% within", "p100": "worst"}


def describe(model: ModelFolder) -> ServedModel:
    card = json.loads(model.card.decode("utf-8-sig"))
    return ServedModel(
        id=model.id,
        card=json.dumps(card),
        description=[CardLine(label=label, text=text) for label, text in _description(card)],
        figures=[CardLine(label=label, text=text) for label, text in _figures(dict(card.get("metrics", {})))],
        problems=card.get("problems", ()),
    )


def _description(card: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if looks := card.get("looks"):
        names = sorted(look["part"] + " (cup)" * look.get("cup", False) for look in looks)
        yield f"Finds {len(names)} {'kind' if len(names) == 1 else 'kinds'}", ", ".join(names)
    if judging := card.get("judging"):
        yield "Taught on pictures of", "{} by {} pixels".format(*judging["picture_px"])
        yield "Sure from a score of", f"{judging['sure_score']:g}"
    if kept := card.get("kept"):
        yield "Runs beside it", f"{len(kept)} earlier {'detector' if len(kept) == 1 else 'detectors'}, for their parts"
    if method := card.get("method"):
        yield "Method", method
    if card["kind"] == "links":
        yield "Abstains below", f"{card['threshold']:.0%} confidence"
    if steps := card.get("steps"):
        yield "Trained for", f"{sum(steps.values()) if isinstance(steps, dict) else steps:,} steps, seed {card['seed']}"
    if version := card.get("version"):
        yield "Version in the log", version
    yield "Hash of its training data", card.get("data_sha256", "")[:12]


def _figures(metrics: dict[str, float]) -> Iterator[tuple[str, str]]:
    for name, (label, form) in _FIGURES.items():
        if name in metrics:
            yield label, format(metrics.pop(name), form)
    for name, label in _ERRORS.items():
        levels = [(word, metrics.pop(key)) for end, word in _PERCENTILES.items() if (key := f"{name}_{end}") in metrics]
        if levels:
            yield label, ", ".join(f"{word} {level:.1f}" for word, level in levels)
    yield from ((name.replace("_", " ").capitalize(), f"{figure:,.6g}") for name, figure in metrics.items())
